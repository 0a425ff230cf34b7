"""Fork, exit, unloading, privileges and floods."""

import os
import re
import select
import shutil
import signal
import struct
import subprocess
import unittest

from support import BUILD, DEVICES, HEADER, KPORTCC, SCENARIOS, SOURCE, Case, mark_kernel, sealed

LIBRARY = """#include "k.kp.h"
int run(void) {
    kp_device *device;
    kp_queue *queue;
    int value = 0;
    if (kp_device_open(NULL, &device) || kp_queue_create(device, KP_QUEUE_ASYNC, &queue))
        return -1;
    int *x = kp_alloc(device, KP_MEM_DEVICE, 4);
    if (mark_launch(queue, kp_over(999), x) || kp_copy(queue, &value, x, 4) || kp_queue_wait(queue))
        return -1;
    for (int i = 0; i < 100; i++) /* still pending when the library goes */
        mark_launch(queue, kp_over(999), x);
    kp_free(device, x);
    kp_queue_release(queue);
    kp_device_release(device);
    return value;
}
"""

LOADER = """#include <dlfcn.h>
int main(void) {
    for (int i = 0; i < 10; i++) {
        void *library = dlopen("./library.so", RTLD_NOW);
        if (!library || ((int (*)(void))dlsym(library, "run"))() != 6 || dlclose(library))
            return 1;
    }
    return dlopen("./library.so", RTLD_NOW | RTLD_NOLOAD) != 0;
}
"""

IN_PARALLEL_REGION = """#include "k.kp.h"
int main(void) {
    int wrong = 0;
#pragma omp parallel num_threads(3) reduction(+ : wrong)
    {
        kp_device *device;
        kp_queue *queue;
        int total = 0;
        wrong = kp_device_open(NULL, &device) || kp_queue_create(device, KP_QUEUE_BLOCKING, &queue) ||
                sum_launch(queue, kp_threads(50, 64), &total) || total != 50 * 64;
    }
    return wrong;
}
"""


class Process(Case):
    def on_each_device(self, scenario, times=1):
        for name, env in DEVICES.items():
            with self.subTest(name):
                for _ in range(times):
                    self.assertEqual(self.output(SCENARIOS, scenario, env=env, quiet=True), "")

    def test_a_forked_child_is_refused_and_the_parent_goes_on(self):
        self.on_each_device("fork")

    def test_exit_abandons_pending_work(self):
        self.on_each_device("exit", times=5)

    def test_a_free_works_from_the_last_exit_handler(self):
        self.on_each_device("atexit")

    def test_handles_are_released_in_any_order(self):
        self.on_each_device("release")

    def test_a_program_without_openmp_reloads_an_omp_module(self):
        self.assertNotIn("omp", self.output("readelf", "-d", SCENARIOS).replace("Compl", ""))
        for name in ("omp", "pthreads", "cuda"):
            self.output(SCENARIOS, "reload", env=DEVICES[name], quiet=True)

    def test_a_queue_takes_a_million_tasks_and_then_pushes_back(self):
        self.assertIn(int(self.output(SCENARIOS, "flood", env=DEVICES["pthreads"])), range(1000000, 1100000))

    def test_a_queue_pushes_back_when_memory_runs_out(self):
        self.assertIn(
            int(self.output(SCENARIOS, "flood", "capped", env=DEVICES["pthreads"])), range(1000, 1000000)
        )

    def test_a_library_that_uses_kport_can_be_unloaded(self):
        self.output(*KPORTCC, self.write("k.c", mark_kernel(6)), "-o", "k.kp.c")
        self.link("-shared", "-fPIC", self.write("library.c", LIBRARY), "k.kp.c", "-o", "library.so")
        self.output("gcc", self.write("loader.c", LOADER), "-o", "loader")
        for name, env in DEVICES.items():
            with self.subTest(name):
                self.output("./loader", env=env, quiet=True)

    def test_barriers_work_inside_the_callers_parallel_region(self):
        source = (
            HEADER
            + "KP_KERNEL void sum(kp_acc acc, int *t) { int s = kp_block_sum(acc, 1); if (kp_once_per_block(acc)) kp_atomic_add(acc, t, s); }"
        )
        self.output(*KPORTCC, "--targets", "host", self.write("k.c", source), "-o", "k.kp.c")
        self.link("-fopenmp", self.write("main.c", IN_PARALLEL_REGION), "k.kp.c")
        for name in ("omp", "pthreads"):
            self.output("./a.out", env=DEVICES[name])

    def test_a_kernel_gets_stack_for_what_it_spills(self):
        """Each vector lives in a register or a spill slot, so the kernel has no variable in memory."""
        count = 80
        source = HEADER + "typedef int wide __attribute__((vector_size(1024)));\n"
        source += "KP_KERNEL void k(kp_acc acc, volatile wide *x) {\n"
        source += "".join(f"wide v{n} = x[{n}];\n" for n in range(count))
        source += "".join(f"x[{n}] = v{count - 1 - n};\n" for n in range(count)) + "}"
        report = self.output(
            *KPORTCC, "--report", "--targets", "x86-64-v3", self.write("k.c", source), "-o", "k.kpb"
        )
        self.assertGreater(int(re.search(r"at most (\d+) of stack", report)[1]), 1000 * count)

    def test_an_overflowing_stack_hits_its_guard(self):
        """The blob is made to understate its kernel's stack."""
        source = (
            HEADER
            + "KP_KERNEL void mark(kp_acc acc, int *x) { volatile char a[9000000]; a[*x] = 5; kp_sync_block(acc); *x = a[0]; }"
        )
        blob = self.compile(source, "--targets", "host")
        self.assertEqual(self.output(SCENARIOS, "blobs", blob, env=DEVICES["pthreads"]), "5\n")
        self.write(
            "short.kpb",
            sealed(blob.read_bytes().replace(struct.pack("<Q", 9000000), struct.pack("<Q", 90000))),
        )
        self.assertEqual(
            self.attempt(SCENARIOS, "blobs", "short.kpb", env=DEVICES["pthreads"]).returncode, -signal.SIGSEGV
        )

    def test_a_killed_kportcc_leaves_no_process(self):
        """clang waits for ever on a pipe, and the writer sees when it has gone."""
        os.mkfifo(self.folder / "pipe.h")
        self.write("k.c", mark_kernel(1) + '#ifdef __NVPTX__\n#include "pipe.h"\n#endif\n')
        command = [*KPORTCC, "--targets", "cuda", "k.c", "-o", "k.kpb"]
        with (
            subprocess.Popen(command, cwd=self.folder, env={**os.environ, "TMPDIR": "."}) as compiler,
            open(self.folder / "pipe.h", "wb") as pipe,
        ):
            compiler.kill()
            readers = select.poll()
            readers.register(pipe, select.POLLERR)
            self.assertTrue(readers.poll(10000))

    def test_host_images_need_no_temporary_folder(self):
        blob = self.compile(mark_kernel(4), "--targets", "host")
        trace = self.attempt(
            "strace",
            "-f",
            "-e",
            "trace=openat,creat,mkdir",
            SCENARIOS,
            "blobs",
            blob,
            env={**DEVICES["pthreads"], "TMPDIR": "/nonexistent"},
        )
        self.assertEqual(trace.stdout, "4\n")
        self.has(trace.stderr, r"openat\(.*k\.kpb")
        self.assertNotRegex(trace.stderr, "O_CREAT|O_TMPFILE|creat\\(|mkdir")

    @unittest.skipUnless(os.geteuid() == 0, "only root can make a program setuid to another user")
    def test_a_setuid_program_ignores_the_plugin_path(self):
        self.folder.chmod(0o755)
        for folder, library, name in [
            ("lib", "libkport.so.1", "libkport.so.1"),
            ("plugins", "libkport-omp.so", "libkport-own.so"),
        ]:
            (self.folder / folder).mkdir(mode=0o755)
            shutil.copy(BUILD / library, self.folder / folder / name)
        source = self.write(
            "main.c", '#include <kport/kport.h>\nint main(void) { int n; return kp_device_count("own", &n); }'
        )
        self.output(
            "gcc", "-I", SOURCE / "include", source, "lib/libkport.so.1", f"-Wl,-rpath,{self.folder}/lib"
        )
        env = {"KPORT_PLUGIN_PATH": self.folder / "plugins"}
        self.output("./a.out", env=env)
        shutil.chown(self.folder / "a.out", "nobody")
        (self.folder / "a.out").chmod(0o4755)
        self.assertEqual(self.attempt("./a.out", env=env).returncode, 3)
