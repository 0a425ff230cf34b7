"""C's arithmetic, as text that is always defined.

An integer expression knows the range of its values. So it stays as a user would write it where that cannot overflow,
and goes through an unsigned type only where it might."""

import operator
from dataclasses import dataclass


@dataclass(frozen=True)
class Scalar:
    """A type of prelude.h. Its kind is `i`, `u` or `f`."""

    kind: str
    bits: int

    def __str__(self) -> str:
        return f"{self.kind}{self.bits}"

    @property
    def least(self) -> int:
        return 0 if self.kind == "u" else -(1 << self.bits - 1)

    @property
    def most(self) -> int:
        return self.least + (1 << self.bits) - 1

    @property
    def unsigned(self) -> "Scalar":
        return Scalar("u", self.bits)

    @property
    def signed(self) -> "Scalar":
        return Scalar("i", self.bits)

    @property
    def promoted(self) -> "Scalar":
        return I32 if self.bits < 32 else self

    def holds(self, low: int, high: int) -> bool:
        return self.least <= low and high <= self.most


INTEGERS = I8, U8, I16, U16, I32, U32, I64, U64 = [Scalar(kind, 8 << n) for n in range(4) for kind in "iu"]
FLOATS = F32, F64 = [Scalar("f", 32), Scalar("f", 64)]


@dataclass(frozen=True)
class Value:
    """An expression without side effects. The range of a float means nothing."""

    text: str
    type: Scalar
    low: int
    high: int

    def __str__(self) -> str:
        return self.text


def any_of(type: Scalar, text: str) -> Value:
    return Value(text, type, type.least, type.most)


def truth(text: str) -> Value:
    return Value(f"({text})", I32, 0, 1)


def within(type: Scalar, text: str, low: int, high: int) -> Value:
    """The range is that of the exact result, which wraps if it does not fit."""
    return Value(text, type, low, high) if type.holds(low, high) else any_of(type, text)


def literal(number: int) -> Value:
    type = next(type for type in (I32, U32, I64, U64) if type.holds(number, number))
    suffix = {I32: "", U32: "U", I64: "LL", U64: "ULL"}[type]
    if number < 0:
        text = f"({number + 1}{suffix} - 1)" if number == type.least else f"({number}{suffix})"
    else:
        text = f"{number if number < 1000 else hex(number)}{suffix}"
    return Value(text, type, number, number)


def cast(type: Scalar, value: Value) -> Value:
    """Not from a float to an integer."""
    return value if value.type == type else within(type, f"(({type}){value})", value.low, value.high)


def common(a: Value, b: Value) -> Scalar:
    return max(a.type.promoted, b.type.promoted, key=lambda type: (type.bits, type.kind == "u"))


def arithmetic(a: Value, sign: str, b: Value) -> Value:
    """For +, - and *."""
    type, apply = common(a, b), {"+": operator.add, "-": operator.sub, "*": operator.mul}[sign]
    x, y = cast(type, a), cast(type, b)
    ends = [apply(p, q) for p in (x.low, x.high) for q in (y.low, y.high)]
    if type.kind == "u" or type.holds(min(ends), max(ends)):
        return within(type, f"({a} {sign} {b})", min(ends), max(ends))
    return any_of(type, f"(({type})({cast(type.unsigned, a)} {sign} {cast(type.unsigned, b)}))")


def bitwise(a: Value, sign: str, b: Value) -> Value:
    type, text = common(a, b), f"({a} {sign} {b})"
    both = cast(type, a), cast(type, b)
    if sign == "&" and (masks := [x.high for x in both if x.low >= 0]):
        return Value(text, type, 0, min(masks))
    top = 1 << max(max(x.high, ~x.low).bit_length() for x in both)
    return Value(text, type, -top if any(x.low < 0 for x in both) else 0, top - 1)


def shift(a: Value, sign: str, count: Value) -> Value:
    type = a.type.promoted
    if count.low < 0 or count.high >= type.bits:
        count = bitwise(count, "&", literal(type.bits - 1))
    apply = operator.lshift if sign == "<<" else operator.rshift
    ends = [apply(p, q) for p in (a.low, a.high) for q in (count.low, count.high)]
    if sign == "<<" and type.kind == "i" and not (a.low >= 0 and max(ends) <= type.most):
        return within(type, f"(({type})({cast(type.unsigned, a)} << {count}))", min(ends), max(ends))
    return within(type, f"({a} {sign} {count})", min(ends), max(ends))


def divide(a: Value, sign: str, b: Value) -> Value:
    """Where C might leave the result open, it is kport's. Neither operand may then be a constant."""
    type = common(a, b)
    x, y = cast(type, a), cast(type, b)
    if y.low <= 0 <= y.high or (x.low == type.least and y.low <= -1 <= y.high):
        return any_of(type, f"{'QUOTIENT' if sign == '/' else 'REMAINDER'}({type}, {a}, {b})")
    size = max(-x.low, x.high)
    size = size // min(abs(y.low), abs(y.high)) if sign == "/" else min(size, max(-y.low, y.high) - 1)
    return within(type, f"({a} {sign} {b})", -size if min(x.low, y.low) < 0 else 0, size)


def combine(a: Value, sign: str, b: Value) -> Value:
    """For any operator on integers that gives a number, but division."""
    if sign in ("min", "max"):
        type, end = common(a, b), min if sign == "min" else max
        x, y = cast(type, a), cast(type, b)
        return Value(f"{sign.upper()}({x}, {y})", type, end(x.low, y.low), end(x.high, y.high))
    return (arithmetic if sign in "+-*" else bitwise if sign in "&|^" else shift)(a, sign, b)


def invert(a: Value) -> Value:
    type = a.type.promoted
    ones = type.most if type.kind == "u" else -1
    return Value(f"(~{a})", type, ones - a.high, ones - a.low)


def negate(a: Value) -> Value:
    return arithmetic(literal(0), "-", a)


def choose(condition: Value, a: Value, b: Value) -> Value:
    type = a.type if a.type == b.type else common(a, b)
    x, y = cast(type, a), cast(type, b)
    return Value(f"({condition} ? {x} : {y})", type, min(x.low, y.low), max(x.high, y.high))


def clamp(a: Value, low: int, high: int) -> Value:
    return combine(combine(a, "max", literal(low)), "min", literal(high))
