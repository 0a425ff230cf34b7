"""The manual's examples, on every backend, and ranks under MPICH."""

import os
import shutil
import unittest

from support import (
    BUILD,
    CARDS,
    DEVICES,
    EXAMPLES,
    IS_LONG,
    KPORTCC,
    NVCC,
    SIM,
    Case,
    code_blocks,
    needs_cuda,
)

BUILT = BUILD / "docs/examples"
EVERYWHERE = [
    *DEVICES.values(),
    CARDS["gfx90a"],
    *({**env, "KPORT_GENERAL_ENTRIES": 1} for env in CARDS.values() if IS_LONG),
    {"KPORT_BACKEND": "pthreads", "KPORT_CHECK": 1},
]
CPUS = sorted(os.sched_getaffinity(0))

needs_mpi = unittest.skipUnless((BUILT / "mpi-example").exists(), "MPICH is not installed")


class Examples(Case):
    def expect(self, command, text):
        for env in EVERYWHERE:
            backend = env["KPORT_BACKEND"].split(":")[0]
            self.assertEqual(self.output(*command, env=env), text.format(backend) + "\n", env)

    def test_the_reductions(self):
        self.expect([BUILT / "reduction-example"], "the sum is 4950000, and 4950000; x[42] is nearest")

    def test_the_demo_on_simulated_cards(self):
        for general, flags in ((0, ["--graph"]), (1, [])):
            env = {"LD_LIBRARY_PATH": SIM, "KPORT_GENERAL_ENTRIES": general}
            report = self.output(BUILT / "kport-demo", "--simulated", *flags, env=env)
            self.has(report, *(f"from the CPU's, .*: right +simulated {card}" for card in CARDS))
            self.assertNotIn(" ms", report)

    def test_the_matmul(self):
        self.expect([BUILT / "matmul-example"], "0 of 10000 elements are wrong")

    def test_the_kalman_filter(self):
        self.expect([BUILT / "kalman-example"], "200 of 200 tracks agree with the host's filter")

    def test_the_cuda_source(self):
        self.expect([BUILT / "cuda-example"], "0 of 7000 elements are wrong")

    def test_checking_finds_a_race_planted_in_the_cuda_source(self):
        self.write(
            "transpose.cu", (EXAMPLES / "cuda/transpose.cu").read_text().replace("__syncthreads();", "")
        )
        instance = ["--instantiate", "transpose_floats=transpose<float, 16>"]
        self.output(
            *KPORTCC, "--check", "--targets", "x86-64", *instance, "transpose.cu", "-o", "transpose.kp.c"
        )
        self.link("-I.", EXAMPLES / "cuda/main.c", "transpose.kp.c", "-o", "racy")
        self.refusal(
            ["./racy"], "transpose.cu:", "'tile'", env={"KPORT_BACKEND": "pthreads", "KPORT_CHECK": 1}
        )

    @needs_cuda
    def test_nvcc_builds_the_cuda_source_too(self):
        self.output(NVCC, "-c", EXAMPLES / "cuda/transpose.cu", quiet=True)

    def test_the_pipeline(self):
        self.expect([BUILT / "pipeline-example"], f"{1000 * sum(range(8))} samples are above the threshold")

    def test_monte_carlo(self):
        line = self.output(BUILT / "monte-carlo-example", env=DEVICES["pthreads"]).strip()
        self.assertAlmostEqual(float(line.split()[-1]), 3.1416, delta=0.003)
        self.expect([BUILT / "monte-carlo-example"], line)

    def test_a_blob_without_generated_code(self):
        self.output(*KPORTCC, "--check", EXAMPLES / "first/saxpy.c", "-o", "saxpy.kpb")
        self.expect([BUILT / "blob-example"], "y[999] = 2997 on {}")

    def test_the_plugin_passes_the_self_test(self):
        prefix = self.install()
        shutil.copy(EXAMPLES / "plugin/serial.c", self.folder)
        env = {"PKG_CONFIG_PATH": prefix / "lib/pkgconfig", "PATH": f"{prefix}/bin:{os.environ['PATH']}"}
        report = self.output("sh", "-ec", code_blocks("docs/plugins.md", "sh")[0], env=env, quiet=True)
        self.has(report, "serial:0  one CPU thread", r"\b1\d\d passed, 0 failed")


@needs_mpi
class Ranks(Case):
    def launch(self, count, *command, cpus=CPUS[:2], env=None):
        mask = ",".join(map(str, cpus))
        return self.output("taskset", "-c", mask, "mpiexec.mpich", "-n", count, *command, env=env)

    def test_the_heat_is_the_same_on_any_number_of_ranks(self):
        for env in (DEVICES["pthreads"], {"LD_LIBRARY_PATH": DEVICES["cuda"]["LD_LIBRARY_PATH"]}):
            results = [self.launch(count, BUILT / "mpi-example", env=env) for count in (1, 2, 4)]
            self.has(results[0], ": right")
            self.assertEqual(results, results[:1] * 3)
        # Ranks that outnumber the cores spin as they wait.
        for env in EVERYWHERE if IS_LONG else [DEVICES["omp"]]:
            self.has(self.launch(3, BUILT / "mpi-example", env=env), ": right")

    def shares(self, count, *wrapper, **options):
        lines = self.launch(count, *wrapper, BUILD / "tests/runtime/rank", **options).splitlines()
        return [line.split(": ", 1)[1] for line in sorted(lines)]

    def two_cores(self):
        cores = {}
        for cpu in CPUS:
            with open(f"/sys/devices/system/cpu/cpu{cpu}/topology/thread_siblings_list") as siblings:
                cores.setdefault(siblings.read(), cpu)
        if len(cores) < 2:
            self.skipTest("optional: it takes two cores")
        return list(cores.values())[:2]

    def test_each_rank_gets_its_device(self):
        lines = self.shares(4, env={"LD_LIBRARY_PATH": DEVICES["cuda"]["LD_LIBRARY_PATH"]})
        self.assertEqual([line.split()[-1] for line in lines], ["cuda:0", "cuda:1"] * 2)

    def test_ranks_with_one_mask_share_it(self):
        cpus = self.two_cores()
        self.has(self.shares(1, cpus=cpus)[0], "0 of 1, 2 and 2 workers, own cores")
        for count, state in ((2, "own cores"), (4, "crowded")):
            for rank, line in enumerate(self.shares(count, cpus=cpus)):
                self.has(line, f"{rank} of {count}, 1 and 1 workers, {state}")

    def test_only_ranks_that_are_bound_together_share(self):
        first, second = self.two_cores()
        # The shell stays, as the parent of the rank.
        wrapper = f'taskset -c $((MPI_LOCALRANKID == 1 ? {second} : {first})) "$0"; exit $?'
        lines = self.shares(3, "sh", "-c", wrapper, cpus=[first, second])
        self.assertEqual(
            [line.rsplit(",", 1)[0] for line in lines],
            [
                "0 of 2, 1 and 1 workers, crowded",
                "0 of 1, 1 and 1 workers, own cores",
                "1 of 2, 1 and 1 workers, crowded",
            ],
        )
