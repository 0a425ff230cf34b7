"""Kernels with barriers that are as small as real ones: a phase or two, each a thing that blocks often do.

Compilers take their boldest short cuts with those. The rules are those of barriers.py."""

from .barriers import ShortKernel

BARRIER = "kp_sync_block(acc);"


class PhasedKernel(ShortKernel):
    prefix = "flat_phases"

    def uniform_test(self) -> str:
        return self.pick("u0 != 2", "u0 > 1", "n % 2 == 0", "block != 1", "u0 & 1")

    def own_test(self, counter: str = "1") -> str:
        period = self.pick(2, 3, 4, 7)
        rest = self.pick(counter, "0", str(period - 1))
        return self.pick(*[f"t % {period} == {rest}"] * 4, f"t > n / 2 + {counter}", f"v0 % {period} == 1")

    def work(self, counter: str = "3") -> str:
        return self.pick(
            f"v0 = v0 * v0 + {counter};", f"s[t] += {counter} + t;", f"v0 += {counter}, s[t] ^= v0;"
        )

    def exchange(self) -> str:
        """What a thread has read of another is needed only after the cell has changed."""
        self.loops += 1
        seen, cell = f"seen{self.loops}", self.pick("n - 1 - t", "t / 2", "(t + 1) % n", "t & ~3U")
        between = self.pick("", f"{self.work()} {BARRIER}", f"s[t] = 77; {BARRIER}", "")
        use = self.pick("", *[f"if ({self.uniform_test()}) "] * 2) + self.pick(
            *[f"s[t] = {seen};"] * 2, f"v0 += {seen};"
        )
        return f"{BARRIER} unsigned {seen} = s[{cell}]; {BARRIER} {between} {use}"

    def loop(self, counter: str, *parts: str, strided: float = 0.1) -> str:
        """All threads have the same count, though no compiler sees that where they stride through an array."""
        bound = self.pick("3", "u0 % 3 + 2")
        head = f"{counter} = 0; {counter} < {bound}; {counter}++"
        if self.random.random() < strided:
            head = f"{counter} = 0, at = t; at < ({bound}) * n; {counter}++, at += n"
        return f"for (unsigned {head}) {{ {' '.join(parts)} }}"

    def nest(self) -> str:
        """Loops whose bounds all threads share, though some leave the outer one early."""
        way_out = f"if ({self.own_test('i')}) {self.pick('break', 'break', 'break', 'continue', 'return')};"
        loops = self.loop("i", self.loop("j", self.work("j")), way_out, self.pick("", "", self.work("i")))
        return f"{self.pick('', BARRIER)} {loops}"

    def sieve(self) -> str:
        """Threads end in a loop, and those that are left go on together."""
        loop = self.loop(
            "i",
            self.work("i"),
            f"if (t % {self.pick(3, 4, 7)} == i + {self.pick(0, 1)}) return;",
            self.pick("", self.work()),
        )
        return f"{loop} {self.exchange()}"

    def warps_apart(self) -> str:
        """Each warp has a count of its own."""
        parts = [
            f"v0 += {self.ballot(self.pick('1', self.own_test('k')))};" for _ in range(self.pick(1, 2, 2))
        ]
        parts.insert(
            self.pick(0, 0, 1), self.pick(*[f"if ({self.own_test('k')}) return;"] * 3, self.work("k"))
        )
        loop = f"for (unsigned k = t / 64 + {self.pick(0, 1, 1)}; k < 3; k++) {{ {' '.join(parts)} }}"
        return f"{loop} {BARRIER * self.pick(1, 2, 2)}"

    def optional(self) -> str:
        """A phase that a whole block may skip or repeat."""
        inside = self.pick(self.exchange, self.exchange, self.nest)() + self.pick(
            "", *[f" if ({self.own_test()}) return;"] * 2
        )
        return self.pick(*[f"if ({self.uniform_test()}) {{ {inside} }}"] * 3, self.loop("l", inside))

    def own_bins(self) -> str:
        """A thread keeps bins across barriers. As in a library, they are used only if aligned, for the same sum."""
        self.loops += 1
        own = f"own{self.loops}"
        test = f"(uintptr_t){self.pick(f'&{own}', f'{own}.bins')} % {self.pick(8, 16, 32)} == 0"
        count = f"if ({test}) {own}.bins[k & 3] += 2 * t; else s[t] += 2 * t;"
        step = f"if ({self.pick(self.own_test('k'), 's[t]++ % 2', '(s[t] += k) & 1')}) {{ {count} }}"
        steps = (
            f"for (unsigned k = 0; k < {self.pick('t % 5', 'u0 % 3 + t % 2', 'u0 % 5')}; k++) {{ {step} }}"
        )
        return f"""struct {{ unsigned passes, bins[4]; }} {own} = {{0}};
{self.loop("i", steps, f"v0 += ++{own}.passes;", BARRIER, strided=0.7)}
for (unsigned k = 0; k < kp_min(n + 3, 4U); k++) s[t] += {own}.bins[k];"""

    def phases(self) -> str:
        kinds = [self.exchange, self.nest, self.optional] * 3 + [
            self.sieve,
            self.warps_apart,
            self.own_bins,
        ] * 2
        return "\n".join(self.pick(*kinds)() for _ in range(self.pick(1, 1, 1, 1, 2, 3)))

    def write(self) -> str:
        phases = self.phases()
        cells = self.pick("KP_SHARED(unsigned, s, 1024);", *["unsigned *s = out + block * n;"] * 2)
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
