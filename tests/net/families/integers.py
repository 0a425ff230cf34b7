"""Arithmetic on integers."""

from ..body import Body, Language
from ..expressions import SIGNS, condition, constant, count, field, integer, load, operand, quotient, width
from ..scalars import (
    I32,
    INTEGERS,
    U8,
    U32,
    U64,
    Scalar,
    Value,
    any_of,
    cast,
    choose,
    clamp,
    combine,
    invert,
    literal,
    negate,
    shift,
    truth,
)


def store(b: Body, value: Value) -> None:
    """As it is, narrowed, widened, or saturated."""
    type = b.integer_type()
    b.result(
        b.pick(value, value, cast(type, value), cast(type, value), cast(type, clamp(value, 0, type.most)))
    )


def wider(b: Body, type: Scalar) -> Scalar:
    return Scalar(type.kind if b.chance(0.8) else b.pick("i", "u"), b.pick(max(type.bits, 32), 64))


def any_expression(b: Body) -> None:
    for _ in b.some(0, 2):
        b.let(integer(b))
    store(b, integer(b, 3))


def sum_of_products(b: Body) -> None:
    type = b.integer_type()
    total, part = wider(b, type), field(b, type)
    is_whole = b.chance(0.7 if type.bits < 32 else 0.2)

    def factor() -> Value:
        value = operand(b, type) if b.chance(0.2) else load(b, type)
        return value if is_whole else part(value)

    terms = [b.let(combine(cast(total, factor()), "*", factor())) for _ in b.some(1, 4)]
    terms += [b.pick(load(b, total), load(b, total), integer(b, 1), condition(b)) for _ in b.some(0, 2)]
    b.random.shuffle(terms)
    value = terms[0]
    for term in terms[1:]:
        value = combine(term, "+" if b.chance(0.75) else b.pick(*SIGNS), value)
    store(b, value)


def fixed_point(b: Body) -> None:
    type = b.integer_type()
    wide = wider(b, type)
    value = combine(cast(wide, load(b, type)), "*", b.pick(load(b, type), load(b, type), constant(b, type)))
    places = min(b.pick(type.bits - 1, type.bits, b.random.randrange(1, 2 * type.bits + 1)), wide.bits - 1)
    if b.chance(0.25):
        value = combine(value, "+", literal(1 << places - 1))
    value = shift(value, ">>", b.pick(literal(places), count(b, wide)))
    b.result(cast(type, clamp(value, type.least, type.most) if b.chance(0.2) else value))


def packing(b: Body) -> None:
    """Bytes or halves of several values make a word."""
    word, sign = b.pick(U32, U32, U32, U64), b.pick("|", "|", "|", "+", "^")
    sources = [b.let(load(b, b.pick(b.integer_type(), word, word.signed))) for _ in b.some(2, 3)]
    value, at = None, 0
    while at < word.bits:
        source, bits = b.pick(*sources), min(b.pick(8, 8, 16), word.bits - at)
        mask, far = (1 << bits) - 1, literal(b.random.randrange(0, source.type.bits, 8))
        in_place = combine(shift(source, b.pick("<<", ">>", ">>"), far), "&", literal(mask << at))
        moved = shift(cast(word, combine(shift(source, ">>", far), "&", literal(mask))), "<<", literal(at))
        piece = cast(word, b.pick(in_place, moved))
        value, at = combine(value, sign, piece) if value else piece, at + bits
    assert value
    b.result(value)


def unpacking(b: Body) -> None:
    """The parts of a word that was just worked out, each put to use."""
    type = Scalar(b.pick("i", "u"), b.pick(16, 16, 32, 32, 64))
    word = b.let(cast(type, combine(load(b, type), b.pick(*SIGNS), operand(b, type))))
    bits = b.pick(*(bits for bits in (8, 8, 16, 32) if bits < type.bits))
    for at in range(0, type.bits, bits)[-3:]:
        kept = Scalar(b.pick("i", "u"), b.pick(bits, type.bits))
        part = cast(kept, shift(word, ">>", literal(at)))
        b.result(combine(part, b.pick(*SIGNS), load(b, b.pick(U32, b.integer_type()))))


def several_words(b: Body) -> None:
    """A sum or a difference with carries, found in any of the usual ways."""
    word, sign, way = b.pick(U32, U32, U64, b.integer_type().unsigned), b.pick(*"++-"), b.random.randrange(4)

    def step(x: Value, y: Value) -> tuple[Value, Value]:
        total = b.let(cast(word, combine(x, sign, y)))
        if way == 0:
            flag = Value(b.new_name("carry"), I32, 0, 1)
            b.line(f"i32 {flag} = __builtin_{'add' if sign == '+' else 'sub'}_overflow({x}, {y}, &{total});")
            return total, flag
        if way == 1 and word.bits < 64:
            return total, truth(f"{combine(cast(U64, x), sign, y)} >> {word.bits} != 0")
        return total, truth(f"{total} < {b.pick(x, y)}" if sign == "+" else f"{x} < {y}")

    carry = None
    for _ in b.some(2, 3):
        total, out = step(b.let(load(b, word)), b.let(load(b, word)))
        if carry:
            total, second = step(total, carry)
            out = combine(out, b.pick("+", "|"), second)
        b.result(total)
        carry = b.let(cast(word, out))
    assert carry
    b.result(carry)


def bit_logic(b: Body) -> None:
    """As in hashes and bit-sliced code, few inputs, and parts that are used again."""
    type = b.pick(b.integer_type(), U32, U64)
    values = [b.let(load(b, type if b.chance(0.8) else b.integer_type())) for _ in range(3)]
    for _ in b.some(4, 9):
        x, y = b.pick(*values[-2:]), b.pick(*values) if b.chance(0.9) else constant(b, type)
        values.append(b.let(cast(type, combine(x, b.pick(*"&|^"), invert(y) if b.chance(0.3) else y))))
        if b.chance(0.25):
            b.result(values[-1])
    b.result(values[-1])


def division(b: Body) -> None:
    types = b.integer_type(), b.integer_type()
    x, y = (field(b, type)(load(b, type)) if b.chance(0.5) else load(b, type) for type in types)
    if b.chance(0.25):
        x = cast(wider(b, x.type), x)
    store(b, quotient(b, x, constant(b, y.type) if b.chance(0.25) else y))


def checked_range(b: Body) -> None:
    """A value that is known to have few bits is scaled up, at most to the top of its type."""
    type = b.pick(b.integer_type(), b.integer_type().signed)
    bits = b.pick(1, 2, width(b, type.bits - 1))
    low = -(1 << bits - 1) if type.kind == "i" else 0
    x, high, spare = b.let(load(b, type)), low + (1 << bits) - 1, type.bits - bits
    with b.block(f"if ({x} >= {literal(low)} && {x} <= {literal(high)})"):
        x, by = Value(x.text, type, low, high), b.pick(spare, spare, b.random.randint(0, spare))
        scaled = cast(type, b.pick(shift(x, "<<", literal(by)), combine(x, "*", literal(1 << by))))
        b.result(cast(b.pick(*(other for other in INTEGERS if other.bits >= type.bits)), scaled))
        b.know(x)
        store(b, integer(b, 1))


def wide_shift(b: Body) -> None:
    """By counts up to the width and past it."""
    type, sign = wider(b, b.integer_type()), b.pick("<<", ">>")
    x, by = (
        b.let(cast(type, integer(b, 1))),
        b.let(field(b, U8)(load(b, U8)) if b.chance(0.5) else load(b, U8)),
    )
    by = b.let(cast(U32, by))
    if b.language == Language.CUDA and b.chance(0.5):
        b.result(any_of(type, f"SHIFT_OUT({type if sign == '>>' else type.unsigned}, {x}, {sign}, {by})"))
    elif b.chance(0.5):
        store(b, choose(truth(f"{by} < {type.bits}"), shift(x, sign, by), literal(0)))
    else:
        other = shift(load(b, type.unsigned), "<<" if sign == ">>" else ">>", negate(by))
        store(b, choose(by, combine(shift(x, sign, by), "|", other), x))
