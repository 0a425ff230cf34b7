"""What a source leaves in force, and the names that it takes, mean the same on every device."""

from support import EVERYWHERE, HEADER, KPORTCC, QUICK_TARGETS, Case
from test_names import EACH_FAMILY, KEYWORDS

LEFT_ON = """
#pragma pack(1)
#pragma ms_struct on
#pragma GCC visibility push(hidden)
#pragma clang optimize off
#pragma clang section bss="my_bss" data="my_data" rodata="my_tables" relro="my_links" text="my_code"
"""

MEETING = """
static const int steps[4] = {1, 10, 100, 1000};
KP_DEVICE_GLOBAL int start = 5;
int step(int t) { return steps[t] + start; }
KP_KERNEL void meet(kp_acc acc, int *o) {
    KP_SHARED(int, s, 4);
    const int t = kp_index(acc, KP_BLOCK_THREADS).x;
    s[t] = step(t);
    kp_sync_block(acc);
    o[t] = s[3 - t];
}
"""

LAUNCH = """#include "k.kp.h"
int main(void) {
    kp_device *device;
    kp_queue *queue;
    if (kp_device_open(NULL, &device) || kp_queue_create(device, KP_QUEUE_BLOCKING, &queue))
        return 1;
    int sum = 0, *o = kp_alloc(device, KP_MEM_DEVICE, sizeof sum);
    return add_launch(queue, kp_over(1), 1, o, 20, 300.0) || kp_copy(queue, &sum, o, sizeof sum) || sum != 321;
}
"""

# Each stands in for a function of the C library, and gives something else.
OWN_FUNCTIONS = """
KP_DEVICE_GLOBAL int calls;
float expf(float x) { return x + 1; }
double sin(double x) { return x + 2; }
float powf(float x, float y) { return x - y; }
double ldexp(double x, int n) { return x + n; }
float erff(float x) { return x + 1000; }
float logf(float x) { return x + calls++; }
double remainder(double x, double y) { return x * y; }
#ifdef __cplusplus
extern "C" {
#endif
double roundeven(double x) { return x + 3; }
void *memset(void *to, int byte, size_t count) { return (char *)to + byte + count; }
size_t strlen(const char *text) { return *text; }
static void *memmove(void *to, const void *from, size_t count) { return (char *)to + count; }
#ifdef __cplusplus
}
size_t get_global_id(unsigned axis) { return axis + 40; }
#else
#define get_global_id(axis) 40
#endif
KP_INLINE float twice(float x) { return expf(expf(x)); }
KP_KERNEL void own(kp_acc acc, int *o) {
    const int z = o[15], t = kp_index(acc, KP_GRID_THREADS).x;
    if (t) {
        o[14] = t;
        return;
    }
    o[0] = expf(z + 5), o[1] = expf(5), o[2] = twice(z), o[3] = sin(z + 5.0), o[4] = powf(z + 5, 2);
    o[5] = ldexp(z + 5.0, 2), o[6] = remainder(z + 5.0, 2.0), o[7] = roundeven(z + 5);
    logf(z), logf(z), o[8] = calls;
    o[9] = (char *)memset(o, 1, 4) - (char *)o, o[10] = strlen("a");
    o[11] = (char *)memmove(o, o + 1, 4) - (char *)o, o[12] = get_global_id(z);
    o[13] = exp(z + 5.0) + __builtin_erff(z);
}
"""


class Sources(Case):
    def build(self, sources, *flags):
        paths = [self.write(name, text) for name, text in sources.items()]
        self.output(*KPORTCC, *QUICK_TARGETS, "--check", "-w", *flags, *paths, "-o", "k.kpb")

    def expect(self, threads, **wanted):
        """Each kernel's first words, on every device."""
        for device, env in EVERYWHERE.items():
            found = self.results("k.kpb", 1, threads, 16, list(wanted), env)
            self.assertEqual({name: found[name][: len(wanted[name])] for name in wanted}, wanted, device)

    def refuse(self, name, text, *parts):
        self.refusal([*KPORTCC, "--targets", "host", self.write(name, text), "-o", "k.kpb"], *parts)

    def test_pragmas_left_on(self):
        for name in "k.c", "k.cpp":
            self.build({name: LEFT_ON + HEADER + MEETING})
            self.expect(4, meet=[1005, 105, 15, 6])

    def test_packing_leaves_the_arguments_alone(self):
        add = "KP_KERNEL void add(kp_acc acc, char a, int *o, short b, double c) { *o = a + b + c; }"
        self.write("early.h", "#pragma pack(2)\n")
        source = self.write("k.c", HEADER + add)
        self.output(*KPORTCC, *QUICK_TARGETS, "--check", "-w", "-include", "early.h", source, "-o", "k.kp.c")
        self.link(self.write("main.c", LAUNCH), "k.kp.c", "-o", "main")
        for env in EVERYWHERE.values():
            self.output("./main", env=env)

    def test_macros_left_defined(self):
        words = set(KEYWORDS.split()) - {"and", "or", "not", "xor", "defined"}
        words |= {"meet", "wide", "start", "real", "x", "y", "z", "uint32_t", "uint64_t", "int64_t"}
        words |= {"restrict", "_Bool", "_Alignof", "_Static_assert", "__attribute__", "__restrict"}
        wide = """typedef double real;
            KP_KERNEL_3D void wide(kp_acc acc, real *__restrict o, bool b, real r, float f, kp_vec v) {
                *o = kp_warp_any(acc, b) + r + f + v.x;
            }
            """
        late = "".join(f"#undef {word}\n#define {word} @\n" for word in sorted(words))
        for name in "k.c", "k.cpp":
            source = self.write(name, HEADER + MEETING + wide + late)
            self.output(*KPORTCC, *EACH_FAMILY, "--check", "-w", "-O0", source, "-o", "k.kpb")

    def test_a_keyword_that_kport_needs(self):
        self.refusal(
            [*KPORTCC, "-Dvolatile=", self.write("k.c", HEADER + MEETING), "-o", "k.kpb"], "keywords"
        )

    def test_a_bool_of_the_sources_own(self):
        own = "#undef bool\n#undef true\n#undef false\ntypedef enum { false, true } bool;\n"
        self.build(
            {"k.c": HEADER + MEETING + own + "KP_KERNEL void k(kp_acc acc, bool *o, bool b) { *o = b; }"}
        )
        self.expect(4, meet=[1005, 105, 15, 6])

    def test_names_that_a_back_end_knows(self):
        names = "WARP_SZ _ $ __local_depot0 vprintf memcpy exec s0 barrier".split()
        tables = "".join(f"static const int {name}[2] = {{0, {n}}};\n" for n, name in enumerate(names))
        reads = "".join(f"o[{n}] = {name}[o[15] + 1];" for n, name in enumerate(names))
        helpers = "".join(
            f"__attribute__((noinline)) int {name}(int n) {{ return n + 1; }}\n"
            for name in ["WARP_SZ", "_", "__spirv_BuiltInWorkgroupId", "__ockl_get_local_id"]
        )
        calls = "*o = WARP_SZ(_(__spirv_BuiltInWorkgroupId(__ockl_get_local_id(*o))));"
        self.build(
            {
                "a.c": f"{HEADER}{tables}KP_KERNEL void tables(kp_acc acc, int *o) {{ {reads} }}",
                "b.c": f"{HEADER}{helpers}KP_KERNEL void helpers(kp_acc acc, int *o) {{ {calls} }}",
            }
        )
        self.expect(1, tables=list(range(len(names))), helpers=[4])

    def test_own_library_functions(self):
        user = (
            HEADER
            + "KP_KERNEL void user(kp_acc acc, int *o) { o[0] = expf(o[15] + 5), o[1] = sin(o[15] + 5.0); }"
        )
        for definer, other in ("a.c", "b.cpp"), ("a.cpp", "b.c"):
            self.build({definer: HEADER + OWN_FUNCTIONS, other: user})
            self.expect(2, own=[6, 6, 2, 7, 3, 7, 10, 8, 2, 5, 97, 4, 40, 1148, 1], user=[6, 7])

    def test_cudas_fast_forms_keep_the_library(self):
        source = """__device__ float expf(float x) { return __expf(x) + 1; }
            __global__ void k(int *o) { o[0] = expf(o[15] + 5), o[1] = __expf(o[15] + 5); }"""
        self.build({"k.cu": source})
        self.expect(1, k=[149, 148])

    def test_casts_in_initial_values(self):
        source = """KP_DEVICE_GLOBAL unsigned char one = (unsigned char)300.5, none = 256.0;
            KP_DEVICE_CONSTANT struct { short s; signed char c[2]; } some = {40000.0f, {1, 200.0}};
            KP_DEVICE_GLOBAL int most = (int)1e30;
            KP_KERNEL void k(kp_acc acc, int *o) {
                o[0] = one, o[1] = none, o[2] = some.s, o[3] = some.c[1], o[4] = most;
            }"""
        self.build({"k.c": HEADER + source})
        self.expect(1, k=[44, 0, -25536, -56, 2**31 - 1])
        self.refuse("k.cpp", HEADER + source, "k.cpp:2:", "300.5 does not fit 'unsigned char'")

    def test_fractions_in_atomic_integers(self):
        start = HEADER + "KP_KERNEL void k(kp_acc acc, int *o) { KP_SHARED(_Atomic int, s, 1); *s = 3;\n"
        self.refuse("k.c", start + "*s -= 0.5f; }", "k.c:3:", "_Atomic integer")
        self.refuse("k.cpp", start + "*o = s[0] += *o * 0.5; }", "k.cpp:3:", "_Atomic integer")
        self.build({"k.c": start + "*s *= 1.5f; *s -= (int)1.5; *o = *s; }"})
        self.expect(1, k=[3])

    def test_variables_that_cuda_has(self):
        source = """template <class T> __device__ T each = 5;
            __global__ void k(int *o) { static int count = 3; *o = each<int>;
                count++; }"""
        self.refuse("k.cu", source, "'each<int>' belongs to a template", "declare 'count' outside functions")
