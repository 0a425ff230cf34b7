"""Kernels over a large box of cells: stencils with their edges, fields of structs, rows of a matrix, and atomics.

They are for what a CPU does with whole launches: joined blocks, lanes along y or z, segments, stride loops turned
inside out, atomics that wait, and slots that a block takes at once. gcc runs each in the division that kport has, so a thread's own sum is the same."""

import pathlib
import random
from collections.abc import Callable
from typing import TypeVar

from .bodies import Statement
from .body import Language
from .plans import NUMBERS, Array, Division, plan

PRELUDE = pathlib.Path(__file__).with_name("grid_prelude.h").read_text()
Choice = TypeVar("Choice")
TYPES = "u8", "u8", "u16", "u32", "u32", "f32", "f32", "u64", "f64"
LONGEST_ROW = 26
# compare.c has these as the largest block.
WRITTEN_SIZES = {"x": 16, "y": 8, "z": 4}


class Kernel:
    def __init__(self, seed: int, language: Language) -> None:
        self.name, self.is_cuda = f"grid{seed}", language == Language.CUDA
        self.random = random.Random(seed)
        self.arrays: list[Array] = []
        self.inputs: dict[str, Array] = {}
        self.index = self.pick("i32", "i32", "i32", "i64")
        self.axes = self.pick("xyz", "xyz", "xyz", "yxz", "zyx", "yzx")
        self.division, self.head = self.choose_head()
        self.own_cell = "at" if " at = " in self.head and self.chance(0.7) else self.cell()
        self.statements = [
            self.write(family) for family in self.random.choices(FAMILIES, k=self.pick(1, 1, 2, 3))
        ]
        self.is_restricted = self.chance(0.3) and not any(array.overlaps for array in self.arrays)

    def pick(self, *choices: Choice) -> Choice:
        return self.random.choice(choices)

    def chance(self, odds: float) -> bool:
        return self.random.random() < odds

    def array(
        self,
        role: str,
        kind: str,
        each: int = 1,
        more: int = 0,
        *,
        is_zero: bool = False,
        overlaps: Array | None = None,
    ) -> Array:
        content = "ZEROS" if is_zero else "FLOATS" if kind in ("f32", "f64") else "INTEGERS"
        self.arrays.append(Array(f"{role}_{len(self.arrays)}", kind, each, more, overlaps, content))
        return self.arrays[-1]

    def input(self, kind: str) -> Array:
        """All statements share one of each type."""
        if kind not in self.inputs:
            self.inputs[kind] = self.array("in", kind)
        return self.inputs[kind]

    def place(self, axis: str) -> str:
        thread, block, size = (f"{name}_ALONG({axis})" for name in ("IN_BLOCK", "BLOCK", "SIZE"))
        return self.pick(
            *[f"PLACE_ALONG({axis})"] * 4,
            f"{thread} + {size} * (u64){block}",
            f"(i32){block} * (i32){size} + (i32){thread}",
        )

    def choose_head(self) -> tuple[Division, str]:
        """It opens a block in which `x`, `y` and `z` name a cell."""
        kind, flat = self.index, self.pick("i32", "i32", "u32", "i64", "u64")
        a, b, c = list(self.axes)
        parts = f"const {kind} {a} = at % n{a}, {b} = at / n{a} % n{b}, {c} = at / n{a} / n{b};"
        roll = self.random.randrange(7 if self.is_cuda else 13)
        inside = self.pick("if (x < nx && y < ny && z < nz) {", "if (!(z >= nz || y >= ny || x >= nx)) {")
        if roll < 2:
            return (
                Division.COVERED_BOX,
                f"const {kind} {', '.join(f'{v} = {self.place(v)}' for v in 'xyz')};\n    {inside}",
            )
        if roll == 2:
            places = (
                f"{v} = BLOCK_ALONG({v}) * {size} + IN_BLOCK_ALONG({v})" for v, size in WRITTEN_SIZES.items()
            )
            return Division.WRITTEN_BLOCKS, f"const {kind} {', '.join(places)};\n    {inside}"
        if roll == 3:
            return (
                Division.COVERED_LINE,
                f"const {flat} at = {self.place('x')};\n    if (at < cells) {{ {parts}",
            )
        if roll in (4, 5):
            bound = self.pick("at < cells", "at < n", "at <= cells - 1")
            return (
                Division.STRIDING,
                f"for ({flat} at = {self.place('x')}; {bound}; at += ALL_THREADS) {{ {parts}",
            )
        if roll == 6:
            row = f"const {kind} y = BLOCK_ALONG(x) % ny, z = BLOCK_ALONG(x) / ny;"
            return (
                Division.BLOCK_A_ROW,
                f"{row}\n    for ({kind} x = IN_BLOCK_ALONG(x); x < nx; x += SIZE_ALONG(x)) {{",
            )
        if roll < 10:
            return Division.OVER_LINE, f"FOR_ELEMENTS(element, n) {{ const {flat} at = element; {parts}"
        return Division.OVER_BOX, f"FOR_BOX(p, nx, ny, nz) {{ const {kind} x = p.x, y = p.y, z = p.z;"

    def cell(self, **moved: str) -> str:
        a, b, c = (moved.get(axis, axis) for axis in self.axes)
        return f"(({c}) * n{self.axes[1]} + ({b})) * n{self.axes[0]} + ({a})"

    def write(self, family: "Family") -> Statement:
        statement = Statement([], [], [f"// grids.{family.__name__}", "{"], [])
        family(self, statement)
        statement.lines.append("}")
        return statement

    def condition(self) -> str:
        axis = self.pick(*"xxyz")
        return self.pick(
            *["1"] * 4,
            f"{self.input('u8')}[i] & {self.pick(1, 3, 255)}",
            f"{axis} > 0 && {axis} < n{axis} - 1",
            f"{axis} == {self.pick(0, 17, f'n{axis} - 1')}",
            f"{axis} != n{axis} / 2",
            f"n{axis} - {axis} >= 3",
            "(i32)((u32)i + 0x7fffff00U) < 0",
            "(u32)i - 700U < 0xfffffff0U",
            f"i / {self.pick('nx', 128, 1000)} & 1",
        )

    def source(self) -> str:
        parameters = [*["kp_acc acc"] * (not self.is_cuda), NUMBERS]
        parameters += [f"{a.type} *{'__restrict ' * self.is_restricted}{a}" for a in self.arrays]
        is_line = self.division not in (Division.COVERED_BOX, Division.WRITTEN_BLOCKS, Division.OVER_BOX)
        mark = "__global__" if self.is_cuda else "KP_KERNEL" if is_line else "KP_KERNEL_3D"
        lines = [
            f"{mark} void {self.name}({', '.join(parameters)}) {{",
            "    const i32 cells = n, nx = width, ny = any, nz = cells / nx / ny;",
            *("    " + line for statement in self.statements for line in statement.before_loop),
            f"    {self.head}",
            f"        const {self.index} i = {self.own_cell};",
            *("        " + line for statement in self.statements for line in statement.lines),
            "    }",
            *("    " + line for statement in self.statements for line in statement.after_loop),
            "}",
            plan(self.name, self.division, self.arrays, not self.is_cuda),
        ]
        return "\n".join(lines)


Family = Callable[[Kernel, Statement], None]


def beside(k: Kernel, v: str) -> str:
    """A neighbour along that axis, with one of the usual rules for the edge."""
    by, last = k.pick(1, 1, 2, 5), f"(n{v} - 1)"
    return k.pick(
        f"MAX(({k.index})({v} - {by}), ({k.index})0)",
        f"MIN(({k.index})({v} + {by}), ({k.index}){last})",
        f"{v} >= {by} ? {v} - {by} : 0",
        f"{v} + {by} < n{v} ? {v} + {by} : {v}",
        f"{v} == 0 ? {last} : {v} - 1",
        f"{v} == {last} ? 0 : {v} + 1",
        f"({v} + {by}) % n{v}",
        f"({v} + {last}) % n{v}",
        f"({v} < 1 ? 1 - {v} : {v} - 1) % n{v}",
        f"{v} - ({v} != 0)",
        f"{last} - {v}",
        f"MIN(({k.index})({last} - {v} + {by}), ({k.index}){last})",
        f"(({v} - 40) % n{v} + n{v}) % n{v}",
    )


def stencil(k: Kernel, s: Statement) -> None:
    kind = k.pick(*TYPES, "f16")
    source, out = k.array("in", kind), k.array("out", kind)
    s.lines.append(f"{kind} v = {finite(source, 'i')};")
    for _ in range(k.pick(1, 2, 4)):
        moved = {
            axis: beside(k, axis) for axis in k.pick(k.axes[0], k.axes[0], k.axes[:2], k.axes[1:], k.axes)
        }
        other = finite(source, k.cell(**moved))
        s.lines.append(
            f"if ({k.condition()}) v = {k.pick(f'v + {other}', f'v > {other} ? v : {other}', f'{other} - v')};"
        )
    s.lines.append(f"if ({k.condition()}) {out}[i] = v;")


def finite(array: Array, index: str) -> str:
    """compare.c forgives no NaN among half floats."""
    value = f"{array}[{index}]"
    return f"({value} > -9000 && {value} < 9000 ? {value} : (f16)1)" if array.type == "f16" else value


def anywhere(k: Kernel) -> str:
    return k.pick(
        f"{k.input('u16')}[i] % cells",
        f"MIN((i64)i + ({k.input('u8')}[i] & 1), n - 1)",
        f"MIN((i64)(i ^ {k.pick(1, 4, 64)}), n - 1)",
        f"{k.input('u8')}[i] & 1 ? i : 0",
        f"i / {k.pick('nx', 'ny', 3, 256)}",
        f"i % {k.pick('nx', 'ny', '(nx + ny)', 7, 256)}",
        f"i & {k.pick(15, 511, -64)}",
        f"i >> {k.pick(1, 7)}",
    )


def fields(k: Kernel, s: Statement) -> None:
    kind, step = k.pick(*TYPES), k.pick(2, 3, 3, 4, 4, 5, 8, 8, 16)
    out, own = k.array("out", kind, step), k.pick("i", "i", "i", "cells - 1 - i")
    way = k.random.randrange(5)
    source = out if way == 0 else k.array("in", kind, step, overlaps=out if way == 1 else None)
    s.lines += [
        f"const {k.index} to = {own}, from = {'to' if way < 3 else anywhere(k)};",
        f"if ({k.condition()}) {{",
    ]
    if way > 1 and step < 16 and k.chance(0.2):
        s.lines.append(f"(({kind}x{step} *){out})[to] = (({kind}x{step} *){source})[from];")
    else:
        early = [f"v{n}" for n in range(k.pick(0, 2, step, step))]
        s.lines += [f"const {kind} {name} = {source}[{step} * from + {n}];" for n, name in enumerate(early)]
        for field in k.random.sample(range(step), k.pick(step, step, step - 1, 1)):
            one, other = (
                k.pick(*early, f"{source}[{step} * from + {k.random.randrange(step)}]") for _ in "ab"
            )
            s.lines.append(f"{out}[{step} * to + {field}] = {one} {k.pick('+', '-')} {other};")
    s.lines.append("}")


def look_up(k: Kernel, s: Statement) -> None:
    kind = k.pick(*TYPES)
    s.lines.append(f"const {k.pick('i32', 'u32', 'i64')} from = {anywhere(k)};")
    s.lines.append(f"if ({k.condition()}) {k.array('out', kind)}[i] = {k.input(kind)}[from] + ({kind})from;")


def turned(k: Kernel, s: Statement) -> None:
    kind, (a, b, c) = k.pick(*TYPES), k.random.sample("xyz", 3)
    s.lines.append(f"{k.array('out', kind)}[({c} * n{b} + {b}) * n{a} + {a}] = {k.input(kind)}[i];")


def own_row(k: Kernel, s: Statement) -> None:
    kind = k.pick("f32", "f32", "f64")
    rows, sums = k.array("in", kind, LONGEST_ROW), k.array("out", kind)
    s.lines += [
        f"const i32 length = 1 + (nx + ny) % {LONGEST_ROW};",
        f"if ({k.condition()}) {{",
        f"{kind} sum = 0;",
    ]
    term = k.pick("", f" * {rows}[j]", f" * {rows}[i * length + j]")
    s.lines += [f"for (i32 j = 0; j < length; j++) sum += {rows}[i * length + j]{term};", f"{sums}[i] = sum;"]
    if not term and k.chance(0.6):
        s.lines.append(f"for (i32 j = 0; j < length; j++) {rows}[i * length + j] -= sum;")
    s.lines.append("}")


def totals(k: Kernel, s: Statement) -> None:
    kind = k.pick("i32", "u32", "u64", "f32", "f64")
    operations = (
        ["add"] * 4
        + ["sub"] * (kind[1:] == "32" and kind != "f32")
        + ["min", "max", "and", "or", "xor"] * (kind[0] != "f")
    )
    operation = k.pick(*operations)
    # Floats hold small whole numbers, which any order adds alike.
    places = k.array("out", kind, 1, 2, is_zero=kind[0] == "f")
    for _ in range(k.pick(1, 1, 2)):
        place = k.pick("0", "0", "1", "y", "i", "i + 1", anywhere(k), anywhere(k))
        value = f"({kind}){k.input('u8' if kind[0] == 'f' else kind)}[i]"
        s.lines.append(
            f"if ({k.condition()}) ATOMIC({operation}, {operation.title()}, &{places}[{place}], {value});"
        )


def mixed_totals(k: Kernel, s: Statement) -> None:
    """Two operations on places that share their cache lines."""
    kind = k.pick("i32", "u32", "i64", "u64")
    places = k.array("out", kind, 2, 2)
    interleaves = k.chance(0.5)
    for side, operation in enumerate(k.random.sample(["min", "max", "and", "or", "xor"], 2)):
        place = k.pick("0", "i", "i", anywhere(k))
        place = f"2 * ({place}) + {side}" if interleaves else f"({place}) + {side} * n"
        s.lines.append(
            f"if ({k.condition()}) ATOMIC({operation}, {operation.title()}, &{places}[{place}], {k.input(kind)}[i]);"
        )


def own_cell(k: Kernel, s: Statement) -> None:
    """A thread must see its own update, by whichever pointer or type."""
    counts = k.array("out", "u32", 2, is_zero=True)
    other, seen = k.array("out", "u32", 2, is_zero=True, overlaps=counts), k.array("out", "u32")
    kind = k.pick("u32", "f32")
    first, own = k.pick("add", "add", *["max", "or", "xor"] * (kind == "u32")), k.pick("2 * i", "i")
    s.lines.append(
        f"ATOMIC({first}, {first.title()}, ({kind} *)&{counts}[{own}], ({kind}){k.input('u8')}[i]);"
    )
    later = k.pick(
        f"{other}[{own}]",
        f"{other}[{'n + i' if own == 'i' else '2 * i + 1'}]",
        f"ATOMIC(add, Add, &{other}[{own}], 3U)",
        f"ATOMIC(min, Min, &{other}[{own}], 77U)",
        f"({other}[{own}] ^= 5)",
    )
    s.lines.append(f"if ({k.condition()}) {k.pick(f'{seen}[i] = {later}', later)};")


def slots(k: Kernel, s: Statement) -> None:
    """Whatever their order, each is given out once."""
    kind = k.pick("i32", "u32", "u64")
    count, marks = k.array("out", kind, 0, 1, is_zero=True), k.array("out", "u32", 3, 3)
    wanted = k.pick("1", "1", f"1 + ({k.input('u8')}[i] & 1)", f"{k.input('u8')}[i] % 3")
    taking = k.pick(
        *["ATOMIC(add, Add, {}, wanted)"] * 3, *["-ATOMIC(sub, Sub, {}, wanted)"] * (kind != "u64")
    )
    # What a thread had before the atomic must come through it, on either way.
    kept = k.array("out", "u32")
    s.lines += [
        f"u32 had = {k.pick('7', k.input('u16').name + '[i]', kept.name + '[i] += 3')};",
        f"if ({k.condition()}) {{",
        k.pick("", f"if ({k.condition()}) had *= 5;", f"{kept}[i] = had ^ 1;"),
        f"const {kind} wanted = {wanted}, slot = {taking.format(count)};",
        *k.pick(
            [f"if (wanted) {marks}[slot] = slot;", f"if (wanted > 1) {marks}[slot + 1] = slot + 1;"],
            [f"for ({kind} j = 0; j < wanted; j++) {marks}[slot + j] = slot + j, had += 9;"],
        ),
        k.pick("}", "} else had -= 2;"),
        k.pick("", f"{kept}[i] += had;"),
    ]


def running(k: Kernel, s: Statement) -> None:
    """What a thread carries shows which cells it had, and in which order."""
    name, total = f"own{len(k.arrays)}", k.array("out", "u32", 0, 1)
    value = f"{k.input('u16')}[i]"
    kind, step = k.pick(
        *[("f32", f"+= {value} * 0.37F")] * 2, ("u32", f"= {name} * 31 + {value}"), ("u32", f"+= {value}")
    )
    s.before_loop.append(f"{kind} {name} = 0;")
    s.lines.append(f"if ({k.condition()}) {name} {step};")
    s.after_loop.append(
        f"{{ u32 bits; memcpy(&bits, &{name}, 4); ATOMIC(add, Add, {total}, bits * bits + bits); }}"
    )


FAMILIES: list[Family] = [
    *[stencil] * 4,
    *[fields] * 4,
    *[totals] * 3,
    look_up,
    turned,
    own_row,
    mixed_totals,
    own_cell,
    slots,
    slots,
    running,
    running,
]
