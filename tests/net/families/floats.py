"""Floating point, with infinities, NaNs, signed zeros and subnormals among the inputs and the constants."""

from ..body import Body
from ..expressions import (
    EXTREME_FLOATS,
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
    without_sign,
)
from ..plans import MOST_ELEMENTS
from ..scalars import F32, FLOATS, I32, Scalar, Value, any_of, choose, combine

OF_ONE = """acos acosh asin asinh atan atanh cbrt cos cosh erf erfc exp exp2 expm1 lgamma log log10 log1p log2 sin sinh
    tan tanh tgamma""".split()
OF_TWO = ["atan2", "hypot", "pow", "pow"]


def any_expression(b: Body) -> None:
    b.result(real(b, 3))


def selection(b: Body) -> None:
    """Thresholds and clamps: what is compared is often what is chosen."""
    type = b.float_type()
    x, other = b.let(load(b, type)), b.let(load(b, type))
    for _ in b.some(2, 3):
        limit = b.pick(constant(b, type), other, *[any_of(type, f"(({type}){b.pick(*PLAIN_FLOATS)})")] * 2)
        test, value = b.let(float_comparison(b, x, limit)), b.pick(x, other, other, other, constant(b, type))
        b.result(choose(test, limit, value))
        b.result(
            choose(test, value, limit) if b.chance(0.7) else combine(test, b.pick(*"&|+"), condition(b, 0))
        )


def chain(b: Body) -> None:
    """One operation again and again, which a compiler would like to merge."""
    type = b.float_type()
    for _ in range(3):
        function, value, way = float_function(b, type), load(b, type), b.pick(0, 1, 2, 2, 2)
        part = without_sign(b) if b.chance(0.7) else field(b, I32)
        for _ in range(2):
            value = function(value, part(load(b, I32)) if way == 2 else (constant, load)[way](b, type))
        b.result(value)


def call(type: Scalar, name: str, x: Value | str, *others: Value) -> str:
    if name == "lgamma":
        # Near its zeros it is a difference of larger numbers.
        x = f"({x} < -0.1 && {x} > -1e30) || ({x} > 0.5 && {x} < 3) ? 4 : {x}"
    return f"MATH({type}, {name}, {'f' * (type == F32)}, {', '.join(map(str, [x, *others]))})"


def library(b: Body) -> None:
    """Functions of <math.h> over their whole range, against long double."""
    type = b.pick(*FLOATS)
    x, y = b.let(load(b, type)), b.let(load(b, type))
    results = b.own_array(type, 1, 2 * MOST_ELEMENTS)
    results.content = "INEXACT"
    for column, name in enumerate(b.random.sample(OF_ONE + OF_TWO, 3)):
        arguments = (x, y) if name in OF_TWO else (x,)
        b.line(f"{results}[i + {column * MOST_ELEMENTS}] = {call(type, name, *arguments)};")
    name = b.pick("fmod", "remainder", "ldexp")
    b.result(any_of(type, call(type, name, x, load(b, I32) if name == "ldexp" else y)))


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
    """Operations on constants, as inlining leaves them for the compiler to work out, or to simplify."""
    type = b.float_type()
    x = load(b, type)
    for _ in range(4):
        texts = b.pick(*SPECIAL_FLOATS), b.pick(*SPECIAL_FLOATS, *EXTREME_FLOATS, *PLAIN_FLOATS)
        function, extreme = float_function(b, type), any_of(type, f"(({type}){b.pick(*EXTREME_FLOATS)})")
        b.result(function(extreme, extreme))
        b.result(function(extreme, x))
        b.result(function(*(any_of(type, f"(({type}){text})") for text in b.random.sample(texts, 2))))
