"""Random operands, expressions, conditions and indices, for every family to use."""

from collections.abc import Callable

from .body import Body, Language
from .plans import MOST_ELEMENTS
from .scalars import (
    F32,
    I32,
    I64,
    INTEGERS,
    U8,
    U32,
    U64,
    Scalar,
    Value,
    any_of,
    choose,
    clamp,
    combine,
    divide,
    invert,
    literal,
    negate,
    shift,
    truth,
)
from .scalars import cast as plain_cast

Unary = Callable[[Value], Value]
# Hardware has instructions for some widths, so compilers look for those, and may be off by one.
WIDTHS = 1, 2, 4, 5, 7, 8, 9, 12, 15, 16, 17, 23, 24, 25, 31, 32, 33, 48, 63
SIGNS = "+", "+", "-", "*", "&", "|", "^", "min", "max"
ORDERS = "<", "<=", ">", ">=", "==", "!="
EXTREME_FLOATS = "0.0", "-0.0", "INFINITY", "-INFINITY", "NAN"
SPECIAL_FLOATS = *EXTREME_FLOATS, "1.0", "-1.0", "0x1p-140", "0x1p127", "0x1p31"
PLAIN_FLOATS = "0.5", "2.0", "0.1", "2.718", "-7.25", "255.0", "1e-3", "1e10"
HALF_TABLE = 512


def cast(b: Body, type: Scalar, value: Value) -> Value:
    """From any type to any other."""
    if value.type.kind != "f" or type.kind == "f":
        return plain_cast(type, value)
    whole = Scalar(type.kind, max(type.bits, 32))
    return plain_cast(type, any_of(whole, f"TO_INTEGER({whole}, {b.let(value)})"))


def width(b: Body, most: int) -> int:
    whole_bytes, any_width = [*range(8, most + 1, 8)][:3], [bits for bits in WIDTHS if bits <= most]
    return b.random.choice(whole_bytes if whole_bytes and b.chance(0.5) else any_width)


def constant(b: Body, type: Scalar) -> Value:
    """A boundary, or one that the loop has already."""
    earlier = [value for value in b.constants if value.type == type]
    if earlier and b.chance(0.4):
        return b.pick(*earlier[-2:])
    if type.kind == "f":
        value = any_of(type, f"(({type}){b.pick(*b.pick(SPECIAL_FLOATS, PLAIN_FLOATS))})")
    else:
        power, small = 1 << width(b, type.bits), b.random.randint(2, 12)
        near = b.pick(power, power - 1, power - 1, power + 1, -power, type.most, type.least)
        number = b.pick(near, near, b.pick(0, 1, -1), small, -small, b.random.getrandbits(type.bits))
        value = plain_cast(type, literal((number - type.least) % (1 << type.bits) + type.least))
    b.constants.append(value)
    return value


def count(b: Body, type: Scalar) -> Value:
    """For a shift."""
    bits = type.bits
    return literal(
        b.pick(b.random.randrange(bits), b.random.randrange(0, bits, 8), width(b, bits - 1), bits - 1)
    )


def below(b: Body, value: Value, size: int) -> Value:
    """An index from 0 that wraps, or stops at the ends."""
    if 0 <= value.low and value.high < size:
        return value
    ways = [clamp(value, 0, size - 1)]
    positive = value if value.low >= 0 else plain_cast(value.type.promoted.unsigned, value)
    ways += [divide(positive, "%", literal(size))] * 2
    ways += [combine(value, "&", literal(size - 1))] * 4 * (size.bit_count() == 1)
    return b.pick(*ways)


def odd_load(b: Body, type: Scalar) -> Value:
    """Its array ends where the elements do, so only a lane that is off would leave it."""
    array, i = b.input(type), b.pick("i", "(i32)i", "(u32)i")
    far, step, other = b.pick(1, 1, 2, 17), b.pick(2, 3, 4, 5), constant(b, type)
    period = b.pick("2", "16", "50", "64", "(i32)width", "(i32)(n / 2 + 1)")
    if b.chance(0.15):
        return lookup(b, type, operand(b, b.integer_type()))
    if b.chance(0.2):
        return any_of(type, f"{b.input(type, step)}[{step} * {i} + {b.random.randrange(step)}]")
    text = b.pick(
        f"{array}[n - 1 - {i}]",
        f"{array}[{b.pick('0', 'n - 1', 'any % n')}]",
        f"({i} >= {far} ? {array}[{i} - {far}] : {other})",
        f"({i} + {far} < n ? {array}[{i} + {far}] : {other})",
        f"((u32)i - {far} < n ? {array}[(u32)i - {far}] : {other})",
        f"({step} * {i} < n ? {array}[{step} * {i}] : {other})",
        f"((u8)(i + 200) < n ? {array}[(u8)(i + 200)] : {other})",
        f"{array}[{i} {b.pick('/', '%')} {period}]",
        f"({i} >= 40 ? {array}[((i32)i - 40) {b.pick('/', '%')} {period}] : {other})",
        f"{array}[MIN(MAX((i32)i + {b.pick(-20, -1, 1, 3)}, 0), (i32)n - 1)]",
        f"{array}[{i} & {b.pick('~31', '63', '~1', '0x13f')}]",
        f"{array}[{b.pick('(u8)(i + 250)', '(i >> 5)', '(i ^ 3)', '(i + 1)', f'{b.input(U8)}[i]')} % n]",
    )
    return any_of(type, text)


def lookup(b: Body, type: Scalar, index: Value) -> Value:
    table = b.input(type, 0, 2 * HALF_TABLE)
    if -HALF_TABLE <= index.low < 0 and index.high < HALF_TABLE:
        return any_of(type, f"({table} + {HALF_TABLE})[{index}]")
    return any_of(type, f"{table}[{below(b, index, 2 * HALF_TABLE)}]")


def load(b: Body, type: Scalar) -> Value:
    """Mostly another value each time."""
    if not b.scope.is_in_kernel:
        return cast(b, type, b.pick(*b.scope.values))
    if b.chance(b.odd_loads):
        return odd_load(b, type)
    b.names += 1
    return any_of(type, f"{b.input(type, 1, 5 * MOST_ELEMENTS)}[i + {b.names % 6 * MOST_ELEMENTS}]")


def operand(b: Body, type: Scalar) -> Value:
    """One that the scope has already may be of another type of the same sort."""
    known = [value for value in b.scope.values if (value.type.kind == "f") == (type.kind == "f")]
    if known and b.chance(0.45):
        return b.pick(*known[-4:], b.pick(*known))
    if b.scope.is_in_kernel and b.chance(0.1):
        return plain_cast(type, b.pick(b.i, b.n, b.any, b.any))
    return load(b, type)


def either_constant(b: Body, type: Scalar) -> Value:
    """The two often differ in only a few bits."""
    one = constant(b, type)
    near = plain_cast(
        type,
        combine(one, "^", plain_cast(type, literal(b.random.randint(1, 7) << b.pick(0, type.bits // 2)))),
    )
    return choose(condition(b, 0), one, b.pick(near, near, constant(b, type)))


def without_sign(b: Body) -> Unary:
    """A way to make an `i32` that is not negative."""
    ways: list[Unary] = [
        lambda x: combine(x, "&", literal(I32.most)),
        lambda x: combine(x, "max", literal(0)),
        lambda x: plain_cast(I32, shift(plain_cast(U32, x), ">>", literal(1))),
    ]
    return b.pick(*ways)


def field(b: Body, type: Scalar) -> Unary:
    """A way to take some bits of a value of that type."""
    bits = width(b, type.bits - 1)
    start, mask = b.pick(0, b.random.randrange(0, type.bits - bits + 1, 8)), literal((1 << bits) - 1)
    narrow, spare = b.pick(*INTEGERS[:4]), literal(type.promoted.bits - bits)
    ways: list[Unary] = [
        lambda x: combine(x, "&", mask),
        lambda x: combine(x, "&", mask),
        lambda x: combine(shift(x, ">>", literal(start)), "&", mask),
        lambda x: shift(x, ">>", literal(type.bits - bits)),
        lambda x: shift(shift(x, "<<", spare), ">>", spare),
        lambda x: plain_cast(narrow, shift(x, ">>", literal(start))),
        lambda x: clamp(x, 0, mask.high),
    ]
    return b.pick(*ways)


def unary(b: Body, x: Value) -> Value:
    roll = b.random.randrange(9)
    if roll < 3:
        return b.pick(invert, invert, negate)(x)
    if roll < 5:
        return plain_cast(b.pick(b.integer_type(), x.type.signed, x.type.unsigned), x)
    if roll < 7:
        return field(b, x.type)(x)
    x = b.let(x)
    return choose(truth(f"{x} < 0"), negate(x), x) if roll == 7 else builtin(b, x)


def builtin(b: Body, x: Value) -> Value:
    """What counts or moves bits. `x` is a name."""
    word = U64 if x.type.bits == 64 else U32
    ll, x = "ll" * (word == U64), plain_cast(word, x)
    if b.language == Language.CUDA and b.chance(0.7):
        y, z = (plain_cast(U32, operand(b, U32)) for _ in range(2))
        selector = b.random.getrandbits(16) & 0x7777
        return b.pick(
            Value(f"__{b.pick('popc', 'clz', 'ffs')}{ll}({x})", I32, 0, 64),
            any_of(word, f"__brev{ll}({x})"),
            any_of(U32, f"__byte_perm({x}, {y}, {selector:#x})"),
            any_of(U32, f"__funnelshift_{b.pick('l', 'r')}({x}, {y}, {b.pick(z, count(b, U32))})"),
            any_of(U32, f"__{b.pick('umulhi', 'umul24', 'uhadd')}({x}, {y})"),
            any_of(I32, f"__{b.pick('mulhi', 'mul24', 'hadd')}((i32){x}, (i32){y})"),
            any_of(U32, f"__{b.pick('usad', 'dp4a')}((u32){x}, {y}, {z})"),
        )
    by = b.pick(count(b, word), operand(b, U8))
    return b.pick(
        Value(f"__builtin_{b.pick('popcount', 'parity', 'ffs')}{ll}({x})", I32, 0, 64),
        Value(f"({x} ? __builtin_{b.pick('clz', 'ctz')}{ll}({x}) : {word.bits})", I32, 0, 64),
        any_of(word, f"__builtin_bswap{word.bits}({x})"),
        combine(shift(x, "<<", by), "|", shift(x, ">>", negate(by))),
    )


def quotient(b: Body, x: Value, y: Value) -> Value:
    """Or a remainder."""
    sign = b.pick("/", "%")
    x, y = b.let(x), b.let(y)
    if b.chance(0.3):
        return choose(y, divide(x, sign, y), x)
    return divide(x, sign, b.pick(y, y, combine(y, "|", literal(1)), combine(y, "max", literal(1))))


def integer(b: Body, depth: int = 2) -> Value:
    type = b.integer_type()
    if depth == 0 or b.chance(0.15):
        return operand(b, type)
    x, roll = integer(b, depth - 1), b.random.randrange(20)
    if roll < 4:
        return unary(b, x)
    if roll < 7:
        return shift(x, b.pick("<<", ">>", ">>"), count(b, x.type) if b.chance(0.7) else operand(b, type))
    y = (
        b.pick(constant, constant, either_constant)(b, x.type)
        if b.chance(0.4)
        else integer(b, b.random.randrange(depth))
    )
    if roll == 7:
        return quotient(b, x, y)
    if roll < 10:
        return choose(condition(b), x, y)
    value = combine(x, b.pick(*SIGNS), condition(b) if roll == 10 else y)
    return plain_cast(type, value) if b.chance(0.3) else value


def without_nan(b: Body, x: Value) -> Value:
    """Nothing defines a NaN's sign, nor its other bits."""
    x = b.let(x)
    return any_of(x.type, f"({x} == {x} ? {x} : 3)")


def float_function(b: Body, type: Scalar) -> Callable[[Value, Value], Value]:
    """An operation with one right result. The second operand is of any type."""
    f = "f" * (type == F32)
    form = b.pick(
        f"({{x}} {b.pick(*'+-*/')} {{y}})",
        f"({{x}} {b.pick(*'+-*')} {b.pick('fabs', 'sqrt', 'floor', 'ceil', 'trunc', 'round', 'rint')}{f}({{y}}))",
        f"({b.pick('fmin', 'fmax')}{f}({{x}}, {{y}}) + 0)",  # either zero may win
        f"MATH({type}, {b.pick('fmod', 'remainder')}, {f}, {{x}}, {{y}})",
        f"nextafter{f}({{x}}, {{y}})",
        f"fdim{f}({{x}}, {{y}})",
        f"fma{f}({{x}}, {{y}}, {constant(b, type)})",
        f"copysign{f}({{x}}, {{number}})",
        f"{b.pick('ldexp', 'scalbn')}{f}({{x}}, {{whole}})",
        f"(({type})(f16)((f16){{x}} {b.pick(*'+-*/')} (f16){{y}}))",
    )

    def apply(x: Value, y: Value) -> Value:
        number = without_nan(b, plain_cast(type, y)) if "{number}" in form else None
        whole = cast(b, I32, y) if "{whole}" in form else None
        return any_of(
            type, form.format(x=plain_cast(type, x), y=plain_cast(type, y), number=number, whole=whole)
        )

    return apply


def real(b: Body, depth: int = 2) -> Value:
    type = b.float_type()
    if depth == 0 or b.chance(0.15):
        return plain_cast(type, operand(b, type) if b.chance(0.85) else integer(b, 1))
    x, y = real(b, depth - 1), constant(b, type) if b.chance(0.3) else real(b, b.random.randrange(depth))
    x, y = b.random.sample([plain_cast(type, x), plain_cast(type, y)], 2)
    if b.chance(0.15):
        return choose(condition(b), x, y)
    return any_of(type, f"({x} {b.pick(*'+-*/')} {y})") if b.chance(0.5) else float_function(b, type)(x, y)


def number(b: Body, type: Scalar, depth: int = 1) -> Value:
    return plain_cast(type, real(b, depth) if type.kind == "f" else integer(b, depth))


def float_comparison(b: Body, x: Value, y: Value) -> Value:
    """Any of the ways to be true for less, equal, greater and unordered. Both are names or constants."""
    text = b.pick(
        *(f"{x} {order} {y}" for order in ORDERS[:5]),
        f"{x} < {y} || {x} > {y}",
        f"__builtin_is{b.pick('less', 'greaterequal', 'lessgreater', 'unordered')}({x}, {y})",
        f"!!__builtin_is{b.pick('nan', 'inf', 'finite', 'normal')}({x})",
    )
    return truth(f"!({text})" if b.chance(0.4) else text)


def condition(b: Body, depth: int = 1) -> Value:
    roll, type = b.random.randrange(12), b.integer_type()
    if depth and roll < 2:
        return truth(f"{condition(b, 0)} {b.pick('&&', '||', '&', '|', '!=')} {condition(b, 0)}")
    if roll == 2:
        x = b.let(real(b, 0))
        return float_comparison(b, x, constant(b, x.type))
    if roll < 5 and b.scope.is_in_kernel:
        where = b.pick("i", "(i32)i", "(u32)i - 9", "50 - (i32)i", "i / 32", "i % 64", "any % 64", "n")
        return truth(f"{where} {b.pick(*ORDERS)} {b.pick('0', '31', '32', 'n - 1', '(i32)n / 2', 'width')}")
    x = operand(b, type)
    if roll < 7:
        return truth(f"({x} {b.pick('& 1', '& 6', '% 3')}) {b.pick('==', '!=')} 0")
    return truth(f"{x} {b.pick(*ORDERS)} {b.pick(operand(b, x.type), constant(b, x.type), literal(0))}")


def update(b: Body, place: Value) -> None:
    """Assigns to a variable or a cell, mostly from what it holds."""
    type = place.type
    if b.chance(0.25):
        value = b.pick(constant(b, type), number(b, type))
    elif type.kind == "f":
        value = float_function(b, type)(place, real(b, 0))
    else:
        value = combine(place, b.pick(*SIGNS), number(b, type))
    b.line(f"{place} = {plain_cast(type, value)};")


def counter_type(b: Body) -> Scalar:
    return b.pick(I32, I32, U32, U32, I64, U64, b.pick(*INTEGERS))
