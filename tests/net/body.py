"""A kernel while it is being written: its lines, its arrays, and the names that are in scope."""

import contextlib
import dataclasses
import enum
import random
from collections.abc import Callable, Iterator
from typing import TypeVar

from .plans import MOST_ELEMENTS, MOST_WIDTH, Array
from .scalars import FLOATS, I64, INTEGERS, U32, Scalar, Value, any_of

T = TypeVar("T")
Family = Callable[["Body"], None]


class Language(enum.Enum):
    C = "c"
    CPP = "cpp"
    CUDA = "cu"


@dataclasses.dataclass(frozen=True)
class Scope:
    values: tuple[Value, ...] = ()
    variables: tuple[Value, ...] = ()  # those of the values that may be assigned
    exits: tuple[str, ...] = ()  # statements that jump out of here
    depth: int = 0  # of the statements that hold others
    is_in_kernel: bool = True  # a helper sees only its parameters


class Body:
    """The code for element `i` of `n`. Unless one thread has all elements, it writes only that element's cells."""

    n, width, any = Value("n", I64, 1, MOST_ELEMENTS), Value("width", I64, 1, MOST_WIDTH), any_of(U32, "any")

    def __init__(self, name: str, seed: int, language: Language, families: list[Family]) -> None:
        self.name, self.random, self.language = name, random.Random(seed), language
        self.i = Value("i", I64, 0, MOST_ELEMENTS - 1)
        self.scope, self.names = Scope(), 0
        self.lines: list[str] = []
        self.records: list[str] = []
        self.before_kernel: list[str] = []
        self.before_loop: list[str] = []
        self.after_loop: list[str] = []
        self.arrays: dict[str, Array] = {}
        self.families = families  # for the statements inside others
        # Real kernels keep to a few types and constants, and it takes several of a kind to meet most faults.
        self.usual_integers = self.random.choices(INTEGERS, [2, 3, 3, 2, 4, 4, 2, 2], k=self.pick(1, 2, 2, 3))
        self.usual_float = self.pick(*FLOATS, FLOATS[0])
        self.odd_loads = self.pick(0, 0, 0, 0.1, 0.3)
        self.constants: list[Value] = []
        self.outputs: dict[Scalar, Array] = {}

    def pick(self, *choices: T) -> T:
        return self.random.choice(choices)

    def chance(self, probability: float) -> bool:
        return self.random.random() < probability

    def some(self, least: int, most: int) -> range:
        return range(self.random.randint(least, most))

    def integer_type(self) -> Scalar:
        return self.pick(*(self.usual_integers if self.chance(0.8) else INTEGERS))

    def float_type(self) -> Scalar:
        return self.usual_float if self.chance(0.9) else self.pick(*FLOATS)

    def number_type(self) -> Scalar:
        return self.float_type() if self.chance(0.2) else self.integer_type()

    def new_name(self, stem: str) -> str:
        self.names += 1
        return f"{stem}{self.names}"

    def global_name(self, stem: str) -> str:
        return f"{self.name}_{self.new_name(stem)}"

    def line(self, text: str) -> None:
        self.lines.append(text)

    @contextlib.contextmanager
    def block(self, head: str = "", *known: Value, tail: str = "") -> Iterator[None]:
        outer, first = self.scope, len(self.lines) + 1
        self.line(f"{head} {{".lstrip())
        self.know(*known)
        yield
        self.lines[first:] = ["    " + line for line in self.lines[first:]]
        self.line("}" + tail)
        self.scope = outer

    @contextlib.contextmanager
    def helper(
        self, result: Scalar | str, parameters: str, *known: Value, out_of_line: float = 0.5
    ) -> Iterator[str]:
        """Writes a function, in line or out of line, and gives its name."""
        name, outer = self.global_name("helper"), (self.lines, self.scope)
        self.lines, self.scope = [], Scope(is_in_kernel=False)
        with self.block(
            f"{'OUT_OF_LINE' if self.chance(out_of_line) else 'HELPER'} {result} {name}({parameters})", *known
        ):
            yield name
        self.before_kernel += self.lines
        self.lines, self.scope = outer

    def know(self, *values: Value) -> None:
        self.scope = dataclasses.replace(self.scope, values=self.scope.values + values)

    def allow_exits(self, *exits: str) -> None:
        self.scope = dataclasses.replace(self.scope, exits=exits)

    def let(self, value: Value) -> Value:
        """A name for the value as it is now, which later expressions may use again."""
        named = dataclasses.replace(value, text=self.new_name("t"))
        self.line(f"{value.type} {named} = {value};")
        self.know(named)
        return named

    def variable(self, value: Value) -> Value:
        variable = any_of(value.type, self.new_name("v"))
        self.line(f"{value.type} {variable} = {value};")
        self.know(variable)
        self.scope = dataclasses.replace(self.scope, variables=(*self.scope.variables, variable))
        return variable

    def input(self, type: Scalar | str, each: int = 1, more: int = 0) -> Array:
        name = f"in_{type}_{each}_{more}"
        return self.arrays.setdefault(name, Array(name, type, each, more))

    def own_array(self, type: Scalar | str, each: int = 1, more: int = 0) -> Array:
        """One to write to. Like all arrays, it starts with awkward values."""
        name = self.new_name("a")
        return self.arrays.setdefault(name, Array(name, type, each, more))

    def result(self, value: Value) -> None:
        """Stores the value in a column of its own."""
        if array := self.outputs.get(value.type):
            array.more += MOST_ELEMENTS
        else:
            array = self.outputs[value.type] = self.own_array(value.type)
        self.line(f"{array}[i{f' + {array.more}' * bool(array.more)}] = {value};")

    def statement(self) -> None:
        self.pick(*self.families)(self)
