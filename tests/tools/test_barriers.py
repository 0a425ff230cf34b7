"""The splitter against fibers, and what `--report` says."""

import os
import re

from net import barriers
from support import DEVICES, HEADER, KPORTCC, QUICK_TARGETS, RUN_KERNELS, SOURCE, Case, needs_opencl


class Barriers(Case):
    def report(self, source, *flags):
        return self.output(*KPORTCC, "--report", *flags, self.write("k.c", source), "-o", "k.kpb")

    def test_generated_kernels_give_the_same_split_and_on_fibers(self):
        total, batch = int(os.environ.get("KPORT_GENERATED_KERNELS", "20")), 20
        for first in range(40, 40 + total, batch):
            source = barriers.module(first, batch)
            self.compile(source, "--targets", "x86-64", "--fibers", "-O1", "-w", name="fibers")
            targets = "x86-64,x86-64-v4" if first % 40 else "x86-64-v3"
            self.output(
                *KPORTCC, "--targets", targets, "-Wno-everything", "fibers.c", "-o", "k.kpb", quiet=True
            )
            names = [f"k{seed}" for seed in range(first, first + batch)]
            self.assertEqual(self.digests("k.kpb", names), self.digests("fibers.kpb", names))

    def test_each_level_of_optimisation_gives_the_same(self):
        source, names = barriers.module(100, 3), ["k100", "k101", "k102"]
        plain = self.compile(source, "--targets", "x86-64", "-O0", "-g", "-w", name="plain")
        for flags in (["-O1"], ["-O2", "-g"]):
            blob = self.compile(source, "--targets", "x86-64", "-w", *flags)
            self.assertEqual(self.digests(blob, names), self.digests(plain, names))

    def test_the_comparison_sees_a_difference(self):
        self.compile(barriers.module(1, 1), "--targets", "host", "-w", name="a")
        self.compile(
            barriers.module(1, 1).replace("v0 + 3 * v1", "v0 + 3 * v1 + (t == 32)"),
            "--targets",
            "host",
            "-w",
            name="b",
        )
        self.assertNotEqual(self.digests("a.kpb", ["k1"]), self.digests("b.kpb", ["k1"]))

    def test_gpu_style_kernels_are_split_and_vectorised(self):
        report = self.report(
            (SOURCE / "tests/bench/barriers.c").read_text(),
            "-I",
            SOURCE / "tests/bench",
            "--targets",
            "x86-64-v3",
        )
        self.assertEqual(report.count("split into loops"), 6)
        for kernel in ("tree_sum", "tiled_matmul", "tiled_n_body"):
            self.has(re.search(rf"kernel {kernel}\n(    .*\n)*", report)[0], ": vectorised: ")

    def test_the_report_says_which_way_each_kernel_is_split(self):
        source = (
            HEADER
            + """#define OWN x[kp_index(acc, KP_GRID_THREADS).x]
        KP_KERNEL void early(kp_acc acc, int *x) { if (OWN) return; kp_sync_block(acc); x[0] = 1; }
        KP_KERNEL void flagged(kp_acc acc, volatile int *x) { if (*x) kp_sync_block(acc); kp_sync_block(acc); }
        KP_KERNEL void by_own_data(kp_acc acc, int *x) { if (OWN) kp_sync_block(acc); OWN++; kp_sync_block(acc); }
        KP_KERNEL void large(kp_acc acc, int *x) { int a[9000]; a[*x] = 1; kp_sync_block(acc); *x = a[x[1]]; }"""
        )
        ways = re.findall(r"on a CPU (.*)", self.report(source, "--targets", "x86-64"))
        self.has("\n".join(ways), r"^(it is split into loops.*\n){2}.*into rounds.*\n.*on fibers: .*16 KiB")
        done = self.attempt(*KPORTCC, "--targets", "x86-64", "k.c", "-o", "k.kpb")
        self.has(done.stderr, r"^k\.c:6:\d+: warning: .*'large' may run on fibers.*\n$")
        self.has(self.report(source, "--targets", "x86-64", "--fibers"), "on fibers: --fibers was given")

    def test_everyday_idioms_are_split_into_loops(self):
        report = self.report(
            (SOURCE / "tests/bench/idioms.c").read_text(),
            "-I",
            SOURCE / "tests/bench",
            "--targets",
            "x86-64-v3",
        )
        self.assertEqual(report.count("split into loops"), report.count(": kernel "))

    def test_the_report_has_loops_and_needs_and_changes_no_code(self):
        source = (
            HEADER
            + """KP_KERNEL void k(kp_acc acc, kp_idx n, float *restrict x, float *restrict total) {
            KP_SHARED(float, sum, 25);
            kp_for_elements(i, acc, n) x[i] *= 2;
            float own = 0;
            kp_for_elements(i, acc, n) { if (x[i] < 0) break; own += x[i]; }
            sum[n % 25] = own;
            *total = sum[n % 7];
        }"""
        )
        report = self.report(source)
        self.has(
            report,
            r"k\.c:2: kernel k\n",
            r"kernel k\n +k\.c:6: not vectorised: it can end early\n +k\.c:4: vectorised: 4 lanes on x86-64, .*16",
            r"needs 100 bytes of shared memory, and at most 0 of stack.*, [1-9]\d* registers on hip\n$",
        )
        reported = self.images(self.folder / "k.kpb")["x86-64-v3.so"].read_bytes()
        self.assertEqual(self.images(self.compile(source))["x86-64-v3.so"].read_bytes(), reported)

    def test_a_body_that_has_vectors_gets_no_advice(self):
        source = """__global__ void copies(double *__restrict__ u, double *__restrict__ v, const double *a, int n) {
            int i = blockIdx.x * blockDim.x + threadIdx.x;
            if (i < n) {
                u[i] = a[i];
                v[i] = a[n + i];
            } }
        __global__ void counts(int *o) {
            atomicAdd(o, 10);
            atomicMax(o + 1, blockIdx.x * blockDim.x + threadIdx.x); }"""
        report = self.output(
            *KPORTCC, "--report", "--targets", "x86-64-v3", self.write("k.cu", source), "-o", "k.kpb"
        )
        self.assertEqual(re.findall(r": ((?:not )?vectorised)", report), ["vectorised"] * 2)

    def test_the_report_has_each_loop_once_under_its_own_kernel(self):
        source = (
            HEADER
            + """static void twice(kp_idx n, float *x) { for (kp_idx i = 0; i < n; i++) x[i] *= 2; }
        KP_KERNEL void a(kp_acc acc, kp_idx n, float *x) { twice(n, x); twice(n / 2, x + 9); }
        KP_KERNEL void b(kp_acc acc, kp_idx n, int *x) { kp_for_elements(i, acc, n) x[i]++; }
        KP_KERNEL void c(kp_acc acc, int *x) { *x = 1; }"""
        )
        places = re.findall(r"k\.c:(\d): (\w+)", self.report(source, *QUICK_TARGETS))
        self.assertEqual(
            places,
            [
                ("3", "kernel"),
                ("2", "vectorised"),
                ("3", "vectorised"),
                ("4", "kernel"),
                ("4", "vectorised"),
                ("5", "kernel"),
                ("5", "vectorised"),
            ],
        )

    @needs_opencl
    def test_only_the_kernels_that_need_rounds_take_them(self):
        def in_rounds(path, family):
            report = self.report(path.read_text(), "-I", path.parent, "--targets", "gfx1100,spirv")
            return re.findall(
                rf"kernel (\w+)\n(?:    .*\n)*?    on {family} its barriers run in rounds", report
            )

        meetings = SOURCE / "tests/tools/ordinary/meetings.c"
        self.assertEqual(in_rounds(meetings, "hip"), ["writes_on_its_way_out"])
        self.assertIn("early_return", in_rounds(meetings, "opencl"))
        self.assertEqual(in_rounds(SOURCE / "tests/bench/barriers.c", "(?:hip|opencl)"), [])
        self.assertEqual(
            in_rounds(meetings, "PoCL"),
            [
                "barrier_under_a_branch_in_a_loop",
                "return_after_a_barrier_in_a_branch",
                "barrier_on_one_side_and_return_on_the_other",
                "index_after_a_barrier_in_a_branch",
            ],
        )
        for runtime, image in {"pocl": "spirv", "intel": "spirv-direct"}.items():
            env = {**DEVICES[runtime], "KPORT_LOG": 1}
            log = self.attempt(
                RUN_KERNELS, "k.kpb", 1, 1, 128, "barrier_under_a_branch_in_a_loop", env=env
            ).stderr
            self.has(log, f"'barrier_under_a_branch_in_a_loop' on opencl:0 takes the spirv image {image}\n")
