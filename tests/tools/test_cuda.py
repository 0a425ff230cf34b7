"""CUDA and HIP sources. Each feature is held against nvcc's PTX for the same source, on the interpreter."""

import platform
import re

import dialect
from dialect import SHAPE, SHARED
from support import (
    DEVICES,
    EVERYWHERE,
    IS_LONG,
    KPORT,
    KPORTCC,
    NVCC,
    RUN_KERNELS,
    SOURCE,
    Case,
    long_test,
    needs_cuda,
)

FOLDER = SOURCE / "tests/tools/cuda"
FAMILIES = ["--targets", "x86-64-v3,cuda,gfx90a,gfx1100,spirv", "--check"]
RUNS = {name: env | SHARED for name, env in EVERYWHERE.items() if name != "x86-64"}
FOR_LARGE_SOURCES = RUNS if IS_LONG else {name: RUNS[name] for name in ("pthreads", "sm_75", "gfx90a")}


@needs_cuda
class AgainstNvcc(Case):
    def compare(self, name, runs=RUNS):
        source = FOLDER / name
        kernels = dialect.kernels_in(source)
        self.output(NVCC, *dialect.NVCC_FLAGS, source, "-o", "k.ptx")
        self.output(KPORT, "pack", "-o", "nvcc.kpb", *dialect.packing(kernels, "k.ptx"))
        expected = self.results(
            "nvcc.kpb", *SHAPE, kernels, {**DEVICES["cuda"], **SHARED, "KPORT_BACKEND": "cuda:1"}
        )
        families = FAMILIES if runs is RUNS else ["--targets", "x86-64-v3,cuda,gfx90a"]
        self.output(*KPORTCC, *families, "-Wall", "-Werror", source, "-o", "k.kpb", quiet=True)
        for device, env in runs.items():
            for kernel, words in self.results("k.kpb", *SHAPE, kernels, env).items():
                with self.subTest(f"{kernel} on {device}"):
                    self.assertTrue(any(words))
                    tolerance = dialect.SOURCES[name].get(kernel)
                    self.assertIsNone(dialect.first_difference(words, expected[kernel], tolerance))

    def test_threads(self):
        self.compare("threads.cu")

    def test_warps(self):
        self.compare("warps.cu")

    def test_edges(self):
        self.compare("edges.cu", runs=FOR_LARGE_SOURCES)

    def test_numbers(self):
        self.compare("numbers.cu", runs=FOR_LARGE_SOURCES)

    @long_test
    def test_math(self):
        self.compare("math.cu", runs=FOR_LARGE_SOURCES)


class Halves(Case):
    def test_casts_to_integers_saturate_at_their_own_width(self):
        self.output(*KPORTCC, *FAMILIES, dialect.HALVES_FLAG, FOLDER / "half_casts.cu", "-o", "k.kpb")
        for device, env in RUNS.items():
            words = self.results("k.kpb", 1, len(dialect.HALVES), 2 * len(dialect.HALF_CASTS), ["k"], env)
            self.assertEqual(dialect.as_reals(words["k"], "q")[::2], dialect.HALF_CASTS, device)


SOURCE_WITH_HOST_CODE = r"""#include <cuda_runtime.h>
#include <cublas_v2.h>
#include <thrust/device_vector.h>
#include <torch/extension.h>
#include <some_host_library.h>
#include "helpers.cuh"
#include <iostream>

static cublasHandle_t handle;
texture<float, 2> picture;
struct settings {
    int step;
    settings(const char *text) : step(parse(text)) { cudaFree(0); }
    cudaError_t upload(cudaStream_t) const { return cudaSuccess; }
    __device__ settings(int n) : step(n) {}
};
struct timer { cudaEvent_t start, stop; };
extern "C" void launch(int *x);

#define BOTH(name, value) \
    __global__ void name(int *x) { *x = value; } \
    void launch_##name(int *x) { name<<<1, 1>>>(x); }
BOTH(from_macro, twice(4))

extern "C" void launch(int *x) {
#define DEFINED_IN_HOST_CODE 5
#pragma omp parallel for
    for (int i = 0; i < 2; i++) from_macro<<<dim3(1), 1, 0, 0>>>(x);
}
template <class T> void run(T *x) { thrust::sort(x, x + 1); }
template void run<int>(int *);
PYBIND11_MODULE(TORCH_EXTENSION_NAME, m) { m.def("launch", &launch); }

extern "C"__global__ void after_it_all(int *x) { x[0] = settings(DEFINED_IN_HOST_CODE).step; x[1] = std::numeric_limits<short>::max(); }
__global__ void overloaded(int *x) { *x = 1; }
__global__ void overloaded(int &x) { x = 2; }
int main() { std::cout << "host"; }
"""
HELPERS = """#pragma once
inline void check(cudaError_t e) { if (e) throw e; }
__device__ inline unsigned lane() { unsigned n; asm volatile("mov.u32 %0, %%laneid;" : "=r"(n)); return n; }
constexpr int twice(int n) { return 2 * n; }
"""


# In each, `@` stands for a suffix of its own, and WIDE for a `long` that kport cannot know.
PLAN = "template <class T> struct plan@ { static constexpr int n = 1; };"
WIDE_PLAN = PLAN + "template <> struct plan@<WIDE> { static constexpr int n = 2; };"
PICK = "__device__ int pick@(double) { return 1; } __device__ int pick@(WIDE) { return 2; }"
INNER = "constexpr int n@ = 1; namespace in@ { %s __device__ int get@() { return n@; } }"
PROBE = """template <class T, class = void> struct has@ { static constexpr int n = 1; };
    template <class T> struct has@<T, decltype(void(%s))> { static constexpr int n = 2; };"""
# nvcc gives 2 for each expression. Without the declaration that kport cannot compile, it would be 1.
RELYING = [
    (WIDE_PLAN, "plan@<long>::n"),
    (PLAN + "template <class T> struct plan@<T(WIDE)> { static constexpr int n = 2; };", "plan@<int(long)>::n"),
    (WIDE_PLAN + "enum { first@ = plan@<long>::n - 1, second@ };", "second@"),
    (WIDE_PLAN + "template <class T, int N = plan@<T>::n> constexpr int get@ = N;", "get@<long>"),
    (PLAN + "\n#define ADD@(T) template <> struct plan@<T> { enum { n = 2 }; };\nADD@(WIDE);", "plan@<long>::n"),
    ("template <class T> constexpr int n@ = 1; template <> constexpr int n@<WIDE> = 2;", "n@<long>"),
    (PICK, "pick@(1L)"),
    (PICK, "[](auto v) { return pick@(v); }(1L)"),
    (PICK + "struct s@ { int n = pick@(1L); };", "s@().n"),
    (INNER % "constexpr int n@ = 2, other = sizeof(WIDE);", "in@::get@()"),
    (INNER % "enum : WIDE { n@ = 2 };", "in@::get@()"),
    ("using t@ = int; namespace in@ { using t@ = WIDE; enum { n = sizeof(t@) / 4 }; }", "in@::n"),
    ("\n#define A@(x) using x##_t@ = WIDE\nusing i_t@ = int; namespace in@ { A@(i); enum { n = sizeof(i_t@) / 4 }; }", "in@::n"),
    ("constexpr int gcd(int, int) { return 1; } namespace in@ { using cuda::std::gcd; enum { n = gcd(4, 6) }; }", "in@::n"),
    ("struct s@ { int n; __device__ s@(double) : n(1) {} __device__ s@(WIDE) : n(2) {} };", "s@(1L).n"),
    ("struct b@ { __device__ int f@(long) { return 1; } }; struct s@ : b@ { __device__ int f@(WIDE) { return 2; } };", "s@().f@(1)"),
    ("struct b@ { int i; char c; b@(cudaStream_t); }; struct s@ : b@ { char d; };", "4 - sizeof(s@) / 4"),
    ("enum e@ { none@ }; __device__ int operator+(e@, WIDE) { return 2; }", "none@ + 1L"),
    ("struct s@ { void send@(cudaStream_t); };" + PROBE % "&T::send@", "has@<s@>::n"),
    ("struct s@ {}; auto host@(s@) { return 0; }" + PROBE % "host@(T())", "has@<s@>::n"),
    ("template <class> struct s@ {}; template <> struct s@<int> { int n; cudaStream_t s; };" + PROBE % "T::n", "has@<s@<int>>::n"),
    ("__device__ int f@(double); long f@(WIDE) { return 0; }", "sizeof(f@(1L)) / 4"),
    ("namespace in@ { using namespace cuda::std; constexpr int lcm(double, double) { return 1; } }", "in@::lcm(2, 2)"),
]  # fmt: skip
# So it is with these, each of which needs a source of its own.
RELYING_ALONE = [
    ("struct s@ { int n; s@(cudaStream_t); };", "2 - __is_aggregate(s@)"),
    ("struct s@ { s@(WIDE); }; short f@(s@); char f@(...);", "sizeof(f@(1L))"),
    ("struct s@ { char c; } __attribute__((aligned(sizeof(WIDE) / 4)));", "alignof(s@)"),
    ("""#include <utility>
        struct s@ { int n = 1; template <int> __device__ int get() { return 2; } };
        template <> struct std::tuple_size<s@> { static constexpr WIDE value = 1; };
        template <> struct std::tuple_element<0, s@> { using type = int; };""", "[] { auto [n] = s@(); return n; }()"),
]  # fmt: skip
# Each is 2, with or without what is left out.
INDEPENDENT = [
    (PLAN + "template <> struct plan@<float> { cudaStream_t stream; };", "2 * plan@<int>::n"),
    (PLAN + "template <> struct plan@<thrust::complex<float>> {};", "2 * plan@<int>::n"),
    (PICK + "__device__ int unused@() { return pick@(1L); }", "2"),
    ("__device__ int f@(int) { return 2; } __device__ int f@(const __nv_fp8_e4m3 &v) { return 1; }", "f@(1)"),
    ("struct r@ { curandState s; }; __device__ int f@(long) { return 2; } __device__ int f@(r@ *) { return 1; }", "f@(1)"),
    ("__device__ int f@(int) { return 2; } void f@(thrust::host_vector<int> &v) {}", "f@(1)"),
    ("cudaEvent_t start@; struct s@ { int start@ = 2; };", "s@().start@"),
    ("cudaEvent_t start@; __device__ int f@(int start@) { return start@; }", "f@(2)"),
    ("namespace host@ { struct s@ { cublasHandle_t h; }; } struct s@ { int n = 2; };", "s@().n"),
    ("\n#ifdef __NVCC__\nenum { n@ = 2 };\n#endif", "n@"),
    ("void host@(int n = true ? (1) : 2) {} enum { n@ = 2 };", "n@"),
    ("int min(int a, int b) { return 0; }", "min(2, 3)"),
    ("struct s@ { int n; s@(int); __device__ s@() : n(2) {} }; s@::s@(int) : n(cudaFree(0)) {}", "s@().n"),
    ("__device__ int f@(double); long f@(long) { return cudaFree(0); }", "sizeof(f@(1L)) / 4"),
    ("int host@() { return 0; } __host__ __device__ int both@() { return host@(); }", "2"),
    ("struct s@ { int n; __device__ s@() {} }; __device__ s@ v@;", "v@.n + 2"),
    ("__attribute__((host, device)) int f@() { return 1; } __attribute__((constant)) int n@ = 1;", "f@() + n@"),
]  # fmt: skip


def with_kernels(cases, first=0):
    text = "#include <cuda/std/cstdint>\n"
    for n, (declarations, expression) in enumerate(cases, first):
        case = f"{declarations}\n__global__ void k@(int *x) {{ *x = {expression}; }}\n"
        text += f'#line 1 "case@"\n{case}'.replace("@", f"_{n}").replace("WIDE", "cuda::std::int64_t")
    return text


class Sources(Case):
    def command(self, text, *flags, name="k.cu", output="k.kpb"):
        return [*KPORTCC, *(flags or ["--targets", "x86-64"]), self.write(name, text).name, "-o", output]

    def test_host_code_is_skipped(self):
        self.write("helpers.cuh", HELPERS)
        expected = {
            "from_macro": [8, 0],
            "after_it_all": [5, 32767],
            "overloaded": [1, 0],
            "overloaded_2": [2, 0],
        }
        for text in (SOURCE_WITH_HOST_CODE, "\ufeff" + SOURCE_WITH_HOST_CODE.replace("\n", "\r\n")):
            flags = ["--targets", "x86-64", "-MD", "--skip-header", "some_host_*.h"]
            self.output(*self.command(text, *flags, name="my k.CU"), quiet=True)
            self.assertEqual(self.results("k.kpb", 1, 1, 2, list(expected), DEVICES["pthreads"]), expected)
            self.has((self.folder / "k.d").read_text(), r"my\\ k.CU", "helpers.cuh")

    def test_what_kport_lacks_is_refused_by_name_at_its_line(self):
        self.write("helpers.cuh", HELPERS)
        start = '#include "helpers.cuh"\n#include <cub/cub.cuh>\n#include <mma.h>\nusing namespace nvcuda;\nint host() { return 1; } __global__ void child() {}\n'

        def refuses(cases):
            source = start + "".join(
                f"__global__ void k{n}(int *x) {{ {body} }}\n" for n, body in enumerate(cases)
            )
            self.has(
                self.refusal(self.command(source)),
                *(f"k.cu:{6 + n}:\\d+: {message}" for n, message in enumerate(cases.values())),
            )

        refuses(
            {
                "*x = tex1Dfetch<int>(x[1], 0);": "error: kport has no textures",
                'asm("trap;");': "error: inline PTX",
                "wmma::fragment<wmma::accumulator, 16, 16, 16, float> f;": "error: kport has no tensor cores",
                "child<<<1, 1>>>();": "error: a kernel cannot launch a kernel",
                "__shared__ cub::BlockReduce<int, 64>::TempStorage room;": "error: kport has no CUB",
                "thrust::swap(x[0], x[1]);": "error: kport has no Thrust",
            }
        )
        refuses(
            {
                "*x = *(int *)malloc(4);": "error: a kernel has no heap, so no malloc",
                "*x = lane();": "note: kernel 'k1' gets there",
                "*x = host();": "error: .*'host', which is host code",
            }
        )
        self.refusal(self.command("__managed__ int n; __global__ void k() {}"), "k.cu:1:", "no __managed__")

    def test_a_kernel_that_relies_on_what_is_left_out_is_refused(self):
        errors = self.refusal(self.command(with_kernels(RELYING)))
        for n, case in enumerate(RELYING):
            with self.subTest(case):
                standard = re.search("gcd|lcm", case[0])
                self.has(
                    errors, f"error: what '{standard[0]}'" if standard else f"error: what '\\w+_{n}' means"
                )
        for case in RELYING_ALONE:
            self.refusal(
                self.command(with_kernels([case])), "s_0", "libcu++" if "WIDE" in case[0] else "runtime API"
            )

    def test_what_is_left_out_harms_no_other_kernel(self):
        sound = ("struct s@ {}; int host@(s@) { return cudaFree(0); }" + PROBE % "host@(T())", "has@<s@>::n")
        for cases in (INDEPENDENT, [sound]):
            self.output(*self.command(with_kernels(cases)), quiet=True)
            expected = {f"k_{n}": [2] for n in range(len(cases))}
            self.assertEqual(self.results("k.kpb", 1, 1, 1, list(expected), DEVICES["pthreads"]), expected)

    def test_what_nvcc_refuses_gives_no_value(self):
        for case, error in [
            (('static_assert(sizeof(int) == 2, "narrow");', "1"), "static assertion failed.*narrow"),
            (
                ("__device__ int f(double) { return 1; } int f(long) { return 2; }", "f(1L)"),
                "'f', which is host code",
            ),
            (
                ("__device__ int f() { return 2; } __device__ int v = f();", "v"),
                "'v' has a dynamic initialiser",
            ),
            (
                ("struct s { int n; __device__ s() : n(2) {} }; __constant__ s v[3];", "v->n"),
                "'v' has a dynamic",
            ),
        ]:
            self.has(self.refusal(self.command(with_kernels([case]))), error)

    def test_a_specialisation_that_is_left_out_is_named_as_the_cause(self):
        special = "\ntemplate <> struct plan@<float> { enum { n = 2 }; thrust::device_vector<float> v; };"
        self.has(
            self.refusal(self.command(with_kernels([(PLAN + special, "plan@<float>::n")]))),
            "k.cu:5:.*left out a specialisation of 'plan_0'.*\n.*k.cu:4:.*kport has no Thrust",
        )

    def test_a_host_overload_is_passed_over_in_hip(self):
        source = "__device__ int f(double) { return 2; } int f(long) { return 1; } __global__ void k(int *x) { *x = f(1L); }"
        self.output(*self.command(source, name="k.hip"), quiet=True)
        self.assertEqual(self.results("k.kpb", 1, 1, 1, ["k"], DEVICES["pthreads"]), {"k": [2]})

    def test_marks_may_be_attributes(self):
        source = """__attribute__((global)) __attribute__((launch_bounds(4, 2))) void k(int *x) {
            __attribute__((%s)) int s[4];
            s[threadIdx.x] = threadIdx.x;
            __syncthreads();
            x[threadIdx.x] = s[3 - threadIdx.x];
        }"""
        self.output(*self.command(source % "shared"), quiet=True)
        self.assertEqual(self.results("k.kpb", 1, 4, 4, ["k"], DEVICES["pthreads"]), {"k": [3, 2, 1, 0]})
        self.has(
            self.attempt(RUN_KERNELS, "k.kpb", 1, 5, 5, "k", env=DEVICES["pthreads"]).stdout, "limit is 4"
        )
        self.refusal(self.command(source % "aligned(16), shared", "-w"), "k.cu:2:", "write __shared__")

    def test_only_well_known_headers_may_be_missing(self):
        source = "#include <%s>\n__global__ void k(int *x) {\n#ifdef TUNED\n*x = 2;\n#endif\n}"
        self.write("own/thrust/version.h", "#error not for kport")
        for header in ("cuda/tuning.h", "texture_sizes.h", "cub/mine.h", "mma.h"):
            if header.endswith(("tuning.h", "sizes.h")):
                self.refusal(self.command(source % header), "k.cu:1:", f"--skip-header {header}")
            self.write(f"own/{header}", "#include <thrust/version.h>\n#define TUNED")
            self.output(*self.command(source % header, "--targets", "x86-64", "-Iown"), quiet=True)
            self.assertEqual(self.results("k.kpb", 1, 1, 1, ["k"], DEVICES["pthreads"]), {"k": [2]})

    def test_a_kernel_for_later_cards_only_is_not_empty_in_silence(self):
        source = "__global__ void k(int *x) {\n#if __CUDA_ARCH__ >= 800\n*x = 8;\n#endif\n}"
        self.has(self.attempt(*self.command(source)).stderr, "k.cu:1:.*warning: kernel 'k' is empty")
        self.refusal(self.command(source, "-Werror"), "error: kernel 'k' is empty")
        self.output(*self.command(source, "--targets", "x86-64", "-D__CUDA_ARCH__=800"), quiet=True)
        self.assertEqual(self.results("k.kpb", 1, 1, 1, ["k"], DEVICES["pthreads"]), {"k": [8]})

    def test_a_template_needs_its_flag(self):
        source = "namespace n {\ntemplate <class T, int N> __global__ void __launch_bounds__(N) fill(T *x) { x[threadIdx.x] = N; } }"
        self.refusal(self.command(source), "k.cu:2:", "--instantiate 'NAME=n::fill<ARGUMENTS>'")
        flags = [
            "--targets",
            "x86-64",
            "--instantiate",
            "two=n::fill<int, 2>",
            "--instantiate=nine=n::fill<int,9>",
        ]
        self.output(*self.command(source, *flags), quiet=True)
        self.assertEqual(
            self.results("k.kpb", 1, 2, 2, ["two", "nine"], DEVICES["pthreads"]),
            {"two": [2, 2], "nine": [9, 9]},
        )
        self.has(
            self.attempt(RUN_KERNELS, "k.kpb", 1, 3, 4, "two", env=DEVICES["pthreads"]).stdout, "limit is 2"
        )
        for wrong, part in [
            ("a=n::fill<int>", "--instantiate:1:"),
            ("a b=n::fill<int, 1>", "takes a name"),
            ("a=f); int g(", "takes a name"),
        ]:
            self.refusal(self.command(source, "--instantiate", wrong), part)

    def test_the_host_passes_structs_and_variables_and_never_strides(self):
        source = """#include <torch/extension.h>
            struct step { short by; float2 pair; };
            __constant__ int offset; __device__ int count;
            __global__ void k(step s, at::PackedTensorAccessor32<int, 2> x, int n) {
                const int i = blockIdx.x * blockDim.x + threadIdx.x;
                if (i < n) x[i / 10][i % 10] = i * s.by + int(s.pair.y) + offset, atomicAdd(&count, 1);
                if (i == 7) printf("%s %d of %u\\n", "thread", i, n), printf("100%%\\n");
                assert(n != 1);
            }"""
        self.output(*self.command(source, *FAMILIES, output="k.kp.c"), quiet=True)
        self.write(
            "main.c",
            r"""#include "k.kp.h"
            #include <stdio.h>
            int main(void) {
                kp_device *device;
                kp_queue *queue;
                if (kp_device_open(NULL, &device) || kp_queue_create(device, KP_QUEUE_BLOCKING, &queue))
                    return 1;
                const struct { short by; _Alignas(8) float x; float y; } s = {2, 0, 5};
                const struct { int *first, sizes[2], strides[2]; } x = {kp_alloc(device, KP_MEM_PINNED, 4000), {100, 10}, {10, 1}};
                int count = 0;
                if (offset_write(queue, &(int){10000}) || k_launch(queue, kp_over(1000), &s, &x, 1000) ||
                    k_launch(queue, kp_frames(1, 5), &s, &x, 1000) || count_read(queue, &count))
                    return puts(kp_last_error());
                printf("%d %d\n", x.first[999], count);
                if (k_launch(queue, kp_threads_nd(KP_VEC(1), KP_VEC(4, 3, 2)), &s, &x, 4) || count_read(queue, &count) || count != 1029)
                    return 1;
                puts(k_launch(queue, kp_exact((kp_workdiv){KP_VEC(1), KP_VEC(2), KP_VEC(2)}), &s, &x, 4) ? kp_last_error() : "");
                puts(k_launch(queue, kp_frames(1, 1 << 20), &s, &x, 4) ? kp_last_error() : "");
                puts(k_launch(queue, kp_over(1), &s, &x, 1) ? kp_last_error() : "");
                return 0;
            }""",
        )
        self.link("main.c", "k.kp.c", "-o", "program")
        for env in RUNS.values():
            self.has(
                self.output("./program", env=env),
                "^thread 7 of 1000\n100%\n",
                "\n12003 1005\n.*one element.*\n.*threads in a block[\\s\\S]*k.cu:8.*n != 1",
            )

    def test_old_sums_in_step_and_grid_barriers(self):
        source = """#include <cooperative_groups.h>
            __device__ void last_steps(volatile int *s, int t) {
                for (int half = 32; half; half /= 2) s[t] += s[t + half];
            }
            __global__ void in_step(int *x) {
                __shared__ int s[64];
                s[threadIdx.x] = threadIdx.x;
                __syncthreads();
                if (threadIdx.x < 32) last_steps(s, threadIdx.x);
                if (threadIdx.x == 0) x[blockIdx.x] = s[0];
            }
            __global__ void whole_grid(int *x) { cooperative_groups::this_grid().sync(); }"""
        self.output(*self.command(source, *FAMILIES), quiet=True)
        for device, env in RUNS.items():
            self.assertEqual(
                self.results("k.kpb", 2, 64, 2, ["in_step"], env), {"in_step": [2016, 2016]}, device
            )
        self.has(
            self.attempt(RUN_KERNELS, "k.kpb", 1, 1, 1, "whole_grid", env=DEVICES["pthreads"]).stdout,
            "set `cooperative`",
        )

    def test_hip_has_the_devices_own_warp(self):
        source = """#include <hip/hip_runtime.h>
            __global__ void k(int *x) {
                HIP_DYNAMIC_SHARED(float, largest)
                int sum = 1;
                for (int half = warpSize / 2; half; half /= 2) sum += __shfl_xor(sum, half);
                const int votes = __popcll(__ballot(hipThreadIdx_x % 2));
                if (!threadIdx.x) *largest = 0;
                __syncthreads();
                atomicMax(largest, float(threadIdx.x));
                __syncthreads();
                const int2 v = 2 * make_int2(sum, votes) - make_int2(sum, 0);
                if (!threadIdx.x) x[0] = v.x, x[1] = v.y, x[2] = int(*largest), x[3] = v == warpSize + 0;
            }
            int main() { hipLaunchKernelGGL(k, dim3(1), dim3(64), 0, 0, nullptr); }"""
        self.output(*self.command(source, *FAMILIES, name="k.hip"), quiet=True)
        for device, env in RUNS.items():
            lanes = 64 if device == "gfx90a" else 32
            self.assertEqual(
                self.results("k.kpb", 1, 64, 4, ["k"], env), {"k": [lanes, lanes, 63, 1]}, device
            )


# A sum and a count over what the source takes for a warp, which %s calls LANES.
OVER_A_WARP = """#include <hip/hip_runtime.h>
#include <hip/hip_cooperative_groups.h>
%s
__global__ void k(int *x) {
    int sum = 1;
    for (int half = LANES / 2; half; half /= 2) sum += __shfl_xor(sum, half);
    const unsigned long long votes = __ballot(threadIdx.x != 64 - LANES), all = __ballot_sync(~0ULL, 1);
    const int together = cooperative_groups::coalesced_threads().size(), first = __shfl(threadIdx.x, LANES);
    if (threadIdx.x == 64 - LANES)
        x[0] = sum, x[1] = __popcll(votes) + 1, x[2] = __popcll(all), x[3] = together, x[4] = 64 - first;
}
__global__ void plain(int *x) { *x = LANES; }"""
EITHER = "#if %s\n#define %s %d\n#else\n#define %s %d\n#endif\n"


def either(condition, lanes, name="LANES"):
    return EITHER % (condition, name, lanes, name, 96 - lanes)


class Macros(Case):
    def check_lanes(self, head, lanes, *flags, devices=("pthreads",)):
        targets = FAMILIES if len(devices) > 1 else ["--targets", "x86-64"]
        built = self.attempt(
            *KPORTCC, *targets, *flags, self.write("k.hip", OVER_A_WARP % head), "-o", "k.kpb"
        )
        self.assertEqual(built.returncode, 0, built.stderr)
        self.assertEqual("have 64 lanes" in built.stderr, lanes == 64 and not flags, head)
        for device in devices:
            with self.subTest(f"{head} on {device}"):
                if lanes == 64 and device in ("sm_75", "gfx1100"):
                    self.has(
                        self.attempt(RUN_KERNELS, "k.kpb", 1, 64, 5, "k", env=RUNS[device]).stdout, "warp"
                    )
                    self.assertEqual(self.results("k.kpb", 1, 1, 1, ["plain"], RUNS[device])["plain"], [64])
                else:
                    self.assertEqual(self.results("k.kpb", 1, 64, 5, ["k"], RUNS[device])["k"], [lanes] * 5)

    def test_a_hip_source_that_asks_for_the_card_has_32_lanes_everywhere(self):
        head = either("defined(__GFX8__) || defined(__GFX9__)", 64)
        sure = "static_assert(warpSize == LANES && __AMDGCN_WAVEFRONT_SIZE__ == LANES && __gfx1100__);"
        self.check_lanes(head + sure, 32, devices=list(RUNS))
        self.check_lanes(head, 64, "-D__gfx942__")
        self.write("library/lanes.h", either("__GFX11__", 32))
        self.check_lanes("#include <lanes.h>\nstatic_assert(warpSize == 32);", 32, "-isystem", "library")

    def test_a_hip_source_that_counts_on_64_lanes_gets_them_or_is_refused(self):
        head = either("defined(__HIP_PLATFORM_AMD__)", 64)
        self.check_lanes(head, 64, devices=list(RUNS))
        self.check_lanes("constexpr int kWavefrontSize = 64, LANES = kWavefrontSize;", 64)
        last_step = "#ifdef __AMDGCN__\n__device__ int across(int v) { return __shfl_xor(v, 32); }\n#endif\n"
        self.check_lanes(last_step + "enum { LANES = __AMDGCN_WAVEFRONT_SIZE };", 64)
        others = "#define MAX_WARP_SIZE 64\n#define WARP_SIZE 64\n#ifdef __HIP__\n#define TILE 64\n#endif\n"
        self.check_lanes(others + "#define LANES warpSize", 32)
        self.check_lanes("template <int WarpSize = 64> struct plan;\n#define LANES 32", 32)
        both = self.write(
            "k.hip", OVER_A_WARP % "#define WAVE_SIZE 64\n#define LANES __AMDGCN_WAVEFRONT_SIZE"
        )
        self.refusal([*KPORTCC, both, "-o", "k.kpb"], "k.hip:3:", "=32 or =64")

    def test_the_ways_to_count_on_64_lanes(self):
        amd = "#ifdef __HIP_PLATFORM_AMD__\n#define %s %s\n#else\n#define %s %s\n#endif\n"
        asks = "#define LANES warpSize\n"
        helper = "__device__ int step(int v) { %s; return v; }\n"
        for head in [
            asks + helper % "for (int d = 32; d; d /= 2) v += __shfl_xor(v, d, 64)",
            asks + helper % "if (threadIdx.x < 64) v += __shfl_down(v, 32u)",
            amd % ("LANES", "(1 << 6)", "LANES", "32"),
            amd % ("BITS", 6, "BITS", 5) + "#define LANES (1 << BITS)",
            amd % ("LAST", "0x3f", "LAST", 31) + "#define LANES (LAST + 1)",
            "enum { WAVE = 0x40, LANES = WAVE };",
            "#define WARP_SIZE 64\n#define LANES WARP_SIZE\n" + helper % "v %= warpSize",
        ]:
            self.check_lanes(head, 64)
        self.check_lanes(asks + helper % "if (warpSize > 32) { v++; v += __shfl_down(v, 32); }", 32)
        self.check_lanes(amd % ("ORDER", 6, "ORDER", 5) + asks, 32)
        self.check_lanes("#define LANES __builtin_amdgcn_wavefrontsize()", 32)
        both = self.write(
            "k.hip", OVER_A_WARP % ("#define WAVE 32\n" + helper % "v = __shfl_up(v, 32)" + asks)
        )
        self.refusal([*KPORTCC, both, "-o", "k.kpb"], "k.hip:4:", "=32 or =64")

    def test_the_vendors_macros_hold_on_every_target(self):
        host = "__x86_64__ && __SSE2__" if platform.machine() == "x86_64" else "__aarch64__"
        everywhere = f"{host} && !__NVPTX__ && !__SPIRV__ && __SIZEOF_INT128__ && __ARM_FEATURE_SVE == 2"
        conditions = {
            "k.cu": "__NVCC__ && CUDART_VERSION == 12080 && __CUDA_ARCH_LIST__ == 750 && !__AMDGCN__ && !__HIP__",
            "k.hip": "HIP_VERSION / 100000 == 604 && __HIP_ARCH_HAS_WARP_BALLOT__ && __AMDGCN__ && !__CUDA_ARCH__",
        }
        self.write("first.h", "#if __CUDACC__ || __HIPCC__\n#define EARLY\n#endif\n__device__ int early();")
        for name, condition in conditions.items():
            source = f"#if !({everywhere} && {condition} && defined(EARLY))\n#error\n#endif\n__global__ void k() {{}}"
            flags = [
                "--targets",
                "x86-64,aarch64,sm_70,gfx90a,spirv",
                "-D__ARM_FEATURE_SVE=2",
                "-include",
                "first.h",
            ]
            self.output(*KPORTCC, *flags, self.write(name, source), "-o", "k.kpb", quiet=True)

    def test_hip_and_cuda_in_one_module_each_have_their_own_warp(self):
        counts = "__global__ void %s(int *x) { *x = __popcll(__ballot(1)); }"
        scoped = """__global__ void sums(int *x) {
            __hip_atomic_fetch_add(x, 2, __ATOMIC_RELAXED, __HIP_MEMORY_SCOPE_AGENT);
            __hip_atomic_fetch_add((float *)x + 1, 0.5F, __ATOMIC_ACQ_REL, __HIP_MEMORY_SCOPE_WORKGROUP);
        }"""
        sources = self.write("a.hip", counts % "wide" + scoped), self.write("b.cu", counts % "narrow")
        self.output(*KPORTCC, *FAMILIES, *sources, "-o", "k.kpb", quiet=True)
        for device, env in RUNS.items():
            self.assertEqual(
                self.results("k.kpb", 1, 64, 2, ["wide", "narrow", "sums"], env),
                {"wide": [64 if device == "gfx90a" else 32, 0], "narrow": [32, 0], "sums": [128, 0x42000000]},
            )
