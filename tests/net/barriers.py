"""Seeded kernels with barriers, and without races, so that any right way to run one gives the same numbers.

A thread writes only its own shared cell, and reads another's only between two barriers. `u` names uniform values, and
`v` a thread's own."""

import random
from typing import TypeVar

T = TypeVar("T")

PARAMS = "kp_acc acc, unsigned *s, unsigned *a, unsigned t, unsigned n, unsigned u0, unsigned v0"
LOCALS = "unsigned u1 = u0 * 7 + n, u2 = 3, v1 = t * 2654435761U + v0, v2 = t;"

PRELUDE = """#include <kport/kernel.h>
struct __attribute__((packed)) bits { unsigned low : 3; int middle : 11; uint64_t wide : 61; unsigned flag : 1; };
static const unsigned odd[] = {1, 3, 5}, even[] = {20, 40}, *const table[] = {odd + 2, even, &even[1]};
static const struct node { int16_t value; const struct node *next; } ring[3] = {{7, ring + 1}, {-8, ring + 2}, {9, ring}};
"""


class Kernel:
    prefix, warp_sizes, locals = "k", "4", LOCALS

    def __init__(self, name: str, seed: int) -> None:
        self.name, self.random, self.loops = name, random.Random(seed), 0
        self.helpers: list[str] = []
        self.text = ""
        self.may_part = seed % 8 == 0  # with barriers in branches that no analysis could prove uniform

    def source(self) -> str:
        """Writing draws random numbers, so a second time would give another kernel."""
        self.text = self.text or self.write()
        return self.text

    def pick(self, *choices: T) -> T:
        return self.random.choice(choices)

    def value(self, uniform: bool, depth: int = 2) -> str:
        if depth == 0 or self.random.random() < 0.3:
            own = [] if uniform else ["t", "v0", "v1", "v2", "v1", "a[v2 % 4]", "a[1]", "s[t]"]
            return self.pick("u0", "u1", "u2", "n", f"{self.random.randrange(9)}U", *own)
        left, right = self.value(uniform, depth - 1), self.value(uniform, depth - 1)
        return self.pick(
            f"({left} + {right})",
            f"({left} ^ {right})",
            f"({left} * 3 - {right})",
            f"({left} / ({right} | 1))",
            f"({left} < {right} ? {left} : 5)",
        )

    def test(self, uniform: bool) -> str:
        own = (
            []
            if uniform
            else [
                f"x < {self.value(True)} % 9",
                f"(int)x < (int)({self.value(True)} % 9) - 2",
                "x == 0",
                f"x < u2 % 7 && {self.value(False)} & 2",
            ]
        )
        return self.pick(
            f"{self.value(uniform)} & 1", f"{self.value(uniform)} % 3 == 0 || {self.value(True)} & 4", *own
        )

    def ballot(self, test: str) -> str:
        return f"(unsigned)kp_warp_ballot(acc, {test})"

    def total(self, value: str) -> str:
        return f"kp_block_sum(acc, {value})"

    def unshared_value(self) -> str:
        return self.value(False).replace("s[t]", "t")

    def together(self, depth: int) -> str:
        """Something that every thread does, with a barrier in it."""
        own, cell, count = (
            f"v{self.random.randrange(3)}",
            f"s[{self.value(False)} % n]",
            f"u{self.random.randrange(3)}",
        )
        choices = [
            "kp_sync_block(acc);",
            f"kp_sync_block(acc); {own} += {cell}; kp_sync_block(acc);",
            f"kp_sync_block(acc); {count} ^= s[{self.value(True)} % n]; kp_sync_block(acc);",
            f"{count} += (unsigned)kp_sync_block_count(acc, {self.test(False)});",
            f"{count} += {self.total(self.value(False))};",
            f"{own} += kp_warp_shuffle_xor(acc, {self.value(False)}, 1) + {self.ballot(self.test(False))};",
            f"kp_sync_block(acc); kp_atomic_add(acc, &s[{self.unshared_value()} % n], v1, KP_SCOPE_BLOCK); kp_sync_block(acc);",
        ]
        if self.may_part:
            choices.append("if ((t | u1) * (t + 1) * t % 2 == 0) kp_sync_block(acc);")
        if depth and self.random.random() < 0.15:
            body = self.block(True, depth - 1, False, "return v1;")
            self.helpers.append(
                f"static unsigned {self.name}_{len(self.helpers)}({PARAMS}, unsigned x) {{ {self.locals} {body} return v1 + u1 + u2 + v2; }}"
            )
            return f"{own} += {self.name}_{len(self.helpers) - 1}(acc, s, a, t, n, u1, v1, x);"
        return self.pick(*choices)

    def statement(self, uniform: bool, depth: int, in_loop: bool, leave: str) -> str:
        """`uniform` says that every thread is here; `in_loop`, that the nearest loop is as uniform as this place."""
        roll, is_uniform = self.random.random(), uniform and self.random.random() < 0.55
        if depth and roll < 0.2:
            may_break = in_loop and is_uniform == uniform
            parts = [
                self.block(is_uniform, depth - 1, may_break, leave if is_uniform else "")
                for _ in range(self.pick(1, 1, 2))
            ]
            return f"if ({self.test(is_uniform)}) " + " else ".join(parts)
        if depth and roll < 0.38:
            self.loops += 1
            i, bound = f"i{self.loops}", self.pick("3", f"{self.value(is_uniform)} % 4")
            return f"for (unsigned {i} = 0, e{i} = {bound}; {i} < e{i}; {i}++) {{ v2 += {i}; {self.block(is_uniform, depth - 1, True, leave if is_uniform else '')} }}"
        if roll < 0.45 and (in_loop or leave):
            return f"if ({self.test(uniform)}) " + self.pick(
                *["break;", "continue;"] * in_loop, *[leave] * bool(leave)
            )
        if uniform and roll < 0.7:
            return self.together(depth)
        if uniform and roll < 0.78:
            return f"u{self.random.randrange(3)} = {self.value(True)};"
        return f"{self.pick('v0', 'v1', 'v2', 's[t]', 'a[v0 % 4]')} {self.pick('=', '+=', '^=')} {self.value(False)};"

    def block(self, uniform: bool, depth: int, in_loop: bool, leave: str) -> str:
        return (
            "{\n"
            + "\n".join(
                self.statement(uniform, depth, in_loop, leave) for _ in range(self.random.randint(1, 4))
            )
            + "\n}"
        )

    def write(self) -> str:
        body = "".join(self.block(True, 3, False, "goto end;") for _ in range(2))
        return (
            "\n".join(self.helpers)
            + f"""
KP_KERNEL_3D KP_WARP_SIZE({self.warp_sizes}) void {self.name}(kp_acc acc, unsigned u0, unsigned *out) {{
KP_SHARED(unsigned, s, 1024);
kp_vec at = kp_index(acc, KP_BLOCK_THREADS), size = kp_extent(acc, KP_BLOCK_THREADS);
unsigned x = (unsigned)at.x, t = (unsigned)((at.z * size.y + at.y) * size.x + at.x), n = (unsigned)(size.x * size.y * size.z);
unsigned block = (unsigned)kp_index(acc, KP_GRID_BLOCKS).x, v0 = t ^ 5, a[4] = {{t, 1, 2, u0}};
u0 += block;
{self.locals}
s[t] = t * t;
kp_sync_block(acc);
{body}
end: out[block * n + t] = v0 + 3 * v1 + 5 * v2 + 7 * (u0 + 3 * u1 + u2) + s[t] + a[0] + a[1] * 3 + a[2] * 5 + a[3];
}}
"""
        )


class WildKernel(Kernel):
    """Its threads end early, its warps go their own ways, and its data is of every kind.

    It gives the same numbers with warps of 32 and of 64. `w` names what 64 threads have in common."""

    warp_sizes = "32, 64"
    locals = f"""{LOCALS} unsigned w = t / 64, *cells[3] = {{&a[1], &s[t], &a[3]}};
uint8_t b = (uint8_t)v1; int16_t h = (int16_t)v1; struct bits f = {{5, -3, v1, t & 1}};"""

    def __init__(self, name: str, seed: int) -> None:
        super().__init__(name, seed)
        self.ends_early, self.warps_part = bool(seed & 1), bool(seed & 2)
        self.may_end_here = self.ends_early

    def value(self, uniform: bool, depth: int = 2) -> str:
        value = super().value(uniform, depth)
        if self.random.random() < 0.8:
            return value
        own = (
            []
            if uniform
            else ["b", "h", "f.low", "f.middle", "(f.wide >> 9)", "f.flag", f"*cells[{value} % 3]"]
        )
        return "(unsigned)" + self.pick(
            f"(uint8_t){value}",
            f"((int8_t){value} >> 1)",
            f"((int16_t){value} / 3)",
            f"((uint64_t){value} * 0x9e3779b97f4a7c15U >> 29)",
            f"*table[{value} % 3]",
            f"ring[{value} % 3].next->value",
            *own,
        )

    def ballot(self, test: str) -> str:
        return f"(unsigned)(kp_warp_ballot(acc, {test}) >> (kp_warp_lane(acc) & 32))"

    def total(self, value: str) -> str:
        return f"kp_sync_block_or(acc, {value} % 64 == 0)" if self.ends_early else super().total(value)

    def unshared_value(self) -> str:
        return super().unshared_value().replace("*cells[", "*table[")

    def together(self, depth: int) -> str:
        # It may make a helper, which cannot end its thread.
        may_end_here, self.may_end_here = self.may_end_here, False
        text = super().together(depth)
        self.may_end_here = may_end_here
        return text

    def by_warp(self, depth: int, in_loop: bool) -> str:
        """A statement that whole warps reach."""
        roll, common = self.random.random(), f"(w + {self.value(True)})"
        if depth and roll < 0.5:
            is_loop = roll < 0.2
            body = "\n".join(
                self.by_warp(depth - 1, is_loop or in_loop) for _ in range(self.random.randint(1, 3))
            )
            self.loops += 1
            i = f"i{self.loops}"
            if is_loop:
                return f"for (unsigned {i} = {common} % 4; {i} < 3; {i}++) {{ {body} }}"
            return f"if ({common} & 1) {{ {body} }}" + self.pick(
                "", f" else {{ {self.by_warp(0, in_loop)} }}"
            )
        own = f"v{self.random.randrange(3)}"
        return self.pick(
            f"{own} += kp_warp_shuffle_xor(acc, {self.value(False)}, {self.random.randrange(1, 32)});",
            f"{own} ^= {self.ballot(self.test(False))};",
            self.statement(False, depth, False, ""),
            *[f"if ({common} % 3 == 0) {self.pick('break', 'continue')};"] * in_loop,
        )

    def statement(self, uniform: bool, depth: int, in_loop: bool, leave: str) -> str:
        roll = self.random.random()
        if self.may_end_here and roll < 0.08:
            who = self.pick(f"{self.value(False)} % 8 == 3", "t > n - n / 4", "w == 1", "t % 7 == u0 % 7")
            return f"if ({who}) {self.pick('goto end', 'return')};"
        if self.warps_part and uniform and roll > 0.8:
            return self.by_warp(2, False)
        if 0.1 < roll < 0.2:
            place = self.pick("b", "h", "f.low", "f.middle", "f.wide", "*cells[v2 % 3]")
            return f"{place} {self.pick('=', '+=', '^=')} {self.value(False)}; v1 += (unsigned){place};"
        return super().statement(uniform, depth, in_loop, leave)


class ShortKernel(WildKernel):
    """It has one axis, few statements and short sums, as most real kernels do. Compilers take short cuts with those.

    With half of the seeds, its threads talk through global memory."""

    prefix = "flat"
    grid_thread = "(unsigned)kp_index(acc, KP_GRID_THREADS).x"

    def __init__(self, name: str, seed: int) -> None:
        super().__init__(name, seed)
        self.shares = not seed & 4

    def value(self, uniform: bool, depth: int = 1) -> str:
        if not uniform and self.random.random() < 0.15:
            return self.grid_thread
        return Kernel.value(self, uniform, min(depth, 1))

    def read_then_overwrite(self) -> str:
        cell = self.pick("n - 1 - t", "t / 2", "t & ~3U")
        return f"kp_sync_block(acc); v{self.random.randrange(3)} = s[{cell}]; kp_sync_block(acc); s[t] += 9;"

    def write(self) -> str:
        parts = [self.block(True, 2, False, "goto end;"), self.pick("", self.read_then_overwrite())]
        body = "".join(self.random.sample(parts, 2))
        cells = "KP_SHARED(unsigned, s, 1024);" if self.shares else "unsigned *s = out + block * n;"
        return (
            "\n".join(self.helpers)
            + f"""
KP_KERNEL KP_WARP_SIZE({self.warp_sizes}) void {self.name}(kp_acc acc, unsigned u0, unsigned *out) {{
unsigned t = (unsigned)kp_index(acc, KP_BLOCK_THREADS).x, x = t, n = (unsigned)kp_extent(acc, KP_BLOCK_THREADS).x;
unsigned block = (unsigned)kp_index(acc, KP_GRID_BLOCKS).x, v0 = t ^ 5, a[4] = {{t, 1, 2, u0}};
{cells}
s[t] = t * t;
{self.locals}
{body}
end: out[{self.grid_thread}] = v0 + 3 * v1 + 5 * v2 + 7 * (u0 + 3 * u1 + u2) + s[t] + a[0] + a[1] * 3 + a[2] * 5 + a[3];
}}
"""
        )


class JumpingKernel(ShortKernel):
    """Its `goto`s make loops with several ways in. With odd seeds they have barriers, and all threads jump alike."""

    prefix = "flat_jumps"

    def block(self, uniform: bool, depth: int, in_loop: bool, leave: str) -> str:
        alike, labels = self.ends_early, self.random.randint(3, 6)

        def jump() -> str:
            return f"goto at{self.random.randrange(labels)};"

        def branch() -> str:
            value = f"({self.value(alike)} + fuel)"
            return self.pick(
                f"if ({value} & 1) {jump()}",
                f"if ({value} & 2) {jump()} else {jump()}",
                f"switch ({value} % 4) {{ case 0: {jump()} case 2: {jump()} }}",
            )

        def step() -> str:
            own = f"v{self.random.randrange(3)} += {self.value(False)};"
            return self.pick(own, own, f"u{self.random.randrange(3)} += 3;", *[self.together(0)] * alike)

        places = (
            f"at{n}: if (!--fuel) {leave} {step()} {branch()} {step()} {branch()}\n" for n in range(labels)
        )
        return f"{{ unsigned fuel = 12; {branch()}\n{''.join(places)} }}"


class MaskedKernel(ShortKernel):
    """Parts of its warps meet by masks, and lanes hand values over through memory."""

    prefix = "flat_masks"

    def hand_over(self, sync: str, mask: str) -> str:
        other = self.random.randrange(1, 32)
        is_there = f"(t ^ {other}) < n && {mask} >> (kp_warp_lane(acc) ^ {other}) & 1"
        return f"s[t] += v0; {sync}; if ({is_there}) v1 += s[t ^ {other}]; {sync};"

    def by_mask(self, mask: str, depth: int) -> str:
        own = f"v{self.random.randrange(3)}"
        if depth and self.random.random() < 0.6:
            part, yes, no = (f"{name}{depth}" for name in ("part", "yes", "no"))
            inner = f"if ({part}) {{ {self.by_mask(yes, depth - 1)} }} else {{ {self.pick('v2++;', self.by_mask(no, depth - 1))} }}"
            return f"""{{ int {part} = !!({self.test(False)});
uint64_t {yes} = kp_warp_ballot_masked(acc, {mask}, {part}), {no} = kp_warp_ballot_masked(acc, {mask}, !{part});
{inner} {self.pick("", self.by_mask(mask, 0))} }}"""
        return self.pick(
            f"{own} += kp_warp_shuffle_xor_masked(acc, {mask}, {self.value(False)}, {self.random.randrange(1, 32)});",
            f"{own} ^= (unsigned)(kp_warp_ballot_masked(acc, {mask}, {self.test(False)}) >> (kp_warp_lane(acc) & 32));",
            self.hand_over(f"kp_warp_sync_masked(acc, {mask})", mask),
        )

    def statement(self, uniform: bool, depth: int, in_loop: bool, leave: str) -> str:
        if not uniform or self.random.random() < 0.65:
            return super().statement(uniform, depth, in_loop, leave)
        inside = self.pick(
            self.by_mask("living", 2),
            self.by_mask("living", 2),
            self.hand_over("kp_warp_sync(acc)", "living"),
        )
        return f"if ({self.pick('1', 'w != 1')}) {{ uint64_t living = kp_warp_ballot(acc, 1); {inside} }}"


def module(first_seed: int, count: int) -> str:
    seeds = range(first_seed, first_seed + count)
    return PRELUDE + "".join(Kernel(f"{Kernel.prefix}{seed}", seed).source() for seed in seeds)
