"""The bundle, on the simulated card. The long run takes that of `./dev bundle`, and the usual one makes a small one."""

import atexit
import functools
import json
import pathlib
import re
import shutil
import signal
import subprocess
import sys
import tempfile
import unittest

import numpy
from support import BUILD, DEVICES, HEADER, IS_LONG, KPORTCC, SOURCE, Case, needs_cuda

CARD = {**DEVICES["cuda"], "KPORT_BACKEND": "cuda:1"}
PLANTED = {
    "first": "*x = 1;",
    "wrong": "*x = 2;",
    "faults": "x[1 << 28] = 1;",
    "after_the_fault": "*x = 1;",
    "hangs": "while (!*(volatile int *)x) {}",
    "last": "*x = 1;",
}


@functools.cache
def made():
    if IS_LONG:
        return SOURCE / "build/bundle"
    scratch = pathlib.Path(tempfile.mkdtemp(prefix="kport-test-"))
    atexit.register(shutil.rmtree, scratch)
    command = [sys.executable, "-B", SOURCE / "tests/bundle/make.py", BUILD, scratch / "made"]
    subprocess.run([*command, "--small"], stdout=sys.stderr, check=True)
    return (scratch / "made").rename(scratch / "moved bundle")


@unittest.skipIf(IS_LONG and not made().exists(), "`./dev bundle` has not run")
class Bundle(Case):
    def copy(self, **more_parts):
        """A bundle to tamper with. Each new part is a list of steps."""
        bundle = shutil.copytree(made(), self.folder / "bundle")
        plan = json.loads((bundle / "plan.json").read_text())
        plan["parts"] |= {name: {"about": "", "steps": steps} for name, steps in more_parts.items()}
        (bundle / "plan.json").write_text(json.dumps(plan))
        return bundle

    def step(self, part):
        return json.loads((made() / "plan.json").read_text())["parts"][part]["steps"][0]

    def report(self):
        return (self.folder / "report.txt").read_text()

    def failure(self, bundle, *arguments, env=CARD):
        done = self.attempt(bundle / "run", *arguments, env=env)
        self.assertEqual(done.returncode, 1, done.stdout + done.stderr)
        return self.report()

    def python_with_only_numpy(self):
        self.output(sys.executable, "-m", "venv", "--without-pip", "venv")
        (packages,) = self.folder.glob("venv/lib/*/site-packages")
        for path in pathlib.Path(numpy.__file__).parents[1].glob("numpy*"):
            (packages / path.name).symlink_to(path)
        return self.folder / "venv/bin/python"

    @needs_cuda
    def test_every_part_passes_with_nothing_but_the_bundle(self):
        self.assertLess(sum(path.stat().st_size for path in made().rglob("*")), 55 << 20)
        log = self.folder / "loaded"
        log.mkdir()
        env = CARD | {"PATH": "", "LD_DEBUG": "libs", "LD_DEBUG_OUTPUT": log / "by"}
        said = self.output(self.python_with_only_numpy(), made() / "run", env=env, timeout=3000)
        parts = re.findall(r"^\w+", self.output(made() / "run", "--list"), re.M)
        self.assertEqual(re.findall(r"^== (\w+):", said, re.M), parts)
        self.has(said, *(rf"\n{part}: [1-9]\d* passed, 0 failed" for part in parts if part != "libraries"))
        self.has(
            said,
            "kport's code, that_has_ended: 0 0 0 0\n",
            r"nvcc's code, outside_the_mask:( -?\d+){4}\n",
            r"\n\d+ skipped: it needs CuPy",
            r"\n\d+ skipped: it is too large for an interpreter",
            "cuLaunchKernel +cuda .*(holds|MISSED)",
            "workers: 1\n.*\n +blocking launch.* pthreads .*(holds|MISSED)",
        )
        self.assertNotIn("needs a compiler", said)
        self.has(self.report(), "\npassed numbers.cu: halves\n", "\npassed together/waits.c: semaphore\n")
        written = {path.name for path in self.folder.iterdir()}
        self.assertEqual(written, {"loaded", "venv", "report.txt", "speed.json", "speed.svg", "heat.bmp"})
        loaded = "".join(path.read_text() for path in log.iterdir())
        folders = set(re.findall(r"calling init: (.*)/lib(?:kport|hwloc|cmocka)", loaded))
        self.assertEqual(folders, {str(made() / "lib")})

    def test_an_unknown_part_and_an_absent_device_are_errors(self):
        self.refusal([made() / "run", "selftest", "sped"], "no part sped", "speed", env=CARD)
        self.assertEqual(list(self.folder.iterdir()), [])
        self.has(self.failure(made(), "speed", env=CARD | {"KPORT_BACKEND": "cuda:7"}), "cuda:7 is none of")

    def test_a_wrong_value_a_fault_and_a_hang_hide_nothing(self):
        step = self.step("ordinary") | {"name": "planted", "cases": list(PLANTED), "patience": 5}
        bundle = self.copy(planted=[step])
        spec = pathlib.Path(step["command"][2].format(bundle=bundle))
        source = "".join(
            f"KP_KERNEL void {k}(kp_acc acc, int *x) {{ {body} }}" for k, body in PLANTED.items()
        )
        shutil.copy(self.compile(HEADER + source, "--targets", "cuda"), spec.with_suffix(".kpb"))
        planted = {"blob": spec.stem + ".kpb", "expected": dict.fromkeys(PLANTED, [1])}
        spec.write_text(json.dumps(json.loads(spec.read_text()) | planted))
        report = self.failure(bundle, "planted", "shuffle")
        verdicts = ["passed", "FAILED", "FAILED", "passed", "FAILED", "passed"]
        self.assertEqual(
            re.findall(r"^(\w+) planted: (\w+)", report, re.M), [*zip(verdicts, PLANTED, strict=True)]
        )
        self.has(
            report, "word 0 is 2, and should be 1", "hangs: it said nothing", r"\nshuffle: \d passed, 0 f"
        )

    @needs_cuda
    def test_each_comparison_sees_a_difference(self):
        bundle = self.copy()
        blobs = bundle / "blobs"
        for name, old, new in [
            ("warps-nvcc.json", r'("votes":\[)-?\d+', r"\g<1>77"),
            ("generated-80.json", r'(threads: )\w+"\]', r'\g<1>77"]'),
        ]:
            (blobs / name).write_text(re.sub(old, new, (blobs / name).read_text(), count=1))
        source = (SOURCE / "tests/tools/cuda/warps.cu").read_text().replace("own, 5)", "own, 6)", 1)
        self.write("common.cuh", (SOURCE / "tests/tools/cuda/common.cuh").read_text())
        self.output(*KPORTCC, "--targets", "cuda", self.write("k.cu", source), "-o", blobs / "warps.kpb")
        source = (blobs / "generated-0.c").read_text().replace("[i] = ", "[i] = 1 + ", 1)
        changed = self.compile(source, "-w", "-ffp-contract=off", "--targets", "cuda")
        shutil.copy(changed, blobs / "generated-0.kpb")
        report = self.failure(bundle, "cuda", "generated")
        self.assertEqual(
            re.findall(r"^FAILED (.*):", report, re.M),
            ["warps.cu by nvcc", "warps.cu", "generated-0", "generated-80"],
        )

    def test_the_self_test_goes_on_at_any_case(self):
        step = self.step("selftest")
        bundle = self.copy(rest=[step | {"cases": step["cases"][-2:]}])
        said = self.output(bundle / "run", "rest", env=CARD)
        self.has(said, "\nrest: (2 passed, 0 failed, 0|1 passed, 0 failed, 1) skipped")
        self.assertNotIn(" ok ", said)

    def test_a_contender_that_crashes_hangs_or_says_nothing_is_a_failure(self):
        bundle = self.copy()
        twin = bundle / "bin/kport-bench-gcc"
        twin.write_text("#!/bin/sh\nkill -SEGV $$")
        self.has(self.failure(bundle, "cpu"), "FAILED: kport-bench-gcc: Segmentation", "\nFAILED workers: 1")
        (bundle / "bin/kport-bench-clang").unlink()
        command = [bundle / "bin/kport-bench", "--rounds", "1", "--patience", "5", "blocking launch"]
        env = {"LD_LIBRARY_PATH": bundle / "lib"}
        for script, status, text in [
            ("exec sleep 100", 1, "FAILED: kport-bench-gcc was stopped"),
            ("echo broken; exit 1", 1, "FAILED: kport-bench-gcc ended with status 1: broken"),
            ("true", 1, "FAILED: kport-bench-gcc printed no figure"),
            ("echo not here; exit 77", 0, "not measured: not here"),
        ]:
            twin.write_text("#!/bin/sh\n" + script)
            done = self.attempt(*command, env=env)
            self.assertEqual((done.returncode, text in done.stdout), (status, True), done.stdout)

    def test_a_part_ends_at_its_limit_and_the_next_one_runs(self):
        endless = {"name": "endless", "command": ["sh", "-c", "while sleep 0.2; do echo on; done"]}
        quick = {"name": "quick", "command": ["true"]}
        bundle = self.copy(
            slow=[endless, quick], absent=[quick | {"command": ["{bundle}/none"]}], next=[quick]
        )
        self.has(
            self.failure(bundle, "--seconds", "2", "slow", "absent", "next"),
            "FAILED endless: the part's time ran out\n",
            "\nslow: 0 passed, 2 failed",
            "\nabsent: 0 passed, 1 failed",
            "\nnext: 1 passed, 0 failed",
        )

    def test_a_run_that_is_killed_keeps_what_it_had(self):
        script = "echo ok 1 - early; echo waiting; while sleep 0.2; do echo; done"
        bundle = self.copy(slow=[{"name": "s", "command": ["sh", "-c", script], "cases": ["early", "late"]}])
        for number, status in (signal.SIGKILL, -signal.SIGKILL), (signal.SIGTERM, 1):
            (self.folder / "report.txt").unlink(missing_ok=True)
            with subprocess.Popen([bundle / "run", "slow"], cwd=self.folder, stdout=subprocess.PIPE) as run:
                next(line for line in run.stdout if b"waiting" in line)
                run.send_signal(number)
                self.assertEqual(run.wait(60), status)
            self.has(self.report(), "\npassed s: early\n")
