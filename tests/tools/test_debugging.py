"""Checking mode from outside, gdb, perf, and the trace, the profile and the log."""

import itertools
import json
import re
import signal
import subprocess

from support import BUILD, DEVICES, HEADER, KPORT, KPORTCC, SOURCE, Case

KERNELS = (
    HEADER
    + """KP_KERNEL void scale(kp_acc acc, kp_idx n, float factor, float *x) {
    kp_for_elements(i, acc, n) {
        float scaled = factor * x[i] + 1;
        kp_sync_block(acc);
        x[i] = scaled;
    }
}
"""
)

PROGRAM = r"""
#include "k.kp.h"
#include <execinfo.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static void on_crash(int number) {
    void *frames[32];
    backtrace_symbols_fd(frames, backtrace(frames, 32), 1);
    _exit(number != SIGSEGV);
}

static kp_status nap(void *unused) {
    return unused || usleep(20000) ? KP_ERR_TASK : KP_OK;
}

/* Usage: program LAUNCHES THREADS [crash|abort|fork|hold|graph] */
int main(int argc, char **argv) {
    enum { N = 4096 };
    static float host[N];
    const char *twist = argc > 3 ? argv[3] : "";
    kp_device *device;
    kp_queue *first, *second;
    if (kp_device_open(NULL, &device) || kp_queue_create(device, KP_QUEUE_ASYNC, &first) ||
        kp_queue_create(device, KP_QUEUE_BLOCKING, &second))
        return fputs(kp_last_error(), stderr) >= 0;
    float *x = strcmp(twist, "crash") ? kp_alloc(device, KP_MEM_DEVICE, sizeof host) : NULL;
    if (x)
        kp_fill(first, x, &(float){4}, sizeof *x, sizeof host);
    else
        signal(SIGSEGV, on_crash);
    kp_graph *graph = NULL;
    if (!strcmp(twist, "graph") &&
        (kp_queue_capture_begin(first) || scale_launch(first, kp_threads(8, atoi(argv[2])), N + (argc > 4), 0.5F, x) ||
         kp_queue_capture_end(first, &graph)))
        return fputs(kp_last_error(), stderr) >= 0;
    for (int i = atoi(argv[1]); i > 0; i--)
        graph ? kp_enqueue_graph(first, graph) : scale_launch(first, kp_threads(8, atoi(argv[2])), N, 0.5F, x);
    kp_enqueue_host(first, nap, NULL);
    if (kp_queue_wait(first))
        return fputs(kp_last_error(), stderr) >= 0;
    if (!strcmp(twist, "abort"))
        abort();
    if (!strcmp(twist, "fork") && fork() == 0)
        exit(0);
    if (!strcmp(twist, "hold") && puts("ready") && !fflush(stdout))
        getchar();
    return kp_copy(second, host, x, sizeof host);
}
"""


class Debugging(Case):
    def build(self, *flags, name="k.c"):
        self.output(*KPORTCC, *flags, self.write(name, KERNELS), "-o", "k.kp.c")
        self.link(self.write("main.c", PROGRAM), "k.kp.c", "-o", "program")
        self.env = {**DEVICES["pthreads"], "XDG_CACHE_HOME": self.folder / "cache"}

    def trace(self, name="trace.json"):
        return json.loads((self.folder / name).read_bytes().decode("utf-8"))["traceEvents"]

    def gdb(self, *commands, arguments):
        options = [word for command in ("set breakpoint pending on", *commands) for word in ("-ex", command)]
        return self.output(
            "gdb",
            "-nx",
            "-batch",
            *options,
            "--args",
            "./program",
            *arguments,
            env={**self.env, "KPORT_THREADS": 1},
        )

    def test_the_manual_quotes_the_real_findings(self):
        page = (SOURCE / "docs/debugging.md").read_text()
        quotes = [
            " ".join(line[2:] for line in quote.splitlines())
            for quote in re.findall(r"(?:^> .*\n)+", page, re.M)
        ]
        findings = self.output(
            BUILD / "docs/examples/bugs-example", env={"KPORT_CHECK": 1}, quiet=True
        ).splitlines()
        self.assertEqual(len(quotes), len(findings))
        for quote, finding in zip(quotes, findings, strict=True):
            self.assertRegex(finding, "^" + ".+".join(map(re.escape, quote.split("…"))) + "$")
        for code in re.findall(r"```c\n([\s\S]*?)```", page):
            self.assertIn(code, (SOURCE / "docs/examples/bugs/bugs.c").read_text())

    def test_checking_says_once_what_it_lacks(self):
        self.build("--targets", "host,cuda")
        done = self.attempt("./program", 3, 64, env={**self.env, "KPORT_CHECK": 1})
        self.assertEqual((done.returncode, done.stderr.count("kportcc --check")), (0, 1))
        self.has(
            self.attempt("./program", 1, 64, env={**DEVICES["cuda"], "KPORT_CHECK": 1}).stderr,
            "nothing is checked on cuda",
        )
        self.output("./program", 1, 64, env={**self.env, "KPORT_CHECK": 0}, quiet=True)
        self.refusal(["./program", 1, 1], "KPORT_CHECK is 'all'", env={"KPORT_CHECK": "all"})

    def test_a_checked_image_changes_no_other(self):
        plain, checked = (
            self.images(self.compile(KERNELS, *flags, name=name))
            for name, flags in [("a", []), ("b", ["--check"])]
        )
        self.assertEqual(set(checked) - set(plain), {"x86-64.checked.so"})
        for name, path in plain.items():
            self.assertEqual(path.read_bytes(), checked[name].read_bytes(), name)
        self.has(
            self.output(KPORT, "inspect", self.compile(KERNELS, "--check", "--targets", "cuda")),
            "image checked x86-64",
        )

    def test_gdb_stops_at_a_line_and_prints_variables(self):
        self.build("-g", "--check", "--targets", "host")
        for threads, checks in [(1, 0), (64, 0), (64, 1)]:
            self.env["KPORT_CHECK"] = checks
            shown = self.gdb(
                "break k.c:6 if i == 5",
                "run",
                "print scaled",
                "print x[i]",
                "print acc->thread.x",
                "bt",
                arguments=[1, threads],
            )
            self.has(
                shown,
                r"scale \(acc=\w+, n=4096, factor=0.5, x=",
                r"\$1 = 3\n",
                r"\$2 = 4\n",
                rf"\$3 = {5 % threads}\n",
            )

    def test_a_crash_names_the_kernel(self):
        self.build("--fibers", "--targets", "host")
        for threads in (1, 64):
            self.has(self.output("./program", 1, threads, "crash", env=self.env), r"kp_\w+_scale\+0x")
            self.has(self.gdb("run", "bt", arguments=[1, threads, "crash"]), r"#0 .* in kp_\w+_scale")
        self.assertFalse((self.folder / "cache").exists())

    def test_perf_names_the_kernel(self):
        if self.attempt("sh", "-c", "perf record -q -e cpu-clock:u -o probe true").returncode:
            self.skipTest("optional: perf cannot run here")
        self.build("-g", "-O3", "--targets", "host")
        self.output(
            "perf",
            "record",
            "-q",
            "-N",
            "-o",
            "samples",
            "-e",
            "cpu-clock:u",
            "./program",
            30000,
            1,
            env=self.env,
        )
        self.has(
            self.output("perf", "report", "-i", "samples", "--stdio", "--sort", "symbol"),
            r"\d\d\.\d+% +\[\.\] kp_simple_scale",
        )

    def test_a_damaged_or_missing_cache_does_no_harm(self):
        self.build("-g", "--targets", "host")
        self.output("./program", 1, 1, env=self.env)
        (kept,) = (self.folder / "cache/kport").iterdir()
        image = kept.read_bytes()
        kept.write_bytes(image[:100])
        self.output("touch", "-d", "40 days ago", kept.parent / "kernels-old.so", kept.parent / "notes")
        self.output("./program", 1, 1, env=self.env)
        self.assertEqual({path.name for path in kept.parent.iterdir()}, {kept.name, "notes"})
        self.assertEqual(kept.read_bytes(), image)
        self.output(
            "./program",
            1,
            1,
            env={**self.env, "XDG_CACHE_HOME": "/dev/null", "HOME": "", "TMPDIR": self.folder},
        )
        self.assertEqual(len(list(self.folder.glob("kport-*/*.so"))), 1)

    def test_each_backend_is_traced_profiled_and_logged(self):
        self.build()
        for env in DEVICES.values():
            backend = env["KPORT_BACKEND"]
            done = self.attempt(
                "./program",
                1500,
                32,
                env={**env, "KPORT_TRACE": "trace.json", "KPORT_PROFILE": 1, "KPORT_LOG": 1},
            )
            self.assertEqual(done.returncode, 0, done.stderr)
            spans = sorted(
                (event for event in self.trace() if event["ph"] == "X"), key=lambda event: event["ts"]
            )
            self.assertEqual(
                sorted(span["name"] for span in spans), ["copy", "fill", "host task"] + ["scale"] * 1500
            )
            self.assertEqual([span["tid"] == spans[0]["tid"] for span in spans].count(False), 1)
            kernels = [span for span in spans if span["cat"] == "kernel"]
            self.assertTrue(all(a["ts"] + a["dur"] <= b["ts"] + 0.01 for a, b in itertools.pairwise(kernels)))
            self.assertGreaterEqual(next(span["dur"] for span in spans if span["cat"] == "host"), 20000)
            self.assertEqual(
                kernels[0]["args"],
                {
                    "bytes": 16384,
                    "division": "blocks {8, 1, 1} threads {32, 1, 1} elems {1, 1, 1}",
                    "source": "k.c:2",
                },
            )
            (total,) = re.findall(
                rf" 1500 +([\d.]+) +[\d.]+ +{1500 * 16384} +{backend}:0 +scale\n", done.stderr
            )
            self.assertAlmostEqual(float(total), sum(span["dur"] for span in kernels) / 1000, delta=0.01)
            self.has(
                done.stderr,
                rf"loaded the plugin .*libkport-{backend}.so",
                rf"opened {backend}:0",
                "kernel 'scale' on .* takes the .* image",
            )
            self.assertEqual(done.stderr.count("as blocks {8, 1, 1} threads {32, 1, 1}"), 1)

    def test_the_trace_and_the_checks_see_each_replay(self):
        self.build("--check")
        for env in DEVICES.values():
            self.output("./program", 3, 32, "graph", env={**env, "KPORT_TRACE": "trace.json"})
            self.assertEqual([event["name"] for event in self.trace()].count("scale"), 3)
        self.output("./program", 3, 1, "graph", env={**self.env, "KPORT_CHECK": 1}, quiet=True)
        self.refusal(
            ["./program", 3, 1, "graph", "one too many"], "k.c:4", env={**self.env, "KPORT_CHECK": 1}
        )

    def test_the_trace_is_json_whatever_the_names(self):
        name = "a\\b\t'é€\udcff\udcc3\udced\udca0\udc80 %s.c"
        self.build("--targets", "host", name=name)
        self.output("./program", 1, 1, env={**self.env, "KPORT_TRACE": "trace.json"})
        (source,) = [event["args"]["source"] for event in self.trace() if event["name"] == "scale"]
        self.assertEqual(source, "a\\b\t'é€" + "\ufffd" * 5 + " %s.c:2")

    def test_the_trace_survives_a_crash_a_fork_and_a_second_process(self):
        self.build("--targets", "host")
        env = {**self.env, "KPORT_TRACE": "trace.json"}
        for twist, status, names in [("abort", -signal.SIGABRT, 3), ("fork", 0, 4)]:
            self.assertEqual(self.attempt("./program", 1, 1, twist, env=env).returncode, status)
            self.assertEqual(len([event for event in self.trace() if event["ph"] == "X"]), names)
        with subprocess.Popen(
            ["./program", "1", "1", "hold"],
            cwd=self.folder,
            env={key: str(value) for key, value in env.items()},
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
        ) as first:
            first.stdout.readline()
            self.output("./program", 9, 1, env=env)
        self.output("./program", 20, 1, env={**env, "KPORT_TRACE": "trace-%p.json"})
        self.assertEqual(
            sorted(
                [event["name"] for event in self.trace(path.name)].count("scale")
                for path in self.folder.glob("trace*")
            ),
            [1, 9, 20],
        )
        self.assertTrue(json.loads(self.output("./program", 1, 1, env={**env, "KPORT_TRACE": "/dev/stdout"})))
        self.refusal(
            ["./program", 1, 1], "KPORT_TRACE: cannot write no/t.json", env={"KPORT_TRACE": "no/t.json"}
        )
