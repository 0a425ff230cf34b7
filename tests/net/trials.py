"""Compiles a batch with gcc and with kportcc, runs both, and tells which programs go wrong on which image."""

import os
import pathlib
import re
import subprocess
import tempfile
from collections.abc import Sequence
from dataclasses import dataclass

from .body import Language
from .images import BUILD, CHECKED, SOURCE, Image
from .programs import Batch, Program

KPORTCC = [str(BUILD / "src/kportcc/kportcc"), "--verify", "-I", str(SOURCE / "include")]
STAND_IN = SOURCE / "tests/runtime/reference"
COMPARE, DIGESTS = BUILD / "tests/net/compare", BUILD / "tests/runtime/digests"
REFERENCE, KPORT_OPT = BUILD / "tests/runtime/reference-run", BUILD / "src/kportcc/kport-opt"
NEEDED = [pathlib.Path(KPORTCC[0]), KPORT_OPT, COMPARE, DIGESTS, REFERENCE, BUILD / "tests/sim/libcuda.so.1"]
NEEDED += [BUILD / "tests/sim/libamdhip64.so.7", BUILD / "libkport-pthreads.so"]
COMPILER_SECONDS, WALL_SECONDS = 300, 1800


@dataclass(frozen=True)
class Quirk:
    name: str
    is_in_plugin: bool
    images: tuple[str, ...]  # on which a run can show its fault, with it alone off


@dataclass
class Fault:
    program: Program
    image: Image
    what: str

    def __str__(self) -> str:
        return f"seed {self.program.seed} on {self.image.name}: {self.what}"


def plain_command(
    language: Language | None, source: str | pathlib.Path, library: str | pathlib.Path
) -> list[str]:
    """Makes gcc's library of a source, with none of kport's code. It traps where the source is undefined."""
    compiler = ["g++", "-std=c++20", "-xc++"] if language in (Language.CPP, Language.CUDA) else ["gcc"]
    flags = ["-w", "-ffp-contract=off", "-shared", "-fPIC", "-I", str(STAND_IN)]
    # Without it, gcc folds `0.0 - fabs(x)` into `-fabs(x)`, which is -0 for a zero.
    flags += ["-frounding-math"]
    flags += ["-fsanitize=undefined,float-cast-overflow", "-fsanitize-undefined-trap-on-error"]
    return [*compiler, *flags, str(source), "-o", str(library), "-lm"]


def last_words(done: subprocess.CompletedProcess[str]) -> str:
    return f"status {done.returncode}: {done.stderr.strip()[-600:]}"


class Trial:
    """It works in a folder of its own, which also holds the runtimes' caches."""

    def __init__(self, batch: Batch, folder: pathlib.Path, without: Sequence[Quirk]) -> None:
        self.batch, self.folder, self.without = batch, folder, without
        (folder / batch.file).write_text(batch.source())
        self.must(plain_command(batch.language, batch.file, "k.so"))
        self.digests = "" if batch.language else self.must([str(REFERENCE), "./k.so", *batch.names])

    def attempt(self, command: list[str], image: Image | None = None) -> subprocess.CompletedProcess[str]:
        caches = dict.fromkeys(["XDG_CACHE_HOME", "POCL_CACHE_DIR"], str(self.folder))
        off = "".join(quirk.name for quirk in self.without if quirk.is_in_plugin)
        variables = {
            **os.environ,
            **caches,
            **dict(image.env if image else ()),
            **({"KPORT_WITHOUT_QUIRK": off} if off else {}),
        }
        limited = [
            "prlimit",
            f"--cpu={image.cpu_seconds if image else COMPILER_SECONDS}",
            "--core=0",
            *command,
        ]
        return subprocess.run(
            limited,
            cwd=self.folder,
            env=variables,
            capture_output=True,
            text=True,
            errors="replace",
            timeout=WALL_SECONDS,
        )

    def must(self, command: list[str]) -> str:
        done = self.attempt(command)
        if done.returncode:
            raise RuntimeError(
                f"the reference fails on seeds from {self.batch.programs[0].seed}, with {last_words(done)}"
            )
        return done.stdout

    def compile(self, images: Sequence[Image]) -> subprocess.CompletedProcess[str]:
        targets = ",".join(dict.fromkeys(image.target for image in images))
        switches = [
            word
            for quirk in self.without
            if not quirk.is_in_plugin
            for word in ("--without-quirk", quirk.name)
        ]
        flags = ["-w", *self.batch.flags, *["--check"] * (CHECKED in images), *switches]
        return self.attempt([*KPORTCC, *flags, "--targets", targets, self.batch.file, "-o", "k.kpb"])

    def verdicts(self, output: str) -> dict[str, str]:
        """What is wrong with each kernel that ran to its end; mostly nothing."""
        if self.batch.language:
            return {name: why for why, name in re.findall(r"(?m)^(?:# (.*)\nnot )?ok \d+ - (\w+)$", output)}
        found = {}
        for name in self.batch.names:
            right, given = (re.findall(rf"(?m)^{name}, .*", text) for text in (self.digests, output))
            if len(given) == len(right):
                found[name] = next((f"{line} differs" for line in given if line not in right), "")
        return found

    def run(self, image: Image) -> list[Fault] | None:
        """After a crash it goes on with the next program. None if the first of several crashes: a runtime's compiler
        takes them all at once, so any may be to blame."""
        faults, left = [], self.batch.programs
        while left:
            runner = [str(COMPARE), "k.kpb", "./k.so"] if self.batch.language else [str(DIGESTS), "k.kpb"]
            done = self.attempt([*runner, *(program.kernel.name for program in left)], image)
            verdicts = self.verdicts(done.stdout)
            if not verdicts and len(left) == len(self.batch.programs) > 1:
                return None
            if len(verdicts) < len(left):
                verdicts[left[len(verdicts)].kernel.name] = f"it ends with {last_words(done)}"
            faults += [Fault(p, image, why) for p in left if (why := verdicts.get(p.kernel.name))]
            left = left[len(verdicts) :]
        return faults


def faults_of_halves(batch: Batch, images: Sequence[Image], without: Sequence[Quirk]) -> list[Fault]:
    half = len(batch.programs) // 2
    parts = batch.programs[:half], batch.programs[half:]
    return [fault for part in parts for fault in faults_of(batch.only(part), images, without)]


def faults_of(batch: Batch, images: Sequence[Image], without: Sequence[Quirk] = ()) -> list[Fault]:
    with tempfile.TemporaryDirectory(prefix="kport-net-") as folder:
        trial, faults = Trial(batch, pathlib.Path(folder), without), []
        compiled = trial.compile(images)
        if not compiled.returncode:
            for image in images:
                found = trial.run(image)
                faults += faults_of_halves(batch, [image], without) if found is None else found
            return faults
    if len(images) > 1:
        return [fault for image in images for fault in faults_of(batch, [image], without)]
    if len(batch.programs) > 1:
        return faults_of_halves(batch, images, without)
    return [Fault(batch.programs[0], images[0], f"kportcc ends with {last_words(compiled)}")]
