"""Branches, inner loops and jumps, around statements of any family."""

import dataclasses

from ..body import Body
from ..expressions import (
    ORDERS,
    below,
    condition,
    constant,
    counter_type,
    integer,
    load,
    lookup,
    number,
    update,
)
from ..scalars import F32, I32, U8, U32, Value, any_of, cast, combine, literal

MOST_DEPTH = 2


def inside(b: Body) -> None:
    b.scope = dataclasses.replace(b.scope, depth=b.scope.depth + 1)
    for _ in b.some(1, 2):
        roll = b.random.randrange(10)
        if roll < 2 and b.scope.exits:
            b.line(f"if ({condition(b)}) {b.pick(*b.scope.exits)}")
        elif roll < 4 and b.scope.depth < MOST_DEPTH:
            b.pick(branches, branches, loop)(b)
        elif roll == 4 and b.scope.depth < MOST_DEPTH:
            b.statement()
        else:
            update(b, b.pick(*b.scope.variables))


def new_variables(b: Body) -> list[Value]:
    """The outermost statement has some, for those inside to change."""
    types = [b.number_type() for _ in b.some(1, 2) if not (b.scope.depth and b.scope.variables)]
    return [b.variable(b.pick(constant(b, type), load(b, type))) for type in types]


def branches(b: Body) -> None:
    variables, label = new_variables(b), b.new_name("done")
    with b.block(tail=f" {label}:;"):
        b.allow_exits(*b.scope.exits, f"goto {label};")
        if b.chance(0.25):
            with b.block(f"switch ({below(b, integer(b, 1), 6)})"):
                for case in b.random.sample(["default", *(f"case {k}" for k in range(6))], b.pick(2, 3, 4)):
                    with b.block(f"{case}:", tail=b.pick(" break;", " break;", "")):
                        inside(b)
        else:
            tests = [condition(b) for _ in b.some(1, 2)]
            for head in " else ".join(f"if ({test})\n" for test in tests).splitlines() + ["else"] * b.pick(
                0, 1
            ):
                with b.block(head.strip()):
                    inside(b)
    for variable in variables:
        b.result(variable)


def loop(b: Body) -> None:
    variables, k = new_variables(b), Value(b.new_name("k"), counter_type(b), 0, 9)
    end = b.let(below(b, b.pick(integer(b, 1), b.any, b.width, literal(b.pick(2, 3, 4))), 7))
    head, tail = b.pick(
        (f"for ({k.type} {k} = 0; {k} < {end}; {k}++)", ""),
        (f"for ({k.type} {k} = {end}; {k} < 9; {k} += {b.pick(1, 2, 3)})", ""),
        (f"for ({k.type} {k} = 0; {k} < 5 && {condition(b)}; {k}++)", ""),
        (f"{k.type} {k} = 0; do", f" while (++{k} < {end});"),
    )
    with b.block(head, k, tail=tail):
        b.allow_exits(*b.scope.exits, "break;", "continue;")
        inside(b)
        update(b, b.pick(*b.scope.variables))
    for variable in variables:
        b.result(variable)


def tree(b: Body) -> None:
    """Nested choices, whose leaves store something, and may set a part of a small vector."""
    type, lanes, own = b.pick(I32, U32, F32), b.pick(2, 2, 4), b.new_name("v")
    way, cells = b.let(load(b, U8)), b.own_array(type, lanes)
    b.line(f"{type} __attribute__((vector_size({4 * lanes}))) {own};")
    b.line(f"memcpy(&{own}, {cells} + {lanes} * i, sizeof {own});")
    changes = [
        f"{own}[{b.random.randrange(lanes)}] = {b.pick(constant(b, type), way)};" for _ in b.some(1, 2)
    ]

    def grow(bits: list[int]) -> None:
        if len(bits) < 3 and (not bits or b.chance(0.25)):
            b.line(b.pick(*changes) if b.chance(0.45) else "")
            b.result(literal(b.random.randrange(9)))
            return
        test = f"{way} & {bits[0]}" + b.pick("", "", f" {b.pick('||', '&&')} {load(b, I32)} > 0")
        for head in f"if ({test})", "else":
            with b.block(head):
                grow(bits[1:])

    grow(b.random.sample([1, 2, 4, 8], 3))
    b.line(f"memcpy({cells} + {lanes} * i, &{own}, sizeof {own});")


def knot(b: Body) -> None:
    """A state machine of `goto`s, whose loops have several ways in."""
    states, end = [b.new_name("state") for _ in b.some(3, 4)], b.new_name("done")
    value, steps = b.variable(load(b, U32)), b.own_array(U32, 2)
    b.line(f"{steps}[2 * i] = {steps}[2 * i + 1] = 0;")

    def fork() -> str:
        one, other = b.random.sample(states, 2)
        return f"if ({value} & {b.pick(1, 2, 4, 8)}) goto {one};" + b.pick("", f" goto {other};")

    b.line(fork())
    for state in states:
        b.line(f"{state}: if (++{steps}[2 * i + {b.pick('0', f'({value} & 1)')}] > 4) goto {end};")
        for _ in b.some(1, 2):
            b.line(f"{value} = {value} {b.pick('* 3 +', '* 5 ^', '/ 2 +')} {b.pick(1, 3, load(b, U8))};")
            b.line(fork())
    b.line(f"{end}:;")
    b.result(value)


def nest(b: Body) -> None:
    """Two loops whose bounds all elements share, though some leave the outer one early."""
    cell, total = any_of(U32, f"{b.own_array(U32)}[i]"), b.variable(load(b, b.integer_type()))
    outer, inner = (Value(b.new_name("k"), I32, 0, 4) for _ in range(2))

    def head(k: Value) -> str:
        return f"for (i32 {k} = 0; {k} < {b.pick('2', '3', '4', 'width % 3 + 2')}; {k}++)"

    with b.block(head(outer), outer):
        with b.block(head(inner), inner):
            update(b, total)
            if b.chance(0.7):
                update(b, cell)
        b.line(f"if ({b.pick(condition(b), f'i % 3 == {outer}')}) {b.pick('break', 'break', 'continue')};")
        if b.chance(0.5):
            update(b, b.pick(total, cell))
    b.result(total)


def verdict(b: Body) -> Value:
    """A search, in which each way out of the loop gives a constant of its own."""
    type = b.integer_type()
    k, table = Value("k", I32, 0, 7), b.input(type, 0, 64)
    known = any_of(type, "x"), k, any_of(type, "table[k]")
    with b.helper(I32, f"const {type} *table, i32 count, {type} x", known[0], out_of_line=0.1) as helper:
        with b.block("for (i32 k = 0; k < count; k++)", *known):
            for _ in b.some(1, 2):
                b.line(
                    f"if ({b.pick(condition(b), f'x {b.pick(*ORDERS)} table[k]')}) return {b.random.randrange(9)};"
                )
        b.line(f"return {b.random.randrange(9)};")
    return b.let(Value(f"{helper}({table}, {below(b, b.width, 7)} + 1, {load(b, type)})", I32, 0, 8))


def gather_until(b: Body) -> None:
    """A few values go into small arrays, as for a tile or a window. At an edge it skips, pads or stops."""
    size, arrays = b.pick(2, 2, 3, 4), {b.new_name("window"): b.integer_type().promoted for _ in b.some(1, 2)}
    counter = counter_type(b).promoted
    k, first = Value(b.new_name("k"), counter, 0, size - 1), b.let(below(b, b.pick(b.i, integer(b, 0)), 8))
    limit = b.let(cast(counter, below(b, b.pick(b.width, b.any, integer(b, 0)), 8)))
    with b.block(f"for (i32 again = 0; again < {limit}; again++)" if b.chance(0.5) else ""):
        for array, type in arrays.items():
            b.line(f"{type} {array}[{size}] = {{{b.pick(literal(0), constant(b, type))}}};")
        with b.block(f"for ({counter} {k} = 0; {k} < {size}; {k}++)", k):
            at, value = b.let(combine(k, "+", first)), b.variable(constant(b, b.pick(*arrays.values())))
            with b.block(f"if ({b.pick(at, at, condition(b))})" if b.chance(0.7) else ""):
                at = b.let(cast(at.type.signed, combine(at, "-", literal(b.pick(0, 1)))))
                b.line(f"if ({at} >= {limit}) {b.pick('break', 'break', 'continue')};")
                b.line(f"{value} = {lookup(b, value.type, at)};")
            for array, type in arrays.items():
                b.line(f"{array}[{k}] = {b.pick(value, value, constant(b, type), number(b, I32, 0))};")
        for array, type in arrays.items():
            for cell in b.random.sample(range(size), b.pick(1, 2)):
                b.result(any_of(type, f"{array}[{cell}]"))
