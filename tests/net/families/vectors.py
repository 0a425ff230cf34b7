"""Vector types: those of gcc and clang, and CUDA's."""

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


def builtin_vector(b: Body) -> None:
    """Lanes are unsigned, so that they wrap, and are cast where the sign matters."""
    lane, lanes = b.integer_type().unsigned, b.pick(2, 4, 4, 8)

    def vector_of(type: Scalar) -> str:
        name = f"{type}x{lanes}"
        b.before_kernel.append(
            f"typedef {type} {name} __attribute__((vector_size({lanes * type.bits // 8})));"
        )
        return name

    vector, signed = vector_of(lane), vector_of(lane.signed)

    def named(text: str) -> str:
        name = b.new_name("v")
        b.line(f"{vector} {name} = {text};")
        return name

    def loaded() -> str:
        name = named("{0}")
        b.line(
            f"memcpy(&{name}, {b.input(lane, lanes)} + {lanes} * {b.pick('i', '(n - 1 - i)')}, sizeof {name});"
        )
        return name

    def other() -> str:
        roll = b.random.randrange(5)
        if roll < 2:
            return loaded()
        return named(
            f"{{{', '.join(str(b.pick(constant, load)(b, lane)) for _ in range(lanes))}}}"
            if roll == 2
            else "{0}"
        )

    value = loaded()
    for _ in b.some(2, 4):
        x, y = b.random.sample([value, other()], 2)
        counts = named(f"{{{', '.join(str(count(b, lane)) for _ in range(lanes))}}}")
        counts = counts if b.chance(0.7) else named(f"{loaded()} & {lane.bits - 1}")
        wide, places = (
            vector_of(b.integer_type()),
            ", ".join(str(b.random.randrange(2 * lanes)) for _ in range(lanes)),
        )
        sign = b.pick(vector, signed)
        value = named(
            b.pick(
                f"{x} {b.pick(*'+-*&|^')} {y}",
                f"{x} {b.pick(*'/%')} ({y} | 1)",
                f"{value} {b.pick('<<', '>>')} {counts}",
                f"({vector})(({signed}){value} >> ({signed}){counts})",
                f"{value} ^ ({vector})(({sign}){x} {b.pick(*ORDERS)} ({sign}){y})",
                f"__builtin_shufflevector({x}, {y}, {places})",
                f"__builtin_convertvector(__builtin_convertvector(({sign}){value}, {wide}) >> 1, {vector})",
                f"({vector})LANEWISE({b.pick('min', 'max')}, {sign}, ({sign}){x}, ({sign}){y})",
                f"FUNNEL({b.pick('fshl', 'fshr')}, {vector}, {x}, {y}, {counts})",
                f"FUNNEL({b.pick('fshl', 'fshr')}, {vector}, {x}, {y}, {counts})",
            )
        )
        if b.chance(0.2):
            update(b, any_of(lane, f"{value}[{below(b, integer(b, 0), lanes)}]"))
        b.line(f"memcpy({b.own_array(lane, lanes)} + {lanes} * i, &{value}, sizeof {value});")
