"""Loads and stores."""

from collections.abc import Callable

from ..body import Body
from ..expressions import (
    ORDERS,
    below,
    condition,
    constant,
    counter_type,
    either_constant,
    integer,
    load,
    lookup,
    number,
    operand,
    unary,
    update,
)
from ..plans import MOST_WIDTH
from ..scalars import (
    I8,
    I32,
    I64,
    U8,
    U32,
    U64,
    Scalar,
    Value,
    any_of,
    cast,
    combine,
    divide,
    invert,
    literal,
    negate,
)
from .floats import OF_ONE, call


def own_cells(b: Body, type: Scalar, count: int) -> list[Value]:
    """Side by side, or each in an array of its own."""
    if b.chance(0.3):
        array = b.own_array(type, count)
        return [any_of(type, f"{array}[{count} * i + {k}]") for k in range(count)]
    view = f"(volatile {type} *)" * b.chance(0.1)
    return [any_of(type, f"({view}{b.own_array(type)})[i]") for _ in range(count)]


def in_place(b: Body) -> None:
    """Cells are read, overwritten and swapped, some of that under conditions."""
    type = b.number_type()
    cells = own_cells(b, type, b.pick(1, 1, 2))
    kept = b.variable(b.pick(constant(b, type), load(b, type)))

    def steps() -> None:
        cell, roll = b.pick(*cells), b.random.randrange(4)
        if roll == 0:
            other, old = b.pick(kept, *cells), b.let(cell)
            b.line(f"{cell} = {other}, {other} = {old};")
            return
        if roll < 3:
            b.line(f"{kept} = {cell};")
        update(b, cell)

    for _ in b.some(1, 2):
        test = condition(b) if b.chance(0.7) else f"{cells[0]} {b.pick(*ORDERS)} {b.pick(kept, cells[-1])}"
        with b.block(f"if ({test})"):
            steps()
        if b.chance(0.15):
            with b.block("else"):
                steps()
    b.result(kept)


def keep_the_best(b: Body) -> None:
    """A cell takes the least or the greatest, or collects bits."""
    type = b.pick(b.integer_type(), b.integer_type().promoted)
    for cell in own_cells(b, type, b.pick(1, 2)):
        x = load(b, type)
        x = cast(type, b.pick(x, invert(x), negate(x), unary(b, x), either_constant(b, type)))
        b.line(f"{cell} = {cast(type, combine(cell, b.pick('min', 'max', 'min', 'max', *'&|^+'), x))};")


def neighbours(b: Body) -> None:
    """A table at an index, and near it. An index of a narrow type wraps."""
    type, index = b.integer_type(), b.pick(I8, I8, U8, b.integer_type())
    at, total = b.let(cast(index, integer(b, b.pick(0, 0, 1)))), literal(0)
    for weight in b.some(2, 3):
        step = b.pick(literal(weight), literal(-weight), constant(b, index))
        cell = lookup(b, type, cast(index, combine(at, "+", step)))
        total = combine(total, "+", combine(cell, "*", literal(2 * weight + 1)))
    b.result(total)


def index_from(b: Body, j: Value) -> Value:
    """Strided, shifted or repeating, and then around a ring or clamped."""
    step = literal(b.pick(2, 3, 3, 5, 7))
    moved = b.pick(
        j,
        combine(j, "*", step),
        b.pick(combine(j, b.pick(*"+-"), step), divide(j, "/", step), combine(j, "*", step)),
    )
    return below(b, moved, b.pick(4, 16, 32, 64, 64, b.pick(3, 8, 10, MOST_WIDTH)))


def along_a_row(b: Body) -> tuple[Value, str]:
    """The counter and the head of a loop. The bound need not have the counter's type."""
    j = Value(b.new_name("j"), b.pick(I32, U32, U32, counter_type(b)), 0, MOST_WIDTH - 1)
    bound = b.let(b.pick(b.width, b.width, cast(counter_type(b), b.width), literal(b.pick(64, 64, 9))))
    if b.chance(0.1):
        return j, f"for ({j.type} {j} = {bound}; {j}-- > 0;)"
    return j, f"for ({j.type} {j} = 0; {j} {b.pick('<', '<', '<', '!=')} {bound}; {j}++)"


def row_copy(b: Body) -> None:
    """A loop fills the element's own row from a table, or combines the two."""
    type, row = b.number_type(), b.new_name("row")
    b.line(f"{type} *__restrict {row} = {b.own_array(type, MOST_WIDTH)} + i * {MOST_WIDTH};")
    j, head = along_a_row(b)
    with b.block(head, j):
        to, start = (index_from(b, j), j) if b.chance(0.2) else (j, index_from(b, j))
        cell, value = any_of(type, f"{row}[{to}]"), any_of(type, f"{b.input(type, 0, MOST_WIDTH)}[{start}]")
        if type.kind != "f" and b.chance(0.4):
            value = combine(cell, b.pick(*"+^"), value)
        b.line(f"{cell} = {value};")


def row_map(b: Body) -> None:
    """A loop applies a function along a row, with a constant in place of some entries."""
    type, row = b.float_type(), b.new_name("row")
    results = b.own_array(type, MOST_WIDTH)
    results.content = "INEXACT"
    b.line(f"{type} *__restrict {row} = {results} + i * {MOST_WIDTH};")
    j, head = along_a_row(b)
    x, name = f"{b.input(type, 0, MOST_WIDTH)}[{j}]", b.pick(*OF_ONE, *["fabs", "floor", "sqrt"] * 2)
    if b.chance(0.5):
        x = f"{b.pick(f'{j} + 1 < width', f'{b.input(I32, 0, MOST_WIDTH)}[{j}] > 0')} ? {x} : {constant(b, type)}"
    b.line(f"{head} {row}[{j}] = {call(type, name, f'({x})')};")


def row_total(b: Body) -> None:
    """Loops fold a table into numbers, often wider ones, and may leave some entries out."""
    type = b.integer_type()
    table = b.input(type, 0, MOST_WIDTH)
    for _ in range(2):
        total = b.variable(load(b, b.pick(type, type.promoted, I64)))
        j, head = along_a_row(b)
        with b.block(head, j):
            x = any_of(type, f"{table}[{b.pick(j, j, index_from(b, j), below(b, j, b.pick(4, 8, 16)))}]")
            x = b.pick(x, x, x, invert(x), unary(b, x))
            test = f"{b.input(b.integer_type(), 0, MOST_WIDTH)}[{j}] {b.pick('& 1', '> 0')}"
            with b.block(f"if ({test})" if b.chance(0.5) else ""):
                b.line(f"{total} = {combine(total, b.pick(*'++--^', 'min', 'max'), x)};")
        b.result(total)


def private_array(b: Body) -> None:
    type, size, array = b.integer_type(), b.pick(2, 3, 3, 4, 5, 6, 7, 9), b.new_name("own")
    if b.chance(0.5):
        b.line(
            f"{type} {array}[{size}] = {{{', '.join(str(load(b, type)) for _ in b.some(1, min(size, 3)))}}};"
        )
    else:
        b.line(f"{type} {array}[{size}];")
        b.line(f"memcpy({array}, {b.input(type, size)} + {size} * i, sizeof {array});")

    def cell() -> Value:
        return any_of(type, f"{array}[{below(b, b.pick(integer(b, 0), integer(b, 0), b.any), size)}]")

    for _ in b.some(1, 2):
        roll, kept = b.random.randrange(5), b.random.randrange(1, size)
        if roll == 0:
            to, start = b.random.sample([0, size - kept], 2)
            b.line(f"memmove({array} + {to}, {array} + {start}, {kept} * sizeof({type}));")
        elif roll == 1:
            with b.block(f"for (i32 k = 1; k < {size}; k++)"):
                with b.block(f"for (i32 l = k; l > 0 && {array}[l - 1] > {array}[l]; l--)"):
                    b.line(f"{type} moved = {array}[l]; {array}[l] = {array}[l - 1], {array}[l - 1] = moved;")
        else:
            update(b, cell())
    b.result(combine(cell(), "+", any_of(type, f"{array}[{b.random.randrange(size)}]")))


def pointer_array(b: Body) -> None:
    """Pointers to variables and into arrays, which a helper reaches through a pointer to one of them."""
    type, table, single = b.integer_type(), b.new_name("places"), b.new_name("place")
    cells = [b.variable(load(b, type)), *own_cells(b, type, 2)]
    places = [f"({type} *)&{b.pick(*cells)}" for _ in b.some(3, 5)]
    b.line(f"{type} *{single} = {places.pop()}, *{table}[] = {{{', '.join(places)}}};")
    pointer = b.pick(f"{type} **", "void *")
    with b.helper(type, f"{pointer}p, {type} x", any_of(type, "x")) as helper:
        b.line(f"{type} *at; memcpy(&at, p, sizeof at);" if b.chance(0.3) else f"{type} *at = *({type} **)p;")
        update(b, any_of(type, "*at"))
        b.line("return *at;")
    for _ in b.some(1, 2):
        entry = f"&{table}[{below(b, b.pick(integer(b, 0), literal(1)), len(places))}]"
        chosen = b.pick(entry, f"&{single}", f"{condition(b)} ? &{single} : {entry}")
        b.result(any_of(type, f"{helper}({chosen}, {number(b, type, 0)})"))
    b.result(cells[0])


def bytes_moved(b: Body) -> None:
    """Words at any offset in bytes, and copies and fills of any length."""
    size = b.pick(9, 12, 16, 19, 24)
    to, start, type = (
        f"{b.own_array(U8, size)} + {size} * i",
        f"{b.input(U8, size)} + {size} * i",
        b.integer_type(),
    )

    def offset(room: int) -> Value:
        return b.pick(literal(b.random.randint(0, room)), below(b, operand(b, U8), room + 1))

    word, length = b.variable(constant(b, type)), offset(size - 4)
    ways: list[Callable[[], str]] = [
        lambda: f"memcpy({to} + {offset(size - type.bits // 8)}, &{word}, sizeof {word});",
        lambda: f"memcpy({to} + {offset(4)}, {start} + {offset(4)}, {length});",
        lambda: f"memmove({to} + {offset(4)}, {to} + {offset(4)}, {length});",
        lambda: f"memset({to} + {offset(4)}, {number(b, U8, 0)}, {length});",
    ]
    b.line(f"memcpy(&{word}, {start} + {offset(size - type.bits // 8)}, sizeof {word});")
    b.line(b.pick(*ways)())
    b.result(word)


def carried(b: Body) -> None:
    """A sum, the best so far or the last, which one element hands to the next."""
    type = b.number_type()
    total, place = any_of(type, b.new_name("total")), any_of(I32, b.new_name("place"))
    array = b.own_array(type, 0, 1)
    b.before_loop.append(f"{type} {total} = {array}[0]; i32 {place} = -1;")
    b.after_loop.append(f"{array}[0] = {total}, {b.own_array(I32, 0, 1)}[0] = {place};")
    x = b.let(number(b, type))
    if b.chance(0.3):
        b.line(f"if ({x} {b.pick(*ORDERS[:4])} {total}) {total} = {x}, {place} = (i32)i;")
        return
    with b.block(f"if ({condition(b)})" if b.chance(0.4) else ""):
        update(b, total)
    if b.chance(0.3):
        b.result(total)


def scatter(b: Body) -> None:
    """Writes that may meet other elements' reads and writes, also through an input that overlaps them."""
    type = b.integer_type()
    array, source = b.own_array(type), b.input(type)
    array.overlaps = source

    def cell() -> Value:
        far = cast(b.pick(U32, U64), operand(b, U8))
        return any_of(
            type,
            f"{array}[{b.pick('i', 'i', 'i', 'n - 1 - i', 'i / 2', '0', 'i ? i - 1 : 0', f'{far} % n')}]",
        )

    b.let(any_of(type, f"{source}[i]"))
    if b.chance(0.4):
        b.let(cell())
    update(b, cell())
