"""Floating point, with infinities, NaNs, signed zeros and subnormals among the inputs and the constants."""

from ..body import Body
from ..expressions import (
    PLAIN_FLOATS,
    SPECIAL_FLOATS,
    cast,
    condition,
    constant,
    field,
    float_comparison,
    float_function,
    integer,
    load,
    real,
    without_nan,
)
from ..scalars import I32, U32, any_of, choose, combine


def any_expression(b: Body) -> None:
    b.result(real(b, 3))


def selection(b: Body) -> None:
    """Thresholds and clamps: what is compared is often what is chosen."""
    type = b.float_type()
    x, other = b.let(load(b, type)), b.let(load(b, type))
    limit = b.pick(constant(b, type), constant(b, type), other)
    test = b.let(float_comparison(b, x, limit))
    b.result(choose(test, *b.random.sample([limit, b.pick(x, other, load(b, type), constant(b, type))], 2)))
    if b.chance(0.6):
        b.result(combine(test, b.pick(*"&|+"), condition(b, 0)))


def chain(b: Body) -> None:
    """One operation again and again, which a compiler would like to merge."""
    type, whole = b.float_type(), b.pick(I32, U32)
    for _ in range(2):
        function, part, value, way = (
            float_function(b, type),
            field(b, whole),
            load(b, type),
            b.pick(0, 1, 2, 2),
        )
        for _ in b.some(2, 3):
            value = function(value, [constant(b, type), load(b, type), part(load(b, whole))][way])
        b.result(value)


def conversion(b: Body) -> None:
    type, whole, roll = b.float_type(), b.integer_type(), b.random.randrange(4)
    if roll == 0:
        b.result(cast(b, b.pick(whole, type), cast(b, type, integer(b, 1))))
    elif roll == 1:
        number, bits = b.let(without_nan(b, cast(b, type, real(b, 1)))), b.variable(load(b, type.unsigned))
        b.line(f"memcpy(&{bits}, &{number}, sizeof {bits});")
        b.result(field(b, bits.type)(bits))
    else:
        value = cast(b, whole, real(b, 1))
        b.result(cast(b, type, value) if roll == 2 else value)


def constants(b: Body) -> None:
    """An operation on each pair of some constants, as inlining leaves it for the compiler to work out."""
    type = b.float_type()
    texts = [*b.random.sample(SPECIAL_FLOATS, 2), b.pick(*SPECIAL_FLOATS, *PLAIN_FLOATS)]
    function, values = float_function(b, type), [b.let(any_of(type, f"({type}){text}")) for text in texts]
    for x in values:
        for y in values:
            b.result(function(x, y))
