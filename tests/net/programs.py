"""Each seed stands for one program: a kernel of one of the generators, and kportcc's flags for it.

Neighbouring seeds form a *batch*, whose programs have one language and the same flags. They share a source, so that
the compilers start once."""

import itertools
import random
from dataclasses import dataclass

from . import barriers, bodies, grids, phases
from .body import Language
from .plans import PRELUDE

BATCH = 20
FIRST_GRID = 1_000_000
# None stands for the kernels with barriers.
LANGUAGES = Language.C, Language.CPP, Language.CUDA, Language.C, None
FLAGS: list[list[str]] = [
    [],
    ["--vectors=always"],
    [],
    ["--vectors=always"],
    [],
    ["-O2"],
    ["--vectors=always", "-O1"],
]
WITH_BARRIERS = [barriers.ShortKernel, barriers.MaskedKernel, barriers.JumpingKernel, barriers.WildKernel]
WITH_BARRIERS += [phases.PhasedKernel] * 16


@dataclass
class Program:
    seed: int
    kernel: bodies.Kernel | barriers.Kernel | grids.Kernel


@dataclass
class Batch:
    programs: list[Program]
    language: Language | None
    flags: list[str]

    @property
    def file(self) -> str:
        return f"k.{(self.language or Language.C).value}"

    @property
    def names(self) -> list[str]:
        return [program.kernel.name for program in self.programs]

    def only(self, programs: list[Program]) -> "Batch":
        return Batch(programs, self.language, self.flags)

    def source(self) -> str:
        prelude = (
            "#define IN_CUDA\n" * (self.language == Language.CUDA) + PRELUDE
            if self.language
            else barriers.PRELUDE
        )
        prelude += grids.PRELUDE * (self.programs[0].seed >= FIRST_GRID)
        return "\n".join([prelude, *(program.kernel.source() for program in self.programs)])


def program(seed: int, language: Language | None) -> Program:
    if language:
        return Program(seed, (grids if seed >= FIRST_GRID else bodies).Kernel(seed, language))
    kind = random.Random(seed).choice(WITH_BARRIERS)
    return Program(seed, kind(f"{kind.prefix}{seed}", seed))


def batches(first: int, count: int) -> list[Batch]:
    found = []
    for number, seeds in itertools.groupby(range(first, first + count), lambda seed: seed // BATCH):
        language, flags = LANGUAGES[number % len(LANGUAGES)], FLAGS[number % len(FLAGS)]
        if number * BATCH >= FIRST_GRID:
            language = language or Language.CUDA
        found.append(
            Batch([program(seed, language) for seed in seeds], language, ["-ffp-contract=off", *flags])
        )
    return found
