"""Atomics of each type in device, shared and private memory, used so that their order does not matter."""

from ..body import Body, Language
from ..expressions import below, condition, constant, integer, load, number, without_nan
from ..plans import MOST_ELEMENTS
from ..scalars import F32, F64, I32, I64, U8, U32, U64, Scalar, Value, any_of, cast, literal
from .control import verdict

BINS = 4
CUDA_OPERATIONS = {
    I32: "add sub min max and or xor exchange cas",
    U32: "add sub min max and or xor exchange cas inc dec",
    I64: "min max",
    U64: "add min max and or xor exchange cas",
    F32: "add exchange",
    F64: "add",
}


def operations(b: Body, type: Scalar) -> list[str]:
    if b.language == Language.CUDA:
        return CUDA_OPERATIONS[type].split()
    return "add sub min max exchange cas".split() + "and or xor inc dec".split() * (type.kind != "f")


def atomic(
    b: Body, name: str, type: Scalar, cell: str, *operands: Value | str, in_block: bool = False
) -> str:
    arguments, in_block = ", ".join([f"&{cell}", *map(str, operands)]), in_block and b.chance(0.5)
    if b.language == Language.CUDA:
        return f"atomic{ {'exchange': 'Exch', 'cas': 'CAS'}.get(name, name.title()) }{'_block' * in_block}({arguments})"
    if type.kind != "f" and name in ("add", "sub", "and", "or", "xor") and b.chance(0.25):
        return f"__atomic_fetch_{name}({arguments}, __ATOMIC_{b.pick('RELAXED', 'ACQ_REL', 'SEQ_CST')})"
    return f"kp_atomic_{name}(acc, {arguments}{', KP_SCOPE_BLOCK' * in_block})"


def shared_array(b: Body, type: Scalar | str, size: int) -> str:
    name = b.new_name("shared")
    is_cuda = b.language == Language.CUDA
    b.before_loop.append(
        f"__shared__ {type} {name}[{size}];" if is_cuda else f"KP_SHARED({type}, {name}, {size});"
    )
    return name


def totals(b: Body) -> None:
    """A histogram, straight in device memory or by way of one for each block."""
    type = b.pick(*CUDA_OPERATIONS)
    name = b.pick(*(name for name in operations(b, type) if name not in ("exchange", "cas", "inc", "dec")))
    array = bins = str(b.own_array(type, 0, BINS))
    value = number(b, type)
    if type.kind == "f":
        # Sums of small whole numbers are exact in any order. Of two zeros, either may be the least.
        b.arrays[array].content = "ZEROS"
        value = (
            cast(type, number(b, U8))
            if name in ("add", "sub")
            else any_of(type, f"({without_nan(b, value)} + 0)")
        )
    if in_block := b.chance(0.5):
        bins = shared_array(b, type, BINS)
        ends = (
            ("INFINITY", "-INFINITY")
            if type.kind == "f"
            else (f"({type}){type.most}ULL", f"~({type}){type.most}ULL")
        )
        start = {"min": ends[0], "max": ends[1], "and": f"~({type})0"}.get(name, "0")
        gather = atomic(b, "add" if name == "sub" else name, type, f"{array}[k]", f"{bins}[k]")
        b.before_loop.append(f"FOR_BLOCK(k, {BINS}) {bins}[k] = {start}; SYNC();")
        b.after_loop.append(f"SYNC(); FOR_BLOCK(k, {BINS}) {gather};")
    cell = f"{bins}[{b.let(below(b, b.pick(integer(b, 0), integer(b, 0), b.any, literal(0)), BINS))}]"
    value = b.let(value)
    with b.block(f"if ({condition(b)})" if b.chance(0.5) else ""):
        if type in (U32, U64) and name in ("min", "max") and b.chance(0.5):
            b.line(f"{type} seen = 0, old;")
            swap = atomic(b, "cas", type, cell, "old", f"{name.upper()}(old, {value})", in_block=in_block)
            b.line(f"do old = seen, seen = {swap}; while (seen != old);")
        elif type == U32 and b.chance(0.3):
            tickets = b.own_array(U32, 0, 2)
            b.line(f"u32 ticket = {atomic(b, b.pick('add', 'sub'), U32, f'{tickets}[0]', '3U')};")
            b.line(f"{atomic(b, 'add', U32, f'{tickets}[1]', 'ticket * ticket')};")
        else:
            b.line(f"{atomic(b, name, type, cell, value, in_block=in_block)};")


def tally(b: Body) -> None:
    """What a search gives goes to one counter."""
    type, name = b.pick(I32, U32, U64), b.pick("add", "add", "add", "xor", "max")
    counter = f"{b.own_array(type, 0, 1)}[0]"
    b.line(f"{atomic(b, name, type, counter, cast(type, verdict(b)))};")


def last_to_finish(b: Body) -> None:
    """Each element publishes a value and counts itself. Whoever counts the last one sees them all."""
    type, count = b.integer_type().unsigned, b.own_array(U32, 0, 1)
    values, total, count.content = b.own_array(type), b.own_array(U64, 0, 1), "ZEROS"
    values.is_shared = True
    b.line(f"{values}[i] = {number(b, type)};")
    is_cuda = b.language == Language.CUDA
    fence = (
        "__threadfence();"
        if is_cuda
        else b.pick("kp_fence(acc, KP_SCOPE_DEVICE);", "__atomic_thread_fence(__ATOMIC_ACQ_REL);", "", "")
    )
    ordered = f"__atomic_fetch_add({count}, 1, __ATOMIC_{b.pick('ACQ_REL', 'SEQ_CST')})"
    b.line(f"{fence} u32 before = {atomic(b, 'add', U32, f'{count}[0]', '1U') if fence else ordered};")
    with b.block("if (before == n - 1)"):
        b.line(f"{fence} for (i32 k = 0; k < n; k++) {total}[0] = 3 * {total}[0] + {values}[k];")


def own_cell(b: Body) -> None:
    """No other thread comes here, so the old values are known too."""
    type, roll = b.pick(*CUDA_OPERATIONS), b.random.randrange(3)
    # A card's atomic add may flush subnormals.
    start, *values = (b.let(cast(type, load(b, U8 if type.kind == "f" else type))) for _ in range(3))
    device, shared = (
        f"{b.own_array(type)}[i]",
        f"{shared_array(b, type, MOST_ELEMENTS)}[THREAD]" if roll else "",
    )
    cell = [device, shared, f"*({b.let(condition(b))} ? &{device} : &{shared})"][roll]
    if b.language != Language.CUDA and b.chance(0.15):
        cell = b.let(start).text
    b.line(f"{cell} = {start};")
    for value in values:
        name = b.pick(*operations(b, type))
        expected = [b.pick(start, start, values[0])] * (name == "cas")
        value = constant(b, type) if type.kind != "f" and b.chance(0.3) else value
        b.result(any_of(type, atomic(b, name, type, cell, *expected, value, in_block=True)))
    b.result(any_of(type, cell))
