"""Data-parallel kernels in C, C++ and CUDA: a few statements for each element.

A kernel is defined and free of races, so any right way to run it gives the same numbers."""

from dataclasses import dataclass

from . import families
from .body import Body, Family, Language, Scope
from .plans import MOST_ELEMENTS, NUMBERS, Array, Division, plan
from .scalars import I32, I64, U32, U64, Value


@dataclass
class Statement:
    """One at the top of the body, with what it needs elsewhere. A kernel stays valid without any of them."""

    before_kernel: list[str]
    before_loop: list[str]
    lines: list[str]
    after_loop: list[str]


def write(b: Body, family: Family) -> Statement:
    b.before_kernel, b.before_loop, b.lines, b.after_loop, b.scope = [], [], [], [], Scope()
    b.line(f"// {family.__module__.rpartition('.')[2]}.{family.__name__}")
    with b.block():
        family(b)
    return Statement(b.before_kernel, b.before_loop, b.lines, b.after_loop)


def choose_loop(b: Body) -> tuple[Division, str]:
    """Any of the ways in which a user reaches the elements."""
    index, roll = b.pick(I32, I32, U32, I64, U64), b.random.randrange(10)
    if roll < 4 and b.language != Language.CUDA:
        division = b.pick(Division.ANY_THREADS, Division.ANY_ELEMENTS, Division.ONE_THREAD_OF_ELEMENTS)
        is_c = b.language == Language.C
        return (
            division,
            "kp_for_elements(i, acc, n)" if is_c else "for (kp_idx i : kp::uniform_elements(acc, n))",
        )
    b.i = Value("i", index, 0, MOST_ELEMENTS - 1)
    if roll in (0, 4):
        return Division.ONE_THREAD, f"for ({index} i = 0; i < n; i++)"
    if roll in (1, 5):
        return Division.ANY_THREADS, f"for ({index} i = GRID_THREAD; i < n; i += GRID_THREADS)"
    return Division.THREAD_EACH, f"{index} i = GRID_THREAD;\n    if (i < n)"


def choose_families(b: Body, seed: int, division: Division) -> list[Family]:
    chosen = (
        b.random.choices(families.COMPOUND, k=4) if seed % 2 else b.random.choices(families.STRAIGHT, k=9)
    )
    if division in (Division.ONE_THREAD, Division.ONE_THREAD_OF_ELEMENTS):
        chosen += b.random.sample(families.SERIAL, b.pick(0, 1, 1, 2))
    return chosen


class Kernel:
    def __init__(self, seed: int, language: Language) -> None:
        self.name, self.is_cuda = f"body{seed}", language == Language.CUDA
        b = Body(self.name, seed, language, families.STRAIGHT)
        self.division, self.head = choose_loop(b)
        self.statements = [write(b, family) for family in choose_families(b, seed, self.division)]
        self.records, self.arrays = b.records, [*b.arrays.values()]
        self.is_restricted = b.chance(0.7) and not any(
            array.overlaps or array.is_shared for array in self.arrays
        )

    def parameter(self, array: Array) -> str:
        is_read_only = array.name.startswith("in_")
        return f"{'const ' * is_read_only}{array.type} *{'__restrict ' * self.is_restricted}{array}"

    def source(self) -> str:
        parameters = ", ".join(
            [*["kp_acc acc"] * (not self.is_cuda), NUMBERS, *map(self.parameter, self.arrays)]
        )
        lines = [
            *self.records,
            *(line for statement in self.statements for line in statement.before_kernel),
            f"{'__global__' if self.is_cuda else 'KP_KERNEL'} void {self.name}({parameters}) {{",
            *("    " + line for statement in self.statements for line in statement.before_loop),
            f"    {self.head} {{",
            *("        " + line for statement in self.statements for line in statement.lines),
            "    }",
            *("    " + line for statement in self.statements for line in statement.after_loop),
            "}",
            plan(self.name, self.division, self.arrays, not self.is_cuda),
        ]
        return "\n".join(lines)
