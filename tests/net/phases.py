"""Kernels with barriers that are as small as real ones: a few phases, each a thing that blocks often do.

Compilers take their boldest short cuts with those. The rules are those of barriers.py."""

from .barriers import ShortKernel


class PhasedKernel(ShortKernel):
    prefix = "flat_phases"

    def uniform_test(self) -> str:
        return self.pick("u0 != 2", "u0 > 1", "n % 2 == 0", "block != 1", "u0 & 1")

    def own_test(self, counter: str = "1") -> str:
        period = self.pick(2, 3, 4, 7)
        return self.pick(
            f"t % {period} == {counter}",
            f"t % {period} == 0",
            f"t > n / 2 + {counter}",
            f"v0 % {period} == 1",
        )

    def work(self, counter: str = "3") -> str:
        return self.pick(
            f"v0 += {counter};",
            f"v0 = v0 * v0 + {counter};",
            f"s[t] += {counter} + t;",
            "s[t] ^= t;",
            f"v0 += {counter}, s[t] ^= v0;",
        )

    def exchange(self) -> str:
        """What a thread has read of another is needed only after the cell has changed."""
        self.loops += 1
        seen, cell = f"seen{self.loops}", self.pick("n - 1 - t", "t / 2", "(t + 1) % n", "t & ~3U")
        between = self.pick("", "s[t] = 77;", "s[t] = 77; kp_sync_block(acc);", self.work())
        use = self.pick("", *[f"if ({self.uniform_test()}) "] * 2) + self.pick(
            f"s[t] = {seen};", f"v0 += {seen};"
        )
        return f"kp_sync_block(acc); unsigned {seen} = s[{cell}]; kp_sync_block(acc); {between} {use}"

    def nest(self, depth: int = 1) -> str:
        """A loop whose bound all threads share, and which some leave early."""
        self.loops += 1
        i, bound = f"i{self.loops}", self.pick("3", "2", "u0 % 3 + 2")
        parts = [
            self.pick(self.work(i), "") if depth else self.work(i),
            self.nest(0) if depth and self.random.random() < 0.8 else self.work(),
        ]
        if depth or self.random.random() < 0.2:
            way_out = f"if ({self.own_test(i)}) {self.pick('break', 'break', 'return', 'continue')};"
            parts.insert(self.pick(0, 1, 2, 2, 2), way_out)
        return f"for (unsigned {i} = 0; {i} < {bound}; {i}++) {{ {' '.join(parts)} }}"

    def warps_apart(self) -> str:
        """Each warp has a count of its own."""
        votes = [f"v0 += {self.ballot(self.pick('1', self.own_test('k')))};" for _ in range(self.pick(1, 2))]
        parts = [*votes, self.pick(f"if ({self.own_test('k')}) return;", self.work("k"))]
        self.random.shuffle(parts)
        return f"for (unsigned k = t / 64 + {self.pick(0, 1)}; k < 3; k++) {{ {' '.join(parts)} }} kp_sync_block(acc);"

    def phase(self, depth: int) -> str:
        if depth and self.random.random() < 0.25:
            inside = self.phase(0) + self.pick("", f" if ({self.own_test()}) return;")
            return f"{self.pick(f'if ({self.uniform_test()})', 'for (unsigned l = 0; l < u0 % 3 + 1; l++)')} {{ {inside} }}"
        barrier = self.pick("", "kp_sync_block(acc); ")
        return barrier + self.pick(self.exchange, self.exchange, self.nest, self.nest, self.warps_apart)()

    def source(self) -> str:
        phases = "\n".join(self.phase(1) for _ in range(self.pick(1, 2, 3, 3))) + self.pick(
            "", " kp_sync_block(acc);"
        )
        # A runtime may treat a kernel that has no barrier, nor a guard, in a way of its own.
        phases = self.nest() if self.random.random() < 0.2 else phases
        cells = "KP_SHARED(unsigned, s, 1024);" if self.shares else "unsigned *s = out + block * n;"
        mark = f"KP_WARP_SIZE({self.warp_sizes})" * ("kp_warp" in phases)
        return f"""
KP_KERNEL {mark} void {self.name}(kp_acc acc, unsigned u0, unsigned *out) {{
unsigned t = (unsigned)kp_index(acc, KP_BLOCK_THREADS).x, n = (unsigned)kp_extent(acc, KP_BLOCK_THREADS).x;
unsigned block = (unsigned)kp_index(acc, KP_GRID_BLOCKS).x, v0 = t ^ 5;
{cells}
s[t] = t * t;
{phases}
out[{self.pick(self.grid_thread, "block * n + t")}] = 3 * v0 + s[t];
}}
"""
