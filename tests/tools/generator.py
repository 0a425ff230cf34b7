"""Seeded kernels with barriers, and without races, so that any right way to run one gives the same numbers.

A thread writes only its own shared cell, and reads another's only between two barriers. `u` names uniform values, and
`v` a thread's own."""

import random

PARAMS = "kp_acc acc, unsigned *s, unsigned *a, unsigned t, unsigned n, unsigned u0, unsigned v0"
LOCALS = "unsigned u1 = u0 * 7 + n, u2 = 3, v1 = t * 2654435761U + v0, v2 = t;"


class Kernel:
    def __init__(self, name, seed):
        self.name, self.random, self.helpers, self.loops = name, random.Random(seed), [], 0
        self.may_part = seed % 8 == 0  # with barriers in branches that no analysis could prove uniform

    def pick(self, *choices):
        return self.random.choice(choices)

    def value(self, uniform, depth=2):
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

    def test(self, uniform):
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

    def together(self, depth):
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
            f"{count} += kp_block_sum(acc, {self.value(False)});",
            f"{own} += kp_warp_shuffle_xor(acc, {self.value(False)}, 1) + (unsigned)kp_warp_ballot(acc, {self.test(False)});",
            f"kp_sync_block(acc); kp_atomic_add(acc, &s[{self.value(False).replace('s[t]', 't')} % n], v1, KP_SCOPE_BLOCK); kp_sync_block(acc);",
        ]
        if self.may_part:
            choices.append("if ((t | u1) * (t + 1) * t % 2 == 0) kp_sync_block(acc);")
        if depth and self.random.random() < 0.15:
            body = self.block(True, depth - 1, False, "return v1;")
            self.helpers.append(
                f"static unsigned {self.name}_{len(self.helpers)}({PARAMS}, unsigned x) {{ {LOCALS} {body} return v1 + u1 + u2 + v2; }}"
            )
            return f"{own} += {self.name}_{len(self.helpers) - 1}(acc, s, a, t, n, u1, v1, x);"
        return self.pick(*choices)

    def statement(self, uniform, depth, in_loop, leave):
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

    def block(self, uniform, depth, in_loop, leave):
        return (
            "{\n"
            + "\n".join(
                self.statement(uniform, depth, in_loop, leave) for _ in range(self.random.randint(1, 4))
            )
            + "\n}"
        )

    def source(self):
        body = "".join(self.block(True, 3, False, "goto end;") for _ in range(2))
        return (
            "\n".join(self.helpers)
            + f"""
KP_KERNEL_3D KP_WARP_SIZE(4) void {self.name}(kp_acc acc, unsigned u0, unsigned *out) {{
KP_SHARED(unsigned, s, 1024);
kp_vec at = kp_index(acc, KP_BLOCK_THREADS), size = kp_extent(acc, KP_BLOCK_THREADS);
unsigned x = (unsigned)at.x, t = (unsigned)((at.z * size.y + at.y) * size.x + at.x), n = (unsigned)(size.x * size.y * size.z);
unsigned block = (unsigned)kp_index(acc, KP_GRID_BLOCKS).x, v0 = t ^ 5, a[4] = {{t, 1, 2, u0}};
u0 += block;
{LOCALS}
s[t] = t * t;
kp_sync_block(acc);
{body}
end: out[block * n + t] = v0 + 3 * v1 + 5 * v2 + 7 * (u0 + 3 * u1 + u2) + s[t] + a[0] + a[1] * 3 + a[2] * 5 + a[3];
}}
"""
        )


def module(first_seed, count):
    return "#include <kport/kernel.h>\n" + "".join(
        Kernel(f"k{seed}", seed).source() for seed in range(first_seed, first_seed + count)
    )
