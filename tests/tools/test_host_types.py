"""Every image lays data out, and works constants out, as the host's compiler does."""

import platform
import unittest

from support import EVERYWHERE, HEADER, KPORTCC, QUICK_TARGETS, Case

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

    def test_a_struct_that_no_flag_lays_out_alike_is_refused(self):
        members = {
            "_Atomic struct { int low, high; } both": "sm_70",
            "__int128 wide": "spirv",
            "__builtin_va_list rest": "gfx90a",
        }
        for member, target in members.items():
            types = f"{HEADER}typedef struct {{ char tag; {member}; int n; }} odd;\n"
            helper = "static int count(odd *p) { return p->n; }\n"
            shared = self.write("k.c", types + helper + KERNEL % "count((odd *)o + 1)")
            self.refusal([*KPORTCC, "--targets", target, shared, "-o", "k.kpb"], "k.c:3:", "lays this")
            self.compile(types + helper + KERNEL % "count(&(odd){.n = *o})", "--targets", target)

    def test_one_behind_a_member_in_cpp_is_refused(self):
        types = """#include <mutex>
            template <class T> struct guarded { std::mutex lock; T n; T get() const { return n; } };
            struct handle { guarded<int> *to; guarded<int> *operator->() const { return to; } };
            """
        source = self.write("k.cpp", HEADER + types + KERNEL % "handle{(guarded<int> *)o}->get()")
        self.refusal([*KPORTCC, "--targets", "sm_70", source, "-o", "k.kpb"], "k.cpp:3:", "lays this")

    def test_bit_fields_and_structs_by_value_are_not(self):
        types = """typedef struct { unsigned a : 8, b : 8, c : 16, d : 32; long e : 40, f : 20; char g : 3; } bits;
            typedef struct { int a; float b; char c; } few;
            static few next(few x) { return x.a++, x; }
            static int all(bits *p, few *q) {
                const int n = p->b;
                p->d = n;
                p->f = n;
                return p->g + next(*q).a;
            }
            """
        self.compile(HEADER + types + KERNEL % "all((bits *)o, (few *)o)", *QUICK_TARGETS)


KERNEL = "KP_KERNEL void k(kp_acc acc, int *o) {\n    *o = (int)(%s);\n}\n"
LIBM = """#define _GNU_SOURCE
#include <complex.h>
#include <errno.h>
#include <math.h>
#include <sched.h>
#include <kport/kernel.h>
long double wide(long double x) {
    int sign;
    return sqrtl(x) + exp10l(x) + M_PIl + HUGE_VALL + nexttoward(1.0, x) + j0(1) + lgamma_r(2, &sign) + signgam +
           fpclassify(x) + isnan(x) + (math_errhandling & MATH_ERRNO ? errno : sched_getcpu());
}
"""
COMPLEX = "long double complex turn(long double complex z) { return cexpl(z) + creall(z) + CMPLXL(1, 2); }\n"
GENERIC = """#include <tgmath.h>
long double any(long double x, long double complex z) { return sqrt(x) + fmax(x, 1) + cimag(pow(z, 2)) + fabs(z); }
_Static_assert(sizeof(nexttoward(1.0F, 2)) == 4 && sizeof(cbrt(1.0L)) == 16, "");
"""
X86 = """#include <cpuid.h>
#include <immintrin.h>
#include <x86intrin.h>
#include <kport/kernel.h>
static inline float first(const float *p) { return _mm_cvtss_f32(_mm_loadu_ps(p)); }
__attribute__((target("avx2"))) __m256 twice(__m256 v) { return _mm256_add_ps(v, v); }
unsigned ticks(void) { unsigned a, b, c, d; __get_cpuid(1, &a, &b, &c, &d); return a + (unsigned)__rdtsc(); }
unsigned __int128 squared(unsigned long n) { return (unsigned __int128)n * n; }
"""


class HostCode(Case):
    def runs(self, name, host_code):
        value = "sqrt(o[1] + 49.0) + sinf((float)o[1]) + isinf(o[1] - INFINITY) * 10"
        self.output(
            *KPORTCC, *QUICK_TARGETS, self.write(name, host_code + KERNEL % value), "-o", "k.kpb", quiet=True
        )
        for device, env in EVERYWHERE.items():
            self.assertEqual(self.results("k.kpb", 1, 1, 2, ["k"], env)["k"], [17, 0], device)

    def refuses(self, host_code, value, part):
        source = self.write("k.c", host_code + KERNEL % value)
        self.refusal([*KPORTCC, source, "-o", "k.kpb"], f"k.c:{host_code.count(chr(10)) + 2}:", part)

    def test_all_of_libm(self):
        self.runs("k.c", LIBM + COMPLEX + GENERIC)
        self.runs("k.cpp", LIBM.partition("<complex.h>")[2])

    def test_a_kernel_cannot_reach_it(self):
        self.refuses(LIBM, "sqrtl(*o)", "long double")
        self.refuses(LIBM, "lgamma_r(*o, o)", "lgamma_r")

    def test_a_source_that_needs_no_more_keeps_its_names(self):
        self.compile(
            f"{HEADER}#include <math.h>\n#include <time.h>\nstatic const int y1 = 3;\n" + KERNEL % "y1",
            "--targets",
            "host",
        )

    @unittest.skipUnless(platform.machine() == "x86_64", "the headers are x86's")
    def test_the_processors_headers(self):
        self.runs("k.c", X86)
        self.refuses(X86, "__rdtsc()", "rdtsc")
