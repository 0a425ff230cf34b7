"""Helpers, in line and out of line, and lambdas."""

from ..body import Body, Language
from ..expressions import below, condition, integer, load, number, update
from ..scalars import I32, U8, Value, any_of, literal
from .control import inside


def helper(b: Body) -> None:
    """It gives a second result through a pointer, which may be null."""
    type, second = b.number_type(), b.integer_type()
    parameters = [any_of(b.number_type(), name) for name in "xyz"[: b.pick(1, 2, 3)]]
    test = b.pick("", "p")
    with b.helper(type, "".join(f"{x.type} {x}, " for x in parameters) + f"{second} *p", *parameters) as name:
        if b.chance(0.3):
            b.line(f"if ({condition(b)}) return {number(b, type)};")
        k = Value("k", second, 0, 5)
        with (
            b.block(f"for ({second} k = 0, end = {below(b, integer(b, 0), 6)}; k < end; k++)", k)
            if b.chance(0.4)
            else b.block()
        ):
            with b.block(f"if ({test})" if test else ""):
                update(b, any_of(second, "*p"))
        b.line(f"return {number(b, type, 2)};")
    own, total = b.variable(load(b, second)), b.variable(load(b, type))
    places = [f"&{own}", f"&{own}", f"&{b.own_array(second)}[i]", *[f"({second} *)0"] * (test == "p")]
    with b.block(
        f"for (i32 again = 0; again < {b.let(below(b, b.width, 4))}; again++)" if b.chance(0.5) else ""
    ):
        place = (
            b.pick(*places) if b.chance(0.6) else f"{condition(b)} ? {b.pick(*places)} : {b.pick(*places)}"
        )
        b.line(f"{total} = {name}({''.join(f'{number(b, x.type, 0)}, ' for x in parameters)}{place});")
    b.result(total)
    b.result(own)


def optional_output(b: Body) -> None:
    """A helper's loop counts into an array if it was given one that it can use, and else elsewhere."""
    type, own = b.integer_type().promoted, b.new_name("bins")
    test, x = b.pick("bins", "bins", "(uintptr_t)bins % 4 == 0"), any_of(type, "x")
    with b.helper("void", f"{type} *bins, {type} *rest, {type} x, i32 count", x, out_of_line=0.7) as name:
        with b.block("for (i32 k = 0; k < count; k++)", Value("k", I32, 0, 5)):
            with b.block(b.pick("", "if (x >> k & 1)", "if (*rest & 1)")):
                with b.block(f"if ({test})"):
                    update(b, any_of(type, "bins[k % 4]"))
                with b.block("else"):
                    update(b, any_of(type, "*rest"))
    b.line(f"{type} {own}[4] = {{0}};")
    given = f"{condition(b)} ? {own} : 0" if test == "bins" else own
    b.line(f"{name}({given}, {b.own_array(type)} + i, {load(b, type)}, {below(b, load(b, U8), 6)});")
    b.result(any_of(type, f"{own}[{below(b, load(b, U8), 4)}]"))


def scratch_table(b: Body) -> None:
    """Helpers take some values and leave at once, or else spread them over a table of many pages.

    A card has room for only two such tables."""
    for _ in range(2):
        type, count, stride = b.integer_type().promoted, b.random.randint(5, 10), b.pick(1, 7, 100)
        size, kind = b.pick(9000, 33000, 34000, 36000) // (type.bits // 8), b.pick("", "volatile ")
        with b.helper(type, f"{kind}{type} *row", out_of_line=0.9) as name:
            values = [b.let(any_of(type, f"row[{k}]")) for k in range(count)]
            b.line(f"row[{below(b, values[0], count)}] = 0;" * (not kind))
            b.line(f"if ({condition(b, 0)}) return {b.pick(literal(0), *values)};")
            b.line(f"{b.pick('', 'volatile ')}{type} table[{size}];")
            for k, value in enumerate(values):
                b.line(f"table[{k * stride}] = {value};")
            b.line(f"return table[{below(b, b.pick(*values), count)} * {stride}];")
        b.result(any_of(type, f"{name}({b.own_array(type, count)} + {count} * i)"))


def closure(b: Body) -> None:
    """A lambda captures by value or by reference, and is called here or by a template."""
    if b.language == Language.C:
        return helper(b)
    type, name = b.number_type(), b.new_name("step")
    captured, x = [b.variable(load(b, b.number_type())) for _ in b.some(1, 2)], any_of(type, b.new_name("x"))
    capture = b.pick("[&]", "[=]", f"[=, &{captured[0]}]")
    with b.block(f"auto {name} = {capture}({b.pick(str(type), 'auto')} {x}) mutable -> {type}", x, tail=";"):
        b.allow_exits(f"return {x};")
        inside(b)
        update(b, captured[0])
        b.line(f"return {number(b, type)};")
    for _ in b.some(1, 2):
        argument = b.let(number(b, type, 0))
        b.result(
            any_of(
                type,
                b.pick(
                    f"{name}({argument})", f"twice({name}, {argument})", f"out_of_line({name}, {argument})"
                ),
            )
        )
    for variable in captured:
        b.result(variable)
