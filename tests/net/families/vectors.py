"""Vector types: those of gcc and clang, and CUDA's."""

from collections.abc import Iterable

from ..body import Body, Language
from ..expressions import ORDERS, below, condition, constant, count, integer, load, update
from ..scalars import F32, I16, I32, U8, U16, U32, Scalar, any_of

CUDA_NAMES = {U8: "uchar", I16: "short", U16: "ushort", I32: "int", U32: "uint", F32: "float"}


def lanewise(b: Body) -> None:
    (cuda_vector if b.language == Language.CUDA else builtin_vector)(b)


def cuda_vector(b: Body) -> None:
    type, lanes, own = b.pick(*CUDA_NAMES), "xyzw"[: b.pick(2, 3, 4, 4)], b.new_name("v")
    vector = f"{CUDA_NAMES[type]}{len(lanes)}"
    cell = f"(({vector} *){b.own_array(type, len(lanes))})[i]"
    members = [any_of(type, f"{own}.{lane}") for lane in lanes]
    b.line(f"{vector} {own} = {cell};")
    b.know(*members)
    for _ in b.some(1, 3):
        update(b, b.pick(*members))
    shuffled = f"make_{vector}({', '.join(str(b.pick(*members)) for _ in lanes)})"
    with b.block(f"if ({condition(b)})" if b.chance(0.4) else ""):
        b.line(f"{cell} = {b.pick(own, shuffled)};")


class Vectors:
    """Variables of one vector type. Its lanes are unsigned, so that they wrap, and are cast where the sign matters."""

    def __init__(self, b: Body) -> None:
        self.b, self.lane, self.lanes = b, b.integer_type().unsigned, b.pick(2, 4, 4, 8)
        self.type, self.signed = self.type_of(self.lane), self.type_of(self.lane.signed)

    def type_of(self, lane: Scalar) -> str:
        name = f"{lane}x{self.lanes}"
        self.b.before_kernel.append(
            f"typedef {lane} {name} __attribute__((vector_size({self.lanes * lane.bits // 8})));"
        )
        return name

    def named(self, text: str) -> str:
        name = self.b.new_name("v")
        self.b.line(f"{self.type} {name} = {text};")
        return name

    def listed(self, values: Iterable[object]) -> str:
        return self.named(f"{{{', '.join(map(str, values))}}}")

    def loaded(self) -> str:
        name, row = self.listed([0]), self.b.pick("i", "(n - 1 - i)")
        self.b.line(
            f"memcpy(&{name}, {self.b.input(self.lane, self.lanes)} + {self.lanes} * {row}, sizeof {name});"
        )
        return name

    def store(self, name: str) -> None:
        self.b.line(
            f"memcpy({self.b.own_array(self.lane, self.lanes)} + {self.lanes} * i, &{name}, sizeof {name});"
        )


def builtin_vector(b: Body) -> None:
    v = Vectors(b)
    value = v.loaded()
    for _ in b.some(2, 3):
        other = (
            v.loaded()
            if b.chance(0.6)
            else v.listed([b.pick(constant, load)(b, v.lane) for _ in range(v.lanes)])
        )
        x, y = b.random.sample([value, other], 2)
        wide, sign = v.type_of(b.integer_type()), b.pick(v.type, v.signed)
        places = ", ".join(str(b.random.randrange(2 * v.lanes)) for _ in range(v.lanes))
        value = v.named(
            b.pick(
                f"{x} {b.pick(*'+-*&|^')} {y}",
                f"{x} {b.pick(*'/%')} ({y} | 1)",
                f"{value} ^ ({v.type})(({sign}){x} {b.pick(*ORDERS)} ({sign}){y})",
                f"__builtin_shufflevector({x}, {y}, {places})",
                f"__builtin_convertvector(__builtin_convertvector(({sign}){value}, {wide}) >> 1, {v.type})",
                f"({v.type})LANEWISE({b.pick('min', 'max')}, {sign}, ({sign}){x}, ({sign}){y})",
            )
        )
        if b.chance(0.2):
            update(b, any_of(v.lane, f"{value}[{below(b, integer(b, 0), v.lanes)}]"))
    v.store(value)


def shifts(b: Body) -> None:
    """Each lane by a count of its own: out, around, or from one vector into another."""
    v = Vectors(b)
    x, step = v.loaded(), count(b, v.lane).low
    ramp = [k * step % v.lane.bits for k in range(v.lanes)]
    for _ in range(2):
        counts = (
            v.listed(b.pick(ramp, [count(b, v.lane) for _ in ramp]))
            if b.chance(0.7)
            else v.named(f"{v.loaded()} & {v.lane.bits - 1}")
        )
        high, low = b.random.sample([x, b.pick(x, v.loaded(), *[v.listed([0])] * 2)], 2)
        funnel = f"FUNNEL({b.pick('fshl', 'fshr')}, {v.type}, {high}, {low}, {counts})"
        signed = f"({v.type})(({v.signed}){x} >> ({v.signed}){counts})"
        v.store(v.named(b.pick(funnel, funnel, b.pick(signed, f"{x} {b.pick('<<', '>>')} {counts}"))))
