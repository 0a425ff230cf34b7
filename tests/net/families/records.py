"""Structs, unions and bit-fields."""

from dataclasses import dataclass

from ..body import Body
from ..expressions import ORDERS, below, condition, integer, load, number, operand, update
from ..scalars import I32, INTEGERS, U8, U32, Scalar, Value, any_of, cast, combine, literal
from .atomics import shared_array


@dataclass
class Record:
    name: str
    paths: list[tuple[str, Scalar]]  # to each number in it

    def __str__(self) -> str:
        return self.name

    def members(self, of: str) -> list[Value]:
        return [any_of(type, f"{of}.{path}") for path, type in self.paths]


def declare(b: Body, keyword: str, fields: list[str], paths: list[tuple[str, Scalar]]) -> Record:
    name = b.global_name("record")
    b.records.append(f"typedef {keyword} {name} {{ {' '.join(fields)} }} {name};")
    return Record(name, paths)


def new_tuple(b: Body) -> Record:
    """Like a pixel or a point."""
    type, names = b.pick(b.integer_type(), U8, *INTEGERS[:4]), "xyzwv"[: b.pick(2, 3, 3, 3, 4, 5)]
    return declare(b, "struct", [f"{type} {', '.join(names)};"], [(name, type) for name in names])


def new_struct(b: Body, may_nest: bool = True, packed: float = 0.2) -> Record:
    """Mostly like a header."""
    if b.chance(0.2):
        return new_tuple(b)
    fields: list[str] = []
    paths: list[tuple[str, Scalar]] = []
    has_bits = b.chance(0.3)
    for name in "abcde"[: b.pick(2, 3, 4, 5)]:
        type, roll = b.pick(*INTEGERS), b.random.randrange(8)
        if has_bits and roll < 6:
            fields.append(f"{type} {name} : {b.random.randint(1, type.bits)};")
            paths.append((name, type))
        elif roll == 6:
            size = b.pick(2, 3)
            fields.append(f"{type} {name}[{size}];")
            paths += [(f"{name}[{k}]", type) for k in range(size)]
        elif roll == 7 and may_nest:
            inner = new_struct(b, False)
            fields.append(f"{inner} {name};")
            paths += [(f"{name}.{path}", type) for path, type in inner.paths]
        else:
            fields.append(f"{type} {name};")
            paths.append((name, type))
    return declare(b, "struct __attribute__((packed))" if b.chance(packed) else "struct", fields, paths)


def read(member: Value) -> Value:
    """Compilers promote a bit-field in different ways, unless it is cast."""
    return any_of(member.type, f"(({member.type}){member})")


def assign(b: Body, member: Value) -> None:
    b.line(
        f"{member} = {combine(read(member), b.pick(*'+-^|'), integer(b, 1)) if b.chance(0.7) else integer(b, 1)};"
    )


def digest(values: list[Value]) -> Value:
    total = cast(U32, values[0])
    for value in values[1:]:
        total = combine(combine(total, "*", literal(31)), "+", value)
    return total


def handed_on(b: Body, record: Record, value: str) -> str:
    """A copy, which went through a helper, or was chosen among two."""
    copy = b.new_name("r")
    if b.chance(0.25):
        b.line(f"{record} {copy} = {condition(b)} ? {value} : {b.input(record.name)}[n - 1 - i];")
        return copy
    with b.helper(record.name, f"{record} r") as helper:
        b.line("return r;")
    b.line(f"{record} {copy} = {helper}({value});")
    return copy


def pixels(b: Body) -> None:
    """Helpers compare the members of a small struct, which is passed in a register."""
    record = new_tuple(b)
    for column in range(3):
        x, y = b.random.sample(record.members("r"), 2)
        with b.helper(I32, f"{record} r") as helper:
            b.line(f"return {x} {b.pick('==', '!=', b.pick(*ORDERS))} {y};")
        b.result(any_of(I32, f"{helper}({b.input(record.name, 3)}[{column} * n + i])"))


def by_value(b: Body) -> None:
    """Helpers work on a struct, and give back a changed one."""
    record, own = new_struct(b), b.new_name("r")
    members = [*map(read, record.members("r"))]
    with b.helper(I32, f"{record} r", *members) as first:
        b.line(f"return {integer(b)};")
    with b.helper(record.name, f"{record} r, i32 by", *members, any_of(I32, "by")) as second:
        assign(b, b.pick(*record.members("r")))
        b.line("return r;")
    b.line(f"{record} {own} = {second}({b.input(record.name)}[i], {number(b, I32, 0)});")
    b.result(digest([any_of(I32, f"{first}({own})"), *map(read, record.members(own))]))


def in_memory(b: Body) -> None:
    """Members change in place. No whole struct is stored, since that leaves its padding open."""
    record = new_struct(b, packed=0.6)
    array = b.own_array(record.name)
    own = f"((volatile {record} *){array})[i]" if b.chance(0.5) else f"{array}[i]"
    if is_private := b.chance(0.2):
        pair = b.new_name("pair")
        b.line(f"{record} {pair}[2] = {{{array}[i], {b.input(record.name)}[i]}};")
        own = f"{pair}[{b.let(below(b, integer(b, 0), 2))}]"
    b.know(*map(read, record.members(own)))
    for _ in b.some(1, 3):
        with b.block(f"if ({condition(b)})" if b.chance(0.4) else ""):
            assign(b, b.pick(*record.members(own)))
    if is_private:
        b.result(digest([*map(read, record.members(f"{pair}[{below(b, integer(b, 0), 2)}]"))]))


def punning(b: Body) -> None:
    """A union is set as one member, perhaps copied, and read as another."""
    record = b.pick(new_tuple(b), new_struct(b, False))
    word = b.pick(U8, b.integer_type(), *[record.paths[0][1].unsigned] * 2)
    words = f"(sizeof({record}) + sizeof({word}) - 1) / sizeof({word})"
    views = [f"{record} parts;", f"{word} words[{words}];"]
    union, own = declare(b, "union", b.random.sample(views, 2), []), b.new_name("both")
    b.line(f"{union} {own};")
    b.line(f"memcpy(&{own}, {b.input(union.name)} + i, sizeof {own});")

    def any_word() -> Value:
        return any_of(word, f"{own}.words[{cast(U32, operand(b, U8))} % ({words})]")

    if b.chance(0.5):
        b.line(f"memmove({own}.words, {own}.words + 1, sizeof {own}.words - sizeof({word}));")
    if b.chance(0.3):
        update(b, any_word())
    if b.chance(0.6):
        own = handed_on(b, union, own)
    b.result(combine(any_word(), "+", read(b.pick(*record.members(f"{own}.parts")))))


def alignments(b: Body) -> None:
    """A type that asks for an alignment gets it, in shared and in private memory."""
    alignment = 1 << b.pick(4, 5, 6, 7, 8, 10, 12)
    record = declare(b, f"struct __attribute__((aligned({alignment})))", [f"{b.integer_type()} x;"], [])
    shared_array(b, U8, b.pick(1, 3, 20))
    places, own = [shared_array(b, record.name, b.pick(1, 2)) for _ in range(2)], b.new_name("r")
    if alignment <= 64:
        b.line(f"{record} {own};")
        places.append(f"&{own}")
    for place in places:
        b.line(f"const void *volatile {(address := b.new_name('address'))} = {place};")
        b.result(any_of(U32, f"(u32)((uintptr_t){address} % {alignment})"))


def with_pointers(b: Body) -> None:
    """A span or a cursor, which points to the thread's own variable or into an array."""
    type, own = b.integer_type(), b.new_name("span")
    fields = {"at": f"{type} *at;", "size": f"{b.pick(*INTEGERS)} size;", "bias": f"{type} bias;"}
    order = b.random.sample([*fields], 3)
    record, local = declare(b, "struct", [fields[name] for name in order], []), b.new_name("own")
    b.line(f"{type} {local}[3] = {{{load(b, type)}, {load(b, type)}, 1}};")
    row = f"{b.own_array(type, 3)} + 3 * i"
    starts = {
        "at": b.pick(local, row, f"{condition(b)} ? {local} : {row}"),
        "size": "3",
        "bias": str(load(b, type)),
    }
    b.line(f"{record} {own} = {{{', '.join(starts[name] for name in order)}}};")
    parameter, dot, argument = b.pick(("s", ".", own), ("*s", "->", f"&{own}"))
    with b.helper(
        type, f"{record} {parameter}, u32 k", any_of(type, f"s{dot}bias"), any_of(U32, "k")
    ) as helper:
        update(b, any_of(type, f"s{dot}at[k % s{dot}size]"))
        if b.chance(0.5):
            b.line(f"s{dot}at++, s{dot}size--;")
        b.line(f"return *s{dot}at;")
    for _ in b.some(1, 2):
        b.result(any_of(type, f"{helper}({argument}, {number(b, U32, 0)})"))
    b.result(digest([any_of(type, text) for text in (f"{own}.bias", f"*{own}.at", f"{local}[1]")]))
