"""kport leaves the process as it found it, and keeps within its bounds."""

import concurrent.futures
import contextlib
import json
import os
import pathlib
import signal
import subprocess
import time
import unittest

from support import (
    BUILD,
    DEVICES,
    HEADER,
    KPORTCC,
    RUN_KERNELS,
    SCENARIOS,
    SOURCE,
    Case,
    mark_kernel,
    needs_opencl,
)

GUEST = BUILD / "tests/runtime/guest"
CPUS = ("pthreads", "omp")

# Prints the workers, and how many CPUs the threads of kport's may use between them.
WITH_OPENMP = r"""#define _GNU_SOURCE
#include "k.kp.h"
#include <dirent.h>
#include <omp.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>
int main(void) {
    kp_device *device;
    kp_device_info info;
    cpu_set_t own, each, all;
    CPU_ZERO(&all);
    if (sched_getaffinity(0, sizeof own, &own) || CPU_COUNT(&own) != 1 || !omp_get_num_places() ||
        kp_device_open(NULL, &device) || kp_device_get_info(device, &info))
        return 1;
    usleep(200000);
    DIR *tasks = opendir("/proc/self/task");
    for (struct dirent *task; (task = readdir(tasks));)
        if (*task->d_name != '.' && !sched_getaffinity(atoi(task->d_name), sizeof each, &each))
            CPU_OR(&all, &all, &each);
    printf("%d %d\n", info.compute_units, CPU_COUNT(&all));
}
"""


class Guest(Case):
    def guest(self, *words, env):
        return self.output(GUEST, *words, env=env, timeout=60, quiet=True)

    def test_kernels_ignore_the_callers_floating_point_mode(self):
        for name, env in DEVICES.items():
            for moment in ("before", "after"):
                with self.subTest(f"{name}, {moment} the open"):
                    self.guest("float-mode", moment, env=env)

    def test_handlers_and_affinity_stay(self):
        for name, env in DEVICES.items():
            with self.subTest(name):
                self.guest("handlers", env={**env, "OMP_PROC_BIND": "true", "KPORT_OPENCL_CACHE": 0})

    @needs_opencl
    def test_handlers_stay_where_a_runtime_is_passed_over(self):
        self.guest("handlers", env={**DEVICES["pocl"], "KPORT_BACKEND": "auto"})

    def test_a_fork_after_counting_works_or_is_refused(self):
        for name, env in DEVICES.items():
            with self.subTest(name):
                self.assertEqual(
                    self.guest("fork", env["KPORT_BACKEND"], env=env),
                    "KP_OK\n" if name in CPUS else "KP_ERR_FORKED\n",
                )
        self.assertEqual(
            self.guest("fork", "cuda", env={**DEVICES["cuda"], **DEVICES["pthreads"]}), "KP_OK\n"
        )

    def test_openmps_binding_of_the_main_thread_costs_no_worker(self):
        self.output(*KPORTCC, "--targets", "host", self.write("k.c", mark_kernel(1)), "-o", "k.kp.c")
        self.link("-fopenmp", self.write("main.c", WITH_OPENMP), "k.kp.c")
        usual = self.output(SCENARIOS, "describe", env=DEVICES["pthreads"])
        cpus = len(os.sched_getaffinity(0))
        workers, reached = self.output(
            "./a.out", env={**DEVICES["pthreads"], "OMP_PROC_BIND": "true"}
        ).split()
        self.assertIn(f"workers={workers} ", usual)
        crowded = {**DEVICES["pthreads"], "OMP_PROC_BIND": "true", "KPORT_THREADS": cpus + 1}
        self.assertEqual([int(reached), int(self.output("./a.out", env=crowded).split()[1])], [cpus, cpus])

    def test_queues_share_one_team(self):
        for name in CPUS:
            threads = int(self.guest("queues", env={**DEVICES[name], "KPORT_THREADS": 8}))
            self.assertIn(threads, range(15, 19), name)

    def test_idle_threads_end_and_come_back(self):
        for name in CPUS:
            busy, idle, again = map(
                int, self.guest("pause", env={**DEVICES[name], "KPORT_THREADS": 12}).split()
            )
            self.assertTrue(busy > 12 and idle == 1 and again >= busy, (name, busy, idle, again))

    def test_the_memory_cache_is_bounded_and_waits_for_no_other_queue(self):
        grown, trimmed = map(int, self.guest("grow", env=DEVICES["pthreads"]).split())
        self.assertIn(grown, range(40, 82))
        self.assertLess(trimmed, 2)

    def test_an_early_exit_handler_finishes_or_gets_an_error(self):
        for name, env in DEVICES.items():
            with self.subTest(name):
                self.assertEqual(
                    self.guest("atexit", env=env), "KP_OK\n" if name in CPUS else "KP_ERR_DEVICE_LOST\n"
                )

    def test_no_thread_keeps_the_process_alive(self):
        runs = [(DEVICES[name], how) for name in CPUS for how in ("released", "held")]
        with concurrent.futures.ThreadPoolExecutor(len(runs)) as pool:
            printed = list(pool.map(lambda run: self.guest("pthread-exit", run[1], env=run[0]), runs))
        self.assertEqual(printed, [""] * len(runs))

    def test_the_cause_comes_first(self):
        self.has(self.guest("no-files", env={"KPORT_BACKEND": ""}), "^KP_ERR_IO: no file descriptor is free")
        done = self.attempt(
            RUN_KERNELS, "none", 1, 1, 1, "k", env={"KPORT_BACKEND": "", "KPORT_THREADS": "two"}
        )
        self.has(done.stderr, "^run-kernels: KPORT_THREADS is 'two'")

    def test_the_trace_is_not_taken_for_a_closed_standard_output(self):
        blob = self.compile(
            HEADER + 'KP_KERNEL void k(kp_acc acc, int *x) { kp_printf(acc, "%d\\n", *x); }',
            "--targets",
            "host",
        )
        env = {**DEVICES["pthreads"], "KPORT_TRACE": "trace.json"}
        self.output("sh", "-c", '"$@" >&- 2>&-', "sh", RUN_KERNELS, blob, 1, 1, 1, "k", env=env)
        events = json.loads((self.folder / "trace.json").read_text())["traceEvents"]
        self.assertIn("k", [event["name"] for event in events])

    def processes_in(self, folder):
        found = []
        for path in pathlib.Path("/proc").glob("[0-9]*/environ"):
            with contextlib.suppress(OSError):
                found += [path.parent.name] * (f"TMPDIR={folder}\0".encode() in path.read_bytes())
        return found

    def test_an_interrupted_kportcc_leaves_nothing(self):
        scratch = self.folder / "scratch"
        scratch.mkdir()
        for number in (signal.SIGINT, signal.SIGTERM):
            with subprocess.Popen(
                [*KPORTCC, SOURCE / "src/selftest/kernels/numerics.c", "-o", self.folder / "k.kpb"],
                env={**os.environ, "TMPDIR": str(scratch)},
                # A shell starts its background jobs with SIGINT ignored.
                preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
            ) as compiler:
                while not list(scratch.glob("*/entries-*.c")) and compiler.poll() is None:
                    time.sleep(0.01)
                self.assertGreater(len(self.processes_in(scratch)), 2)
                compiler.send_signal(number)
            self.assertEqual(compiler.returncode, -number)
            self.assertEqual((self.processes_in(scratch), list(self.folder.rglob("*"))), ([], [scratch]))


@unittest.skipUnless("intel" in DEVICES, "Intel's runtime is not installed")
class ProgramCache(Case):
    def setUp(self):
        super().setUp()
        self.cache = self.folder / "cache/kport"
        self.blob = self.compile(mark_kernel(7), "--targets", "spirv")

    def run_blob(self, blob=None, **more):
        env = {**DEVICES["intel"], "XDG_CACHE_HOME": self.cache.parent, **more}
        return int(self.output(SCENARIOS, "blobs", blob or self.blob, env=env, quiet=True))

    def entry(self):
        (path,) = self.cache.iterdir()
        return path

    def test_processes_share_an_entry(self):
        with concurrent.futures.ThreadPoolExecutor(4) as pool:
            self.assertEqual(list(pool.map(self.run_blob, [self.blob] * 4)), [7] * 4)
        os.utime(self.entry(), (1, 1))
        before = self.entry().stat()
        self.assertEqual(self.run_blob(), 7)
        self.assertEqual(self.entry().stat().st_ino, before.st_ino)
        self.assertGreater(self.entry().stat().st_mtime, before.st_mtime)

    def test_a_damaged_or_foreign_entry_is_replaced(self):
        self.assertEqual(self.run_blob(self.compile(mark_kernel(8), "--targets", "spirv", name="other")), 8)
        foreign = self.entry().read_bytes()
        self.entry().unlink()
        self.run_blob()
        whole = self.entry().read_bytes()
        for content in (b"", whole[:-100], whole[:-100] + bytes([whole[-100] ^ 1]) + whole[-99:], foreign):
            self.entry().write_bytes(content)
            self.assertEqual(self.run_blob(), 7)
            self.assertNotEqual(self.entry().read_bytes(), content)

    def test_the_least_recently_used_go(self):
        self.cache.mkdir(0o700, parents=True)
        for age, name in enumerate(["opencl-new", "opencl-old", "not-kports"]):
            with (self.cache / name).open("wb") as file:
                file.truncate(200 << 20)
            os.utime(self.cache / name, (1000 - age, 1000 - age))
        self.run_blob()
        names = {path.name for path in self.cache.iterdir()}
        self.assertTrue(len(names) == 3 and names > {"opencl-new", "not-kports"}, names)

    def test_it_does_without_a_folder(self):
        self.assertEqual(self.run_blob(KPORT_OPENCL_CACHE="Off"), 7)
        self.assertFalse(self.cache.exists())
        self.assertEqual(self.run_blob(XDG_CACHE_HOME="/proc/self"), 7)
        self.cache.mkdir(parents=True)
        self.cache.chmod(0o777)
        self.assertEqual((self.run_blob(), list(self.cache.iterdir())), (7, []))
        env = {**DEVICES["intel"], "KPORT_OPENCL_CACHE": "/tmp"}
        self.refusal([SCENARIOS, "describe"], "KPORT_OPENCL_CACHE is '/tmp'; set it to 1 or 0", env=env)
