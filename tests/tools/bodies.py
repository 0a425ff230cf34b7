"""Usage: bodies.py FIRST_SEED COUNT. Seeded kernels without barriers, for the vectoriser.

A thread's body keeps to its own cells, and only a lane that is off would leave an array or divide by zero. A body by
elements may also depend on the elements before it, openly or through arrays that overlap."""

import random
import sys

PRELUDE = """#include <kport/kernel.h>
#include <math.h>
#include <string.h>
typedef struct pair { float x, y; } pair;
typedef struct record { unsigned a; uint16_t b; uint8_t c, d; uint64_t e; } record;
static const unsigned table[7] = {3, 1, 4, 1, 5, 9, 2};
static pair turn(pair p) { return (pair){p.y + 1, p.x * 0.5F}; }
__attribute__((noinline)) static unsigned apart(unsigned v) { return v * v >> 3; }
static void mix(unsigned *restrict to, const unsigned *restrict from) { *to = *from * 3 + 1; *to += *from; }
"""


class Body:
    def __init__(self, seed):
        self.random, self.by_threads, self.loops = random.Random(seed), seed % 2 == 0, 0
        self.name = name_of(seed)
        self.counters = []
        # Most bodies by elements write last, as real ones do, or few would get vectors.
        self.writes_early = self.by_threads or self.random.random() < 0.3
        self.has_atomics = self.random.random() < 0.3
        self.total = self.pick("sum", "sum", "real", "best", "last", None, None, None)

    def pick(self, *choices):
        return self.random.choice(choices)

    def common(self):
        return self.pick(
            "(unsigned)n", "3U", "64U", "((unsigned)n / 2)", "in[0]", "(in[n - 1] % 50)", *self.counters
        )

    def load(self):
        i, step, far = self.pick("i", "j", "u"), self.pick(1, 2, 3, 5, 32), self.pick(1, 2, 17)
        period = self.pick("2", "16", "50", "64", "(int)(n / 2 + 1)", "(int)(in[0] % 90 + 1)")
        return self.pick(
            f"in[{i}]",
            f"in[n - 1 - {i}]",
            f"({i} >= {far} ? in[{i} - {far}] : 7)",
            f"({i} + {far} < n ? in[{i} + {far}] : 8)",
            f"(u - {far} < n ? in[u - {far}] : 9)",
            f"({step} * {i} < n ? in[{step} * {i}] : 1)",
            f"in[{i} / {period}]",
            f"in[{i} % {period}]",
            f"(j >= 40 ? in[(j - 40) / {period}] + in[(j - 40) % {period}] : (unsigned)((j - 40) / {period}))",
            f"in[kp_min(kp_max(j + {self.pick(-20, -1, 3)}, 0), (int)n - 1)]",
            f"in[{i} & {self.pick('~31', '63', '~1', '0x13f')}]",
            f"in[{self.pick('(uint8_t)(u + 250)', '(uint16_t)u', '(u >> 5)', '(u ^ 3)')} % n]",
            "((uint8_t)(u + 200) < n ? in[(uint8_t)(u + 200)] : 2)",
            f"in[v{self.random.randrange(3)} % n]",
            f"((const uint8_t *)in)[{self.pick(1, 3, 4)} * {i}]",
            f"in[(in[{i} / 64] + u) % n]",
            f"table[{i} % 7]",
        )

    def value(self, depth=2):
        if depth == 0 or self.random.random() < 0.3:
            own = [
                "v0",
                "v1",
                "v2",
                "u",
                "a[v1 % 6]",
                f"a[{self.common()} % 6]",
                "r.b",
                "(unsigned)(w >> 20)",
            ]
            return self.pick(self.common(), self.load(), self.load(), self.pick(*own), self.pick(*own))
        left, right = self.value(depth - 1), self.value(depth - 1)
        return self.pick(
            f"({left} + {right})",
            f"({left} ^ {right})",
            f"({left} * 5 - {right})",
            f"({left} >> {right} % 32)",
            f"({right} % 4 ? {left} {self.pick('/', '%')} ({right} % 4) : 6)",
            f"({right} % 3 != 1 ? (unsigned)((int)({left} | 1) / ((int)({right} % 3) - 1)) : 0)",
            f"(unsigned)({right} & 3 ? w / ({right} & 3) : w)",
            f"({self.test(0)} ? {left} : {right})",
            f"(unsigned)((int8_t){left} * (int16_t){right})",
            f"(unsigned)__builtin_popcount({left})",
            f"apart({left})",
        )

    def test(self, depth=1):
        order = self.pick("<", "<=", ">", ">=", "==", "!=")
        tests = [
            f"{self.value(depth)} & 1",
            f"{self.value(depth)} % 5 == 0",
            f"{self.common()} & 2",
            f"{self.pick('i', 'j', 'u', 'u - 9', '50 - j', 'j / 32', 'u % 64')} {order} {self.pick('0', '31', '32', '(int)n - 1', '(int)n / 2')}",
            f"{self.common()} % 99 {order} u",
            "f > 3",
        ]
        return self.pick(*tests, f"({self.pick(*tests)}) {self.pick('&&', '||')} ({self.pick(*tests)})")

    def write(self):
        i, column = self.pick("i", "j", "u"), self.pick(0, 3, f"{self.common()} % 4")
        row = f"wide[4 * {i} + {column}]" if self.total else f"wide[({column}) * n + {i}]"
        return f"{self.pick(f'out[{i}]', row)} {self.pick('=', '=', '+=')} {self.value()};"

    def carry(self):
        return {
            "sum": f"sum {self.pick('+=', '-=')} {self.value(1)};",
            "real": f"real += (float)({self.value(1)} % 1000) / 7;",
            "best": "if (v0 % 1000 > best) { best = v0 % 1000; place = u; }",
            "last": f"place = {self.value(1)};",
            None: f"v2 += {self.value(1)};",
        }[self.total]

    def simple(self):
        own = f"v{self.random.randrange(3)}"
        choices = [
            *[f"{own} {self.pick('=', '+=', '^=')} {self.value()};"] * 4,
            f"a[{self.pick('v0', self.common())} % 6] += {self.value(1)};",
            f"f = {self.pick('f * 0.75F', 'sqrtf(fabsf(f))', 'floorf(f / 3)')} + (float)({self.value(1)} % 9); {own} += (unsigned)f;",
            f"d = d / 3 + {self.value(1)}; w += (uint64_t)d * 0x100000001U;",
            "p = turn(p); f += p.x;",
            f"r.c += (uint8_t){self.value(1)}; copies[v1 % 2] = r; r = copies[v2 % 2]; r.b += r.c;",
            f"mix(&a[{self.common()} % 3], &a[3 + v0 % 3]);",
            f"{own} += __atomic_compare_exchange_n(&a[1], &v0, v1, 0, __ATOMIC_RELAXED, __ATOMIC_RELAXED);",
            self.carry(),
        ]
        if self.writes_early:
            choices += [self.write(), self.write()]
        if self.has_atomics:
            choices.append(f"kp_atomic_add(acc, &totals[4 + {self.value(0)} % 4], {self.value(1)});")
        return self.pick(*choices)

    def loop(self, depth):
        self.loops += 1
        k = f"k{self.loops}"
        head = self.pick(
            f"unsigned {k} = 0, e{k} = {self.common()} % 5; {k} < e{k}; {k}++",
            f"unsigned {k} = 0, e{k} = {self.value(1)} % 6; {k} < e{k}; {k}++",
            f"unsigned {k} = u; {k} < n; {k} += 100",
            f"unsigned {k} = 0; {k} < 9 && ({self.test()}); {k}++",
        )
        self.counters.append(k)
        body = self.block(depth - 1, True)
        self.counters.pop()
        return f"for ({head}) {{ v2 += {self.pick(k, f'({k} < n ? in[{k}] : 0)')}; {body} }}"

    def statement(self, depth, in_loop):
        roll = self.random.random()
        if depth and roll < 0.2:
            return f"if ({self.test()}) " + " else ".join(
                self.block(depth - 1, in_loop) for _ in range(self.pick(1, 2))
            )
        if depth and roll < 0.38:
            return self.loop(depth)
        if depth and roll < 0.43:
            first, second = self.block(depth - 1, in_loop), self.simple()
            return f"switch ({self.pick(self.value(1), self.common())} % 5) {{ case 0: case 3: {first} case 1: {second} break; case 4: v0++; }}"
        if roll < 0.52:
            return f"if ({self.test()}) {self.pick(*['break;', 'continue;'] * in_loop * 2, 'goto end;', 'goto skip;')}"
        return self.simple()

    def block(self, depth, in_loop):
        return (
            "{\n"
            + "\n".join(self.statement(depth, in_loop) for _ in range(self.random.randint(1, 3)))
            + "\n}"
        )

    def source(self):
        result = "v0 + 3 * v1 + 5 * v2 + a[v0 % 6] + (unsigned)(w >> 9) + r.b + (unsigned)f"
        if self.by_threads:
            head = self.pick(
                "kp_for_elements(i, acc, n)", *["kp_idx i = kp_index(acc, KP_GRID_THREADS).x; if (i < n)"] * 2
            )
            ending = "kp_atomic_add(acc, totals, sum + place + (unsigned)real);"
            places = ["out[i]"]
        else:
            head = self.pick("kp_for_elements(i, acc, n)", "kp_for_independent_group_elements(i, acc, 1, n)")
            ending = "totals[0] = sum; totals[1] = place; memcpy(totals + 2, &real, 4);"
            places = ["out[i]"] * 4 + [
                "out[n - 1 - i]",
                "out[v0 % n]",
                "out[0]",
                "out[i] = out[i ? i - 1 : 0] + 1, out[i / 2]",
            ]
        own = self.pick("", "restrict")
        return f"""
KP_KERNEL void {self.name}(kp_acc acc, kp_idx n, unsigned *out, const unsigned *in, unsigned *{own} wide, unsigned *{own} totals) {{
unsigned sum = 0, best = 0, place = 0;
float real = 0;
{head} {{
int j = (int)i;
unsigned u = (unsigned)i, v0 = {self.pick("in[i]", "u * 2654435761U")}, v1 = u, v2 = 1, a[6] = {{u, 2}};
uint64_t w = v0;
float f = (float)(v0 % 8);
double d = 1;
pair p = {{f, 2}};
record r = {{u, 1, 2, 3, w}}, copies[2] = {{r, r}};
{self.block(3, False)}{self.block(2, False)}
end: {self.pick("", self.write(), "for (int k = 0; k < n % 5; k++) wide[" + ("4 * i + k" if self.total else "k * n + i") + "] = v1 + k;")}
{self.pick(*places)} = {result};
skip:;
}}
{ending}
}}
"""


def name_of(seed):
    return f"by_elements{seed}" if seed % 2 else f"by_threads{seed}"


def module(first_seed, count):
    return PRELUDE + "".join(Body(seed).source() for seed in range(first_seed, first_seed + count))


if __name__ == "__main__":
    print(module(int(sys.argv[1]), int(sys.argv[2])))
