"""Every image lays data out, and works constants out, as the host's compiler does."""

from support import EVERYWHERE, HEADER, KPORTCC, QUICK_TARGETS, SOURCE, Case

TYPES = """#include <float.h>
#include <stdalign.h>
#include <stddef.h>
#include <stdint.h>
#define PI 3.14159265358979323846264338327950288L
typedef struct { alignas(max_align_t) int n; } cell;
typedef struct { long double total; int n; } sums;
typedef union { long double widest; int words[4]; } room;
typedef struct { char c; int_fast16_t a; uint_fast32_t b; int n; } quick;
typedef struct { char c __attribute__((aligned)); } bare;
typedef struct { char c __attribute__((aligned(__BIGGEST_ALIGNMENT__))); } biggest;
static const sums rows[] = {{0.5L, 11}, {PI, 12}, {-1, 13}};
static const double third_low = 1.0L / 3 - 1.0 / 3;
static const long double tau = 2 * PI;
#define HELPER static __attribute__((noinline))
HELPER int low_word(double x) { int n; __builtin_memcpy(&n, &x, 4); return n; }
HELPER sums bumped(sums s) { s.n++; return s; }
HELPER int last(room r, int n) { return r.words[3 - n]; }
HELPER int word_of(const void *p, int n) { return ((const int *)p)[n]; }
HELPER int copied(int z) { sums s = bumped(rows[z + 1]); return s.n + word_of(&s, 0) % 1000; }
HELPER int passed(int z) { room r; for (int i = 0; i < 4; i++) r.words[i] = i + z; return last(r, z); }
"""
# `o` points to zeros, and `z` is one of them.
VALUES = [
    "sizeof(long double)",
    "alignof(max_align_t)",
    "sizeof(max_align_t)",
    "(char *)&((cell *)o)[3].n - (char *)o",
    "(char *)&((sums *)o)[z + 1].n - (char *)o",
    "offsetof(quick, n)",
    "sizeof(bare) + sizeof(biggest)",
    "INT_FAST16_MAX >> 40",
    "(wchar_t)-1 < 1",
    "(__WINT_TYPE__)-1 < 1",
    "LDBL_MANT_DIG",
    "third_low * 1e20",
    "low_word((double)(1.0L / 3 * PI / 7 * 11 / 13))",
    "low_word((double)tau)",
    "(long long)9007199254740993.0L & 3",
    "1 + 1e-18L > 1",
    "rows[z + 2].n + rows[1].n",
    "word_of(rows, z + 9)",
    "copied(z)",
    "passed(z)",
]
IN_C = ["_Generic((int64_t)0, long: 1, default: 2)", "_Generic(UINT64_C(1), unsigned long: 1, default: 2)"]
CPP_TYPES = """#include <limits>
#include <new>
#include <numbers>
#include <type_traits>
constexpr long double halved(long double x) { return x / 2; }
HELPER double narrowed(long double x) { return (double)x; }
"""
IN_CPP = [
    "std::numeric_limits<long double>::digits",
    "low_word((double)(halved(std::numbers::pi_v<long double>) / 7 * 11 / 13))",
    "low_word(narrowed(PI / 7))",
    "std::is_same_v<intmax_t, long>",
    "sizeof(std::aligned_storage_t<20>)",
]


class Layouts(Case):
    def agree_with_the_host(self, name, compiler, types, values):
        lines = "".join(f"    o[{n}] = (int)({value});\n" for n, value in enumerate(values))
        body = f"{{\n    const int z = o[63];\n{lines}}}\n"
        main = 'int main() { int o[64] = {0}; k(o); for (int i = 0; i < 64; i++) printf("%d ", o[i]); }\n'
        host = self.write("host_" + name, f"#include <stdio.h>\n{types}void k(int *o) {body}{main}")
        self.output(*compiler, "-w", host, "-o", "host")
        right = [int(word) for word in self.output(self.folder / "host").split()]
        source = self.write(name, f"{HEADER}{types}KP_KERNEL void k(kp_acc acc, int *o) {body}")
        self.output(*KPORTCC, *QUICK_TARGETS, source, "-o", "k.kpb")
        for device, env in EVERYWHERE.items():
            with self.subTest(device):
                found = self.results("k.kpb", 1, 1, 64, ["k"], env)["k"]
                self.assertEqual(
                    dict(zip(values, found, strict=False)), dict(zip(values, right, strict=False))
                )

    def test_in_c(self):
        self.agree_with_the_host("k.c", ["gcc"], TYPES, VALUES + IN_C)

    def test_in_cpp(self):
        self.agree_with_the_host("k.cpp", ["g++", "-std=c++20"], TYPES + CPP_TYPES, VALUES + IN_CPP)
