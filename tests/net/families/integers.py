"""Arithmetic on integers."""

from ..body import Body, Language
from ..expressions import (
    SIGNS,
    condition,
    constant,
    either_constant,
    field,
    integer,
    load,
    quotient,
    width,
)
from ..scalars import (
    I8,
    I16,
    I32,
    I64,
    INTEGERS,
    U8,
    U16,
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
    """Of narrow numbers, or of fields of words. Now and then a term is joined in another way."""
    for type in b.pick(U8, U8, I8, I16, U16), b.pick(U32, U32, I32):
        part = field(b, type) if type.bits == 32 else lambda x: x
        total = wider(b, type) if type.bits > 8 else type.promoted
        terms = [combine(cast(total, part(load(b, type))), "*", part(load(b, type))) for _ in b.some(1, 3)]
        terms = [b.let(term) for term in terms]
        value = b.pick(load(b, total), load(b, total), load(b, total), integer(b, 1), condition(b))
        for term in terms:
            value = combine(term, "+" if b.chance(0.75) else b.pick(*SIGNS), value)
        b.result(value)
    wide_product(b)


def wide_product(b: Body) -> None:
    """A number with some bits to spare, times another or a constant, added to a double word."""
    type, bits = b.pick(U32, U32, U32, I32), b.pick(16, 24, width(b, 31))
    spare, wide = literal(32 - bits), Scalar(type.kind, 64)
    x, y = (
        combine(x, "&", literal((1 << bits) - 1))
        if type == U32
        else shift(shift(x, "<<", spare), ">>", spare)
        for x in (load(b, type), load(b, type))
    )
    y = b.pick(y, literal(b.random.getrandbits(bits)))
    b.result(combine(load(b, wide), b.pick(*"+++-"), combine(cast(wide, x), "*", y)))


def fixed_point(b: Body) -> None:
    """Samples times gains, as in sound and images."""
    type = b.pick(I16, I16, I32, b.integer_type())
    for wide in wider(b, type), Scalar(type.kind, 64):
        value = combine(cast(wide, load(b, type)), "*", b.pick(load, load, constant)(b, type))
        places = min(
            b.pick(type.bits - 1, type.bits, *b.random.choices(range(1, 2 * type.bits + 1), k=3)),
            wide.bits - 1,
        )
        if b.chance(0.2):
            value = combine(value, "+", literal(1 << places - 1))
        value = shift(value, ">>", literal(places))
        b.result(cast(type, clamp(value, type.least, type.most) if b.chance(0.2) else value))


def packing(b: Body) -> None:
    """Bytes or halves of several values make words."""
    word = b.pick(U32, U32, U32, U64)
    sources = [b.let(load(b, b.pick(b.integer_type(), word, word.signed, word.signed))) for _ in range(2)]
    for _ in range(2):
        value, at, sign = literal(0), 0, b.pick(*"||||+^")
        while at < word.bits:
            source, bits = b.pick(*sources), min(b.pick(8, 8, 16), word.bits - at)
            mask, far = (1 << bits) - 1, literal(b.random.randrange(0, source.type.bits, 8))
            in_place = combine(shift(source, b.pick("<<", ">>", ">>"), far), "&", literal(mask << at))
            moved = shift(
                cast(word, combine(shift(source, ">>", far), "&", literal(mask))), "<<", literal(at)
            )
            value, at = combine(value, sign, cast(word, b.pick(in_place, in_place, moved))), at + bits
        b.result(value)


def unpacking(b: Body) -> None:
    """The parts of a word that was just worked out, each put to use."""
    type = b.pick(I16, I16, I32, b.pick(*INTEGERS[2:]))
    word = b.let(cast(type, combine(load(b, type), b.pick(*"++-*^"), load(b, type))))
    bits = b.pick(*(bits for bits in (8, 8, 16, 32) if bits < type.bits))
    for at in type.bits - bits, b.random.randrange(0, type.bits, bits):
        kept = Scalar(b.pick("i", "u", "u"), b.pick(bits, type.bits, type.bits))
        part = cast(kept, shift(word, ">>", literal(at)))
        b.result(combine(part, b.pick(*SIGNS), load(b, b.pick(U32, U32, b.integer_type()))))


def several_words(b: Body) -> None:
    """A sum or a difference with carries, found in any of the usual ways."""
    word, sign, way = (
        b.pick(U32, U32, U32, U32, U64, b.integer_type().unsigned),
        b.pick(*"+++-"),
        b.random.randrange(4),
    )

    def step(x: Value, y: Value) -> tuple[Value, Value]:
        total = b.let(cast(word, combine(x, sign, y)))
        if way == 0:
            flag = Value(b.new_name("carry"), I32, 0, 1)
            b.line(f"i32 {flag} = __builtin_{'add' if sign == '+' else 'sub'}_overflow({x}, {y}, &{total});")
            return total, flag
        if way == 1 and word.bits < 64:
            return total, truth(f"{combine(cast(U64, x), sign, y)} >> {word.bits} != 0")
        return total, truth(f"{total} < {b.pick(x, x, x, y)}" if sign == "+" else f"{x} < {y}")

    carry = None
    for _ in range(b.pick(2, 2, 3)):
        total, out = step(b.let(load(b, word)), b.let(load(b, word)))
        if carry:
            total, second = step(total, carry)
            out = combine(out, b.pick("+", "|"), second)
            if b.chance(0.6):
                b.result(second)
        b.result(total)
        carry = b.let(cast(word, out))
    assert carry
    b.result(carry)


def bit_logic(b: Body) -> None:
    """As in hashes and bit-sliced code: few inputs, and parts that are kept and used again."""
    type = b.pick(b.integer_type(), U32, U32, U64)
    values = [b.let(load(b, type))]
    for _ in range(2):
        other = b.let(load(b, type))
        values.append(
            b.let(cast(type, combine(values[-1], b.pick(*"&|^"), b.pick(other, other, invert(other)))))
        )
        b.result(values[-1])
    values[0] = other

    def mix(depth: int) -> Value:
        if not depth:
            return b.pick(*values)
        value = combine(mix(depth - 1), b.pick(*"&|^"), mix(b.random.randrange(depth)))
        return invert(value) if b.chance(0.3) else value

    for _ in range(6):
        b.result(cast(type, mix(4)))


def flags(b: Body) -> None:
    """Bits are set, cleared or flipped by masks, between which a condition chooses."""
    type = b.pick(U32, U64, I64, b.integer_type())
    for _ in range(3):
        x = b.pick(load(b, type), cast(type, b.any), cast(type, combine(b.n, "*", b.any)))
        b.result(cast(type, combine(x, b.pick(*"||&^"), either_constant(b, type))))


def signs(b: Body) -> None:
    """Comparisons without branches, as in constant-time code: the top bit of a difference that may wrap."""
    type = b.pick(I32, I32, I64, b.integer_type().promoted.signed)
    for _ in range(2):
        x, y = b.let(load(b, type)), b.let(b.pick(load(b, type), load(b, type), constant(b, type)))
        difference = combine(x, "-", y)
        source = b.pick(x, negate(x), negate(x), difference, combine(x, "|", negate(x)), invert(difference))
        top = b.let(shift(cast(b.pick(type, type.unsigned), source), ">>", literal(type.bits - 1)))
        b.result(
            b.pick(
                top,
                combine(top, b.pick(*"|-"), shift(x, ">>", literal(type.bits - 1))),
                combine(combine(x, "^", top), "-", top),
                combine(y, "+", combine(difference, "&", top)),
            )
        )


def division(b: Body) -> None:
    """Of fields and of whole words, mostly by something narrower."""
    type, other = b.pick(b.integer_type(), U32, I32), b.pick(b.integer_type(), b.pick(*INTEGERS[:4]))
    for _ in range(2):
        x = field(b, type)(load(b, type)) if type.bits >= 32 and b.chance(0.8) else load(b, type)
        x = cast(wider(b, x.type), x) if b.chance(0.2) else x
        b.result(quotient(b, x, load(b, other) if b.chance(0.8) else constant(b, other)))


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
