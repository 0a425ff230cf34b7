#!/usr/bin/env python3
"""Tests and times the device that KPORT_BACKEND names, in parts, the most valuable first.

Each result goes to report.txt in the working folder as it comes. The status is 1 if anything failed."""

import argparse
import collections
import contextlib
import importlib.util
import json
import os
import pathlib
import queue
import re
import signal
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import TextIO

HERE = pathlib.Path(__file__).resolve().parent
PART_SECONDS = 280
SAYS_RESULT = re.compile(r"(not )?ok \d+ - (\S+)(?: # SKIP (?:optional: )?(.*))?")


@dataclass
class Step:
    """One program. In its words, {bundle}, {scratch} and {python} stand for those paths."""

    name: str
    command: list[str] = field(default_factory=list)
    cases: list[str] = field(default_factory=list)
    """It gets those that are left as arguments, and reports them in order, in TAP. With none, its status counts."""
    resumes_by: str = ""
    """An option that takes the first case that is left, in place of them all."""
    env: dict[str, str] = field(default_factory=dict)
    needs: list[str] = field(default_factory=list)
    """Keys of `Machine.lacks`."""
    cores: int = 1
    if_simulated: list[str] = field(default_factory=list)
    """More arguments, for a size that an interpreter can do."""
    patience: float = 60
    """It hangs if it says nothing for this many seconds."""
    left_out: str = ""
    """Why the bundle does not have it."""


class Machine:
    def __init__(self, env: dict[str, str], targets: list[str]) -> None:
        self.devices = subprocess.run(
            [HERE / "bin/kport", "devices"], env=env, stdout=subprocess.PIPE, text=True, timeout=120
        ).stdout
        usable = re.findall(r"^(\w+:\d+)  (.*)\n +([^,]+),.*\n.*warp sizes (.*)", self.devices, re.M)
        chosen = [
            device
            for wanted in (env.get("KPORT_BACKEND") or "auto").replace(" ", "").split(",")
            for device in usable
            if wanted in ("auto", device[0], device[0].split(":")[0])
        ]
        if not chosen:
            raise LookupError(f"{self.devices}KPORT_BACKEND={env.get('KPORT_BACKEND', '')} is none of these")
        self.device, self.name, target, warp_sizes = chosen[0]
        self.is_simulated = self.name.startswith("simulated ")
        backend, generation = self.device.split(":")[0], re.match(r"sm_(\d+)", target)
        group = "host" if backend in ("pthreads", "omp") else backend
        conditions = {
            "image": (
                {group, target} & {*targets},
                f"its kernels are for {','.join(targets)}; `./dev bundle {target}` adds this device",
            ),
            "cuda": (backend == "cuda", "it is for cuda"),
            "streams": (backend in ("cuda", "hip"), "it is for cuda and hip"),
            "sm_80": (generation and int(generation[1]) >= 80, "nvcc's code is for sm_80 and later"),
            "32 lanes": ("32" in warp_sizes.split(", "), "it needs warps of 32 lanes"),
            "hardware": (not self.is_simulated, "it is too large for an interpreter"),
            "numpy": (importlib.util.find_spec("numpy"), f"{sys.executable} has no NumPy"),
        }
        self.lacks = {need: reason for need, (holds, reason) in conditions.items() if not holds}

    def objection(self, step: Step) -> str:
        if step.cores > len(os.sched_getaffinity(0)):
            return f"it needs {step.cores} cores"
        return step.left_out or next((self.lacks[need] for need in step.needs if need in self.lacks), "")


class Report:
    """The file has each result. The terminal gets the failures, and what the programs say."""

    def __init__(self, file: TextIO) -> None:
        self.file = file
        self.counts: collections.Counter[str] = collections.Counter()
        self.reasons: collections.Counter[str] = collections.Counter()

    def say(self, line: str, aloud: bool = True) -> None:
        print(line, file=self.file, flush=True)
        if aloud:
            print(line, flush=True)

    def add(self, verdict: str, what: str, reason: str = "", count: int = 1) -> None:
        self.counts[verdict] += count
        if verdict == "skipped":
            self.reasons[reason] += count
        self.say(f"{verdict} {what}" + (f": {reason}" if reason else ""), verdict == "FAILED")

    def totals(self) -> str:
        return ", ".join(f"{self.counts[each]} {each.lower()}" for each in ("passed", "FAILED", "skipped"))


class Process:
    """It has a process group of its own, which ends with it."""

    def __init__(self, command: list[str], env: dict[str, str]) -> None:
        self.child = subprocess.Popen(
            command,
            env=env,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            errors="replace",
            process_group=0,
        )
        self.problem = ""
        self.said: queue.SimpleQueue[str | None] = queue.SimpleQueue()
        threading.Thread(target=self.listen, daemon=True).start()

    def listen(self) -> None:
        for line in self.child.stdout or ():
            self.said.put(line.rstrip())
        self.child.wait()
        self.said.put(None)

    def lines(self, patience: float, deadline: float) -> Iterator[str]:
        """Afterwards `problem` says what went wrong, if anything."""
        while (left := deadline - time.monotonic()) > 0:
            try:
                line = self.said.get(timeout=min(left, patience))
            except queue.Empty:
                if left <= patience:
                    break
                self.problem = f"it said nothing for {patience:g} s, and was stopped"
                return
            if line is None:
                if status := self.child.returncode:
                    self.problem = (
                        f"it ended with {signal.strsignal(-status) if status < 0 else f'status {status}'}"
                    )
                return
            yield line
        self.problem = "the part's time ran out"

    def close(self) -> None:
        with contextlib.suppress(ProcessLookupError):
            os.killpg(self.child.pid, signal.SIGKILL)
        # A process may be stuck in its driver.
        with contextlib.suppress(subprocess.TimeoutExpired):
            self.child.wait(5)


@dataclass
class Part:
    report: Report
    machine: Machine
    env: dict[str, str]
    scratch: str
    deadline: float

    def placed(self, word: str) -> str:
        return word.format(bundle=HERE, scratch=self.scratch, python=sys.executable)

    def attempt(self, step: Step, left: list[str]) -> None:
        """Runs the program once, and takes the cases that this settles out of `left`."""
        command = [*map(self.placed, step.command), *(step.if_simulated * self.machine.is_simulated)]
        if step.cases:
            command += [step.resumes_by, left[0]] if step.resumes_by else left
        env = self.env | {name: self.placed(value) for name, value in step.env.items()}
        has_failed = False
        with contextlib.closing(Process(command, env)) as process:
            for line in process.lines(step.patience, self.deadline):
                result = SAYS_RESULT.fullmatch(line)
                if not result or result[2] not in left:
                    if not re.fullmatch(r"1\.\.\d+|", line):
                        self.report.say("    " + line)
                    continue
                # A CUDA error sticks to its process, so only the first failure there is believed.
                if result[1] and has_failed:
                    return
                has_failed |= bool(result[1])
                left.remove(result[2])
                verdict = "FAILED" if result[1] else "skipped" if result[3] else "passed"
                self.report.add(verdict, f"{step.name}: {result[2]}", result[3])
        if not step.cases:
            self.report.add("FAILED" if process.problem else "passed", left.pop(), process.problem)
        elif left and not has_failed:
            self.report.add("FAILED", f"{step.name}: {left.pop(0)}", process.problem or "it gave no result")
        elif process.problem and not has_failed:
            self.report.add("FAILED", f"{step.name}, after its last case", process.problem)

    def run(self, step: Step) -> None:
        left = [*step.cases] or [step.name]
        if reason := self.machine.objection(step):
            self.report.add("skipped", step.name, reason, len(left))
            return
        self.report.say(f"-- {step.name}", aloud=not step.cases)
        try:
            while left and time.monotonic() < self.deadline:
                self.attempt(step, left)
            problem = "the part's time ran out"
        except OSError as error:
            problem = str(error)
        if left:
            self.report.add("FAILED", step.name, f"{len(left)} not run, since {problem}", len(left))


def main() -> int:
    plan = json.loads((HERE / "plan.json").read_text())
    parts = plan["parts"]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", metavar="PART", help="run only these, in this order")
    parser.add_argument("--list", action="store_true", help="name the parts")
    parser.add_argument("--seconds", type=float, default=PART_SECONDS, help="each part's limit (%(default)s)")
    options = parser.parse_args()
    if unknown := [name for name in options.parts if name not in parts]:
        parser.error(f"there is no part {unknown[0]}; the parts are {', '.join(parts)}")
    if not options.seconds > 0:
        parser.error("--seconds takes a positive number")
    if options.list:
        print("\n".join(f"{name:12} {part['about']}" for name, part in parts.items()))
        return 0
    for number in (signal.SIGTERM, signal.SIGHUP):
        signal.signal(number, signal.default_int_handler)
    libraries = filter(None, [str(HERE / "lib"), os.environ.get("LD_LIBRARY_PATH")])
    env = {**os.environ, "LD_LIBRARY_PATH": ":".join(libraries), "PYTHONDONTWRITEBYTECODE": "1"}
    with open("report.txt", "a", encoding="utf-8") as file, tempfile.TemporaryDirectory() as scratch:
        whole, summary = Report(file), []
        try:
            machine = Machine(env, plan["targets"])
            whole.say(machine.devices, aloud=False)
            whole.say(f"on {machine.device}, {machine.name}")
            env["KPORT_BACKEND"] = machine.device
            for name in options.parts or parts:
                whole.say(f"== {name}: {parts[name]['about']}")
                report, start = Report(file), time.monotonic()
                part = Part(report, machine, env, scratch, start + options.seconds)
                for step in parts[name]["steps"]:
                    part.run(Step(**step))
                for reason, count in report.reasons.items():
                    whole.say(f"{count} skipped: {reason}")
                summary.append(f"{name}: {report.totals()}, in {time.monotonic() - start:.0f} s")
                whole.say(summary[-1])
                whole.counts += report.counts
        except (LookupError, subprocess.TimeoutExpired) as error:
            whole.add("FAILED", "to find the device", str(error))
        except KeyboardInterrupt:
            whole.add("FAILED", "to finish", "the run was stopped")
        whole.say("\n".join(["== summary", *summary, whole.totals()]))
    return bool(whole.counts["FAILED"])


if __name__ == "__main__":
    sys.exit(main())
