"""Kernels in C++, and modules of several sources. The conformance suite runs more of both."""

import pathlib

from support import DEVICES, EVERYWHERE, HEADER, KPORT, KPORTCC, RUN_KERNELS, SOURCE, Case, long_test

CPP_HEADER = "#include <kport/kernel.hpp>\n"
HOST = ["--targets", "x86-64"]
FAMILIES = ["--targets", "x86-64,cuda,gfx90a,gfx1100,spirv", "--check"]


def kernel(body, name="k"):
    return f"KP_KERNEL void {name}(kp_acc acc, int *x) {{ {body} }}\n"


class Modules(Case):
    def command(self, files, *flags):
        for name, text in files.items():
            self.write(name, text)
        sources = [name for name in files if not name.endswith((".h", ".hpp"))]
        return [*KPORTCC, *sources, "-o", "k.kpb", *(flags or HOST)]

    def refused(self, files, *patterns):
        self.has(self.refusal(self.command(files)), *patterns)

    def everywhere(self, files, expected, *flags):
        self.output(*self.command(files, *FAMILIES, *flags), quiet=True)
        words = max(16, *map(len, expected.values()))
        for device, env in EVERYWHERE.items():
            found = self.results("k.kpb", 1, 1, words, list(expected), env)
            self.assertEqual({name: found[name][: len(expected[name])] for name in found}, expected, device)

    def failure(self, name, env):
        return self.attempt(RUN_KERNELS, "k.kpb", 1, 1, 16, name, env=env).stdout


class SeveralSources(Modules):
    def test_conflicts_name_both_places(self):
        caller = HEADER + "int f(int);\nextern int table[4];\n" + kernel("*x = f(table[1]);")
        table = HEADER + "KP_DEVICE_GLOBAL int table[4];\n"
        function = "int f(int n) { return n; }\n"
        for others, patterns in [
            (
                {"b.c": table + function, "c.c": "\n" + function},
                ["c.c:2:5: error: 'f' is defined in both", "b.c:3:5: note"],
            ),
            (
                {"b.c": table + function, "c.c": table},
                ["c.c:2:.* 'table' is defined in both", "b.c:2:.*note"],
            ),
            ({"b.c": table}, ["a.c:4:.* cannot call 'f', which no source", "a.c:2:5: note"]),
            ({"b.c": function}, ["a.c:4:.* cannot use 'table', which no source", "a.c:3:12: note"]),
            ({"b.c": table + "int f(float x) { return x; }"}, ["a.c:4:.* other types", "b.c:3:.*note"]),
            ({"b.c": table.replace("4", "2") + function}, ["a.c:3:.* 16 bytes here, and 8", "b.c:2:.*note"]),
            ({"b.c": table + "int f;"}, ["a.c:2:.* a function in one source", "b.c:3:.*note"]),
            ({"b.cpp": table + function}, ["a.c:4:.* cannot call 'f'", 'b.cpp:3:.*extern "C"']),
            ({"b.c": table + function + "static " + kernel("")}, ["b.c:4:.* both be 'k'", "a.c:4:.*note"]),
        ]:
            with self.subTest(patterns[0]):
                self.refused({"a.c": caller, **others}, *patterns)

    def test_a_variable_that_a_header_defines_is_not_doubled_in_silence(self):
        for start in ("", "static "):
            files = {
                "shared.h": HEADER + start + "KP_DEVICE_CONSTANT int scale = 2;\n",
                "a.c": '#include "shared.h"\n' + kernel("*x = scale;"),
                "b.c": '#include "shared.h"\n' + kernel("*x = scale;", "other"),
            }
            self.refused(files, "shared.h:2:.*'scale'", "declare it extern")

    def test_calls_between_sources_are_inlined(self):
        helper = "float twice(float x) { return 2 * x; }\n"
        loop = (
            HEADER
            + "float twice(float);\nKP_KERNEL void k(kp_acc acc, kp_idx n, float *x) {\nkp_for_elements(i, acc, n) x[i] = twice(x[i]); }\n"
        )
        codes = []
        for files in ({"a.c": loop, "b.c": helper}, {"a.c": loop + helper}):
            self.output(*self.command(files, "--targets", "cuda"))
            codes.append([path.read_text() for path in self.images(self.folder / "k.kpb").values()])
        self.assertEqual(codes[0], codes[1])

    def test_the_dependency_file_covers_each_source(self):
        files = {
            "a.h": "",
            "b.hpp": "",
            "a.c": '#include "a.h"\n' + HEADER + kernel(""),
            "b.cpp": '#include "b.hpp"\n',
        }
        self.output(*self.command(files, *HOST, "-MD", "-MF", "k.d"))
        self.has((self.folder / "k.d").read_text(), r"k.kpb: a.c a.h", r"k.kpb: b.cpp [\s\S]*b.hpp")

    def test_a_source_keeps_its_own_names(self):
        own = (
            """#include <math.h>
            #include <stdlib.h>
            static float rsqrt(float x) { return x + 1; }
            static void sincos(int *x) { *x = 7; }
            enum { ldiv = 9 };
            static int div(int a) { return a + ldiv; }
            """
            + HEADER
            + kernel("x[0] = rsqrt(x[9] + 3); sincos(x + 1); x[2] = div(1); x[3] = rsqrtf(x[9] + 0.0625F);")
        )
        overloads = (
            HEADER
            + "__attribute__((noinline)) float sin(float x) { return x + 5; }\n"
            + kernel("x[0] = sin(float(x[9])); x[1] = int(100 * __builtin_sinf(x[9] + 1.0F));", "overloads")
        )
        self.everywhere({"a.c": own, "b.cpp": overloads}, {"k": [4, 7, 10, 4], "overloads": [5, 84]})


HOST_CODE_IN_C = r"""#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <threads.h>
#include <time.h>
static thread_local int calls;
__float128 scaled(__float128 x) { return x * (__int128)calls; }
static unsigned ticks(void) { unsigned low; __asm__("rdtsc" : "=a"(low) : : "rdx"); return low; }
unsigned now(void) __attribute__((alias("ticks")));
__attribute__((target_clones("avx2", "default"))) int first(int n) { int all[n]; return fscanf(stdin, "%d", all); }
__asm__(".text; pause");
int main(void) { return fclose(fopen("log", "w")) + (int)time(NULL); }
static int on_this_machine(void) { return 3; }
static int elsewhere(void) { return 3; }
int three(void) {
#ifdef __x86_64__
    return on_this_machine();
#else
    return elsewhere();
#endif
}
"""
HOST_CODE_IN_CPP = r"""#include <any>
#include <mutex>
#include <stdexcept>
#include <xmmintrin.h>
extern "C" int three();
int count();
inline const int devices = count();
template <class T> int id = count();
struct failure { virtual ~failure() {} };
struct bad : failure { float first(float *x) { return _mm_cvtss_f32(_mm_loadu_ps(x)); } };
thread_local std::mutex lock;
bool is_bad(failure *f, std::any a) try { return dynamic_cast<bad *>(f) || a.type() == typeid(*f) || id<bad>; }
catch (...) { throw bad(); }
constexpr int below_four(int n) { return n < 4 ? n : throw std::out_of_range("four"); }
"""


class HostCode(Modules):
    def test_what_no_kernel_reaches_may_do_anything(self):
        files = {
            "a.c": HOST_CODE_IN_C + HEADER + kernel("int n = -3; memcpy(x, &n, 4); *x = abs(*x);", "in_c"),
            "b.cpp": HOST_CODE_IN_CPP + CPP_HEADER + kernel("*x = three() + below_four(2);"),
        }
        self.everywhere(files, {"in_c": [3], "k": [5]}, "--targets", FAMILIES[1] + ",aarch64")

    @long_test
    def test_each_standard_header_may_be_included(self):
        folder = max(pathlib.Path("/usr/include/c++").iterdir())
        text = "".join(f"#include <{path.name}>\n" for path in sorted(folder.iterdir()) if path.is_file())
        for name, source in [("k.cpp", HEADER + kernel("*x = 1;")), ("k.hip", "__global__ void k() {}")]:
            self.output(*self.command({name: text + source}, *FAMILIES, "-w", "-std=c++20"))

    def test_a_kernel_that_reaches_it_is_refused_at_the_line(self):
        start = "#include <typeinfo>\nstruct a { virtual ~a(); }; struct b final : a {}; thread_local const int n = 1;\n"
        cases = {
            "*x = (long)&typeid(a);": "no typeid",
            "*x = *typeid(*(a *)x).name();": "no typeid",
            "*x = !dynamic_cast<b *>((a *)x);": "no dynamic_cast",
            "*x = (&n)[*x];": "no thread-local",
        }
        kernels = "".join(kernel(body, f"k{n}") for n, body in enumerate(cases))
        self.refused(
            {"k.cpp": start + CPP_HEADER + kernels},
            *(f"k.cpp:{4 + n}:\\d+: error: .*{error}" for n, error in enumerate(cases.values())),
        )


class Cpp(Modules):
    def test_printf_prints(self):
        source = r"""#include <cstdio>
            void log(const char *text, ...) { std::printf("%Lf %s", 1.0L, text), std::printf("\n"); }
            void say(const char *word) { printf("%s%%\n", word); }
            """
        body = r'std::printf("%d %u %lx %.1f %.2f %c ", *x - 1, ~0u, 1ul << 40, 1.5f, 0.25, 65); say("100");'
        self.output(*self.command({"k.cpp": source + CPP_HEADER + kernel(body)}, *FAMILIES), quiet=True)
        for env in EVERYWHERE.values():
            self.has(
                self.output(RUN_KERNELS, "k.kpb", 1, 1, 1, "k", env=env),
                "^-1 4294967295 10000000000 1.5 0.25 A 100%\n",
            )

    def test_what_a_gpu_cannot_do_is_refused_at_the_users_line(self):
        start = (
            CPP_HEADER
            + "#include <vector>\nstruct base { virtual int f() { return 1; } }; int later(); const int dynamic = later();\n"
        )
        cases = [
            ("return (*(base **)x)->f();", "virtual call"),
            ("return *new int(*x);", "no `new`"),
            ("if (*x) throw 1; return 0;", "cannot throw"),
            ("return dynamic;", "'dynamic' .* dynamic initialiser"),
            ("static const int first = *x; return first;", "::first' .* dynamic initialiser"),
            ("std::vector<int> v(*x); return v[0];", "no `new`"),
            ("return *x < 2 ? 1 : helper6(x + 1) * helper6(x + 2);", "recursion into 'helper6'"),
        ]
        source = start + "".join(
            f"static int helper{n}(int *x) {{ {body} }}\n" + kernel(f"*x = helper{n}(x);", f"k{n}")
            for n, (body, _) in enumerate(cases)
        )
        patterns = [
            rf"k.cpp:{4 + 2 * n}:\d+: error: .*{reason}.*\n(.*note.*\n)*k.cpp:{5 + 2 * n}:\d+: note: called from here"
            for n, (_, reason) in enumerate(cases)
        ]
        self.refused({"k.cpp": source}, *patterns)

    def test_signatures_and_names_are_checked(self):
        self.write("types.hpp", "struct owner { owner(const owner &); int n; };")
        for text, pattern in [
            ("KP_KERNEL void k(kp_acc, int &n) {}", "no reference"),
            ("KP_KERNEL void k(kp_acc, owner o) {}", "'o' .* not trivially copyable"),
            ("namespace a { " + kernel("", "b")[:-1] + " } " + kernel("", "a_b"), "both be 'a_b'"),
            ("template <class T> void k(kp_acc, T) {} KP_INSTANTIATE(one, k<int>)", "has KP_KERNEL"),
            ("struct s { static KP_KERNEL void k(kp_acc) {} };", "member of a class"),
        ]:
            with self.subTest(text):
                self.refused({"k.cpp": CPP_HEADER + '#include "types.hpp"\n' + text}, "k.cpp:3:.*" + pattern)
        self.refused(
            {"k.cpp": HEADER + "template <class T> KP_KERNEL void k(kp_acc, T) {}"}, "KP_INSTANTIATE"
        )

    def test_the_host_passes_functors_and_views(self):
        self.write(
            "steps.hpp",
            """#pragma once
            namespace steps {
            struct negate { int operator()(int x) const { return -x; } };
            struct base { const int *offset; };
            template <class T> struct shift : base { T by; T operator()(T x) const { return x + by + *offset; } };
            }""",
        )
        self.write(
            "k.cpp",
            CPP_HEADER
            + """#include "steps.hpp"
            namespace fit {
            KP_DEVICE_GLOBAL int extra;
            template <class F> KP_KERNEL_2D void map(kp_acc acc, F f, kp::view<int, 2> v) {
                for (auto [x, y, z] : kp::uniform_elements_nd(acc, KP_VEC(v.extent(1), v.extent(0))))
                    v(y, x) = f(v(y, x)) + extra;
            }
            KP_INSTANTIATE(negated, map<steps::negate>)
            KP_INSTANTIATE(again, map<steps::negate>)
            KP_INSTANTIATE(shifted, map<steps::shift<int>>)
            }""",
        )
        self.write(
            "main.cpp",
            r"""#include "k.kp.h"
            #include <cstdio>
            int main() {
                kp_device *device;
                kp_queue *queue;
                if (kp_device_open(nullptr, &device) || kp_queue_create(device, KP_QUEUE_BLOCKING, &queue))
                    return 1;
                int *x = (int *)kp_alloc(device, KP_MEM_PINNED, 7 * sizeof(int)), extra = 1000;
                for (int i = 0; i < 7; i++)
                    x[i] = i;
                const kp_launch all = kp_over_nd(KP_VEC(3, 2));
                if (fit_negated_launch(queue, all, {}, {x, 2, 3}) || fit_again_launch(queue, all, {}, {x, 1, 3}) ||
                    fit_extra_write(queue, &extra) || fit_shifted_launch(queue, all, {{x + 6}, 10}, {x + 1, {2, 1}, {3, 1}}))
                    return std::puts(kp_last_error());
                std::printf("%d %d %d %d", x[1], x[2], x[4], x[5]);
            }""",
        )
        self.output(*KPORTCC, *FAMILIES, "k.cpp", "-o", "k.kp.cpp", quiet=True)
        self.link("-std=c++17", "main.cpp", "k.kp.cpp", "-o", "program", compiler="g++")
        for device, env in EVERYWHERE.items():
            self.assertEqual(self.output("./program", env=env), "1017 2 1012 -5", device)

    @long_test
    def test_eigen(self):
        flags = ["-I/usr/include/eigen3"]
        source = (SOURCE / "tests/tools/cpp/eigen.cpp").read_text()
        self.everywhere(
            {"k.cpp": source},
            {"solvers": [1, 1, 1, 1], "decompositions": [1, 1, 1], "geometry": [1, 1]},
            *flags,
        )
        line = source.splitlines().index("    x[0] = v(x[9] + 3);") + 1
        for env in EVERYWHERE.values():
            self.has(self.failure("past_the_end", env), f"error: .*k.cpp:{line}", "index < size")

    def test_a_thread_that_fails_ends_and_the_others_go_on(self):
        source = (
            CPP_HEADER
            + "#include <cassert>\nstatic int checked(int t) {\n assert(t != 2); return t + 1; }\n"
            + kernel(
                "const int t = int(kp_index(acc, KP_BLOCK_THREADS).x), own = checked(t);"
                'const int count = kp_sync_block_count(acc, own); if (t == 0) kp_printf(acc, "%d went on\\n", count);'
            )
        )
        self.output(*self.command({"k.cpp": source}, *FAMILIES))
        for device, env in EVERYWHERE.items():
            with self.subTest(device):
                shown = self.attempt(RUN_KERNELS, "k.kpb", 1, 8, 1, "k", env=env).stdout
                self.has(shown, "7 went on", "k.cpp:4", "t != 2")

    def test_checking_holds_each_index_of_a_view_to_its_extent(self):
        source = CPP_HEADER + kernel("kp::view<int, 2> v(x, 4, 3);\n v(1, v(0, 0) + 3) = 1;")
        source += "namespace n { template <class T> T last(int i) { static constexpr T table[2] = {1, 2}; return table[i]; } }\n"
        self.output(
            *self.command({"k.cpp": source + kernel("*x = n::last<int>(*x + 2);", "named")}, *HOST, "--check")
        )
        self.has(self.failure("k", EVERYWHERE["checked"]), "k.cpp:3", "index 3 of a view's axis that has 3")
        self.has(self.failure("named", EVERYWHERE["checked"]), r"n::last<int>\(int\)::table")

    def test_ranges_are_vectorised_and_split(self):
        source = (
            CPP_HEADER
            + """namespace fit {
            KP_KERNEL void halve(kp_acc acc, kp::view<float, 1> v) {
                for (kp_idx i : kp::uniform_elements(acc, v.size()))
                    while (v(i) > 1) v(i) /= 2;
                }
            KP_KERNEL void turn(kp_acc acc, kp_idx n, int *x) {
                KP_SHARED(int, tile, 256);
                for (kp_idx group : kp::uniform_groups(acc, n)) {
                    for (auto e : kp::uniform_group_elements(acc, group, n)) tile[e.local] = x[e.global];
                    kp_sync_block(acc);
                    for (auto e : kp::uniform_group_elements(acc, group, n)) x[e.global] = tile[255 - e.local];
                    kp_sync_block(acc);
                }
            }}"""
        )
        done = self.attempt(*self.command({"k.cpp": source}, "--targets", "x86-64-v3", "--report"))
        self.has(
            done.stdout + done.stderr,
            "kernel fit_halve\n.*k.cpp:4: vectorised",
            "kernel fit_turn(\n .*)*split into loops",
        )

    def test_gdb_shows_demangled_frames(self):
        source = (
            CPP_HEADER
            + "namespace n { template <class T> T more(T x) {\n return x + 41; } }\n"
            + kernel("*x = n::more(*x + 1);")
        )
        self.output(*self.command({"k.cpp": source}, *HOST, "-g"))
        commands = ["set breakpoint pending on", "break k.cpp:3", "run", "bt"]
        options = [word for command in commands for word in ("-ex", command)]
        shown = self.output(
            "gdb",
            "-nx",
            "-batch",
            *options,
            "--args",
            RUN_KERNELS,
            "k.kpb",
            1,
            1,
            1,
            "k",
            env=DEVICES["pthreads"],
        )
        self.has(shown, r"n::more<int> \(x=1\)", r"#1 .* k \(acc=")

    def test_each_suffix_of_cpp_is_read_as_cpp(self):
        for name in ("k.cc", "k.cxx", "k.CPP"):
            self.output(
                *self.command(
                    {name: "\ufeff" + CPP_HEADER.replace("\n", "\r\n") + "namespace n {" + kernel("") + "}"}
                )
            )
            self.has(self.output(KPORT, "inspect", "k.kpb"), "n_k")
