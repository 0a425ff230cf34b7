"""kportcc as a user meets it: flags, files, errors and generated C."""

import os
import re

from support import DEVICES, HEADER, INCLUDE, KPORT, KPORTCC, RUN_KERNELS, SCENARIOS, Case, mark_kernel

HOST = ["--targets", "x86-64" if os.uname().machine == "x86_64" else "aarch64"]

MAIN = """
#include <stdio.h>
int main(void) {
    kp_device *device;
    kp_queue *queue;
    if (kp_device_open("pthreads", &device) || kp_queue_create(device, KP_QUEUE_BLOCKING, &queue))
        return 1;
    int *x = (int *)kp_alloc(device, KP_MEM_PINNED, 64);
    if (%s)
        return puts(kp_last_error());
    printf("%%d", *x);
    return 0;
}
"""

DAMAGED_BACK_END = """
#define _GNU_SOURCE
#include <dlfcn.h>
#include <stdlib.h>
#define FROM_LLVM(type, name) ((type (*)())dlsym(RTLD_NEXT, name))
static int is_unlucky;
int LLVMVerifyModule(void *module, int action, char **message) {
    is_unlucky = !!FROM_LLVM(void *, "LLVMGetNamedFunction")(module, "kp_simple_unlucky");
    return FROM_LLVM(int, "LLVMVerifyModule")(module, action, message);
}
void *LLVMGetBufferStart(void *buffer) {
    unsigned *start = FROM_LLVM(unsigned *, "LLVMGetBufferStart")(buffer);
    if (is_unlucky)
        DAMAGE;
    return start;
}
"""


class Refusals(Case):
    def refuse(self, source, *parts):
        """The one error is at the line that ends in `//!`."""
        source = HEADER + "#include <stdio.h>\n#include <stdlib.h>\n#include <assert.h>\n" + source
        line = next(n for n, text in enumerate(source.splitlines(), 1) if text.endswith("//!"))
        self.write("bad.c", source)
        errors = self.refusal([*KPORTCC, "bad.c", "-o", "bad.kp.c"], f"bad.c:{line}:", *parts)
        self.assertEqual(len(re.findall(r":\d+: error: ", errors)), 1, errors)
        self.assertEqual(os.listdir(self.folder), ["bad.c"])

    def refuse_body(self, statement, *parts, before=""):
        self.refuse(f"{before}\nKP_KERNEL void k(kp_acc acc, int n, int *x) {{\n{statement} //!\n}}", *parts)

    def test_what_a_gpu_cannot_do(self):
        for statement, part in [
            ("*x = missing;", "undeclared"),
            ("int a[n]; a[0] = 1; *x = a[0];", "variable-length"),
            ("*x = (int)(n * 1.5L);", "long double"),
            ("*x = (int)(((__int128)n << 70) / n);", "128-bit"),
            ("*x = rand();", "rand"),
            ('printf("%d", n);', "kp_printf"),
            ("assert(n);", "kp_assert"),
            ("__builtin_trap();", "kp_assert"),
            ('__asm__("nop");', "assembler"),
            ("(*(void (**)(void))x)();", "function pointer"),
            ("static int calls; *x = calls++;", "KP_DEVICE_GLOBAL"),
            ("*x = (n ? kp_divide_up : kp_round_up)(n, 2);", "function pointer"),
            ("*x = (int)__builtin_readcyclecounter();", "no builtin for 'readcyclecounter'"),
            ("*x = (int)((_BitInt(100))n * n);", "over 64 bits"),
            ("__atomic_fetch_add((char *)x, 1, __ATOMIC_RELAXED);", "32 and 64 bits only"),
        ]:
            with self.subTest(statement):
                self.refuse_body(statement, part)

    def test_what_only_the_host_has(self):
        self.refuse_body("*x = elsewhere;", "elsewhere", before="extern int elsewhere;")
        self.refuse_body("*x = (int)gamma(n);", "gamma", before="double gamma(double);")
        self.refuse_body("limit = n;", "only the host", before="KP_DEVICE_CONSTANT int limit;")
        self.refuse(
            "int a;\nKP_DEVICE_GLOBAL int *p = &a; //!\nKP_KERNEL void k(kp_acc acc) {}", "lives on the host"
        )

    def test_a_computed_goto(self):
        self.refuse_body("void *to[] = {&&a, &&b}; goto *to[n]; a: *x = 1; b:;", "addresses of labels")

    def test_a_call_that_does_not_fit_its_function(self):
        for call in ("one(2.5)", "((int (*)(void))one)()"):
            with self.subTest(call):
                self.refuse(
                    f"static int one();\nKP_KERNEL void k(kp_acc acc, int *x) {{\n*x = {call}; //!\n}}\n"
                    "static int one(int n) { return n; }",
                    "'one' is called with other types",
                )

    def test_recursion_in_a_helper(self):
        self.refuse(
            "static int odd(int n);\nstatic int even(int n) { return !n || odd(n - 1); }\nstatic int odd(int n) {\n"
            "return n && even(n - 1); //!\n}\nKP_KERNEL void k(kp_acc acc, int *x) { *x = even(*x); }\n"
            "KP_KERNEL void other(kp_acc acc, int *x) { *x = even(3); }",
            "recursion",
        )

    def test_a_rank_1_loop_in_a_higher_rank(self):
        self.refuse(
            "static void clear(kp_acc acc, int *x) {\nkp_for_elements(i, acc) x[i] = 0; //!\n}\n"
            "KP_KERNEL_2D void k(kp_acc acc, int *x) { clear(acc, x); }",
            "rank 1",
            "kp_for_elements_nd",
        )

    def test_bad_signatures_and_marks(self):
        for declaration, part in [
            ("int k(kp_acc acc)", "return void"),
            ("void k(int n)", "kp_acc first"),
            ("void k(kp_acc acc, int_fast16_t n)", "exact width"),
            ("void k(kp_acc acc, struct gap *p)", "unnamed bit-field"),
            ("void k(kp_acc acc, void (*f)(void))", "function pointer"),
            ("void k(kp_acc acc, struct own value)", "into a header"),
            ("KP_WARP_SIZE(32, 48) void k(kp_acc acc)", "48"),
            ("KP_MAX_BLOCK(0) void k(kp_acc acc)", "positive"),
            ("KP_SCHEDULE(9, 1) void k(kp_acc acc)", "KP_SCHEDULE_"),
        ]:
            with self.subTest(declaration):
                self.refuse(
                    f"struct gap {{ char a; int : 3; }}; struct own {{ int a; }};\nKP_KERNEL {declaration} {{}} //!",
                    part,
                )

    def test_a_fault_in_a_back_end_is_called_kports_own(self):
        self.write("k.c", mark_kernel(1) + "KP_KERNEL void unlucky(kp_acc acc, int *x) { *x = 2; }")
        self.write("damage.c", DAMAGED_BACK_END)
        for damage, detail in [("start[5] ^= 0x4000", "invalid SPIR-V"), ("abort()", "back end failed")]:
            env = {"LD_PRELOAD": "./" + self.shared_object("damage.so", "damage.c", f"-DDAMAGE={damage}")}
            command = [*KPORTCC, "--targets", "spirv", "k.c", "-o", "k.kpb"]
            errors = self.refusal(command, "k.c:3:", "kernel 'unlucky'", "The fault is kport's", env=env)
            self.assertEqual(len(errors.splitlines()), 1, errors)
            self.refusal([*command, "--verbose"], detail, env=env)
            self.assertFalse((self.folder / "k.kpb").exists())

    def test_so_is_a_crash_before_the_back_ends(self):
        self.write("k.c", mark_kernel(1))
        self.write("crash.c", "void clang_createIndex(void) { *(volatile int *)0 = 0; }")
        env = {"LD_PRELOAD": "./" + self.shared_object("crash.so", "crash.c")}
        self.refusal([*KPORTCC, "k.c", "-o", "k.kpb"], "The fault is kport's", env=env)

    def test_897_bytes_of_arguments(self):
        source = HEADER + "struct big { char bytes[SIZE]; };\nKP_KERNEL void k(kp_acc acc, struct big b) {}"
        self.compile(source, "-DSIZE=896", *HOST)
        self.refusal([*KPORTCC, "-DSIZE=897", "k.c", "-o", "k.kpb"], "k.c:3:", "897", "896")

    def test_bad_command_lines(self):
        self.write("k.c", mark_kernel(1))
        self.write("none.c", HEADER)
        for words, part in [
            ([], "no source"),
            (["absent.c", "-o", "k.kpb"], "absent.c"),
            (["k.c"], "-o NAME.kp.c"),
            (["k.c", "-o", "k.c"], "-o NAME.kp.c"),
            (["k.c", "-o", "nowhere/k.kpb"], "nowhere"),
            (["k.c", "./k.c", "-o", "k.kpb"], "named twice"),
            (["none.c", "-o", "k.kpb"], "no kernel"),
            (["k.c", "-o", "k.kpb", "--targets", "gfx9000"], "gfx90a"),
            (["k.c", "-o", "k.kpb", "--prefix", "2d"], "prefix"),
            (["k.c", "-o", "k.kpb", "-ffast-math"], "unknown option"),
            (["k.c", "-o"], "needs a value"),
        ]:
            with self.subTest(words):
                self.refusal([*KPORTCC, *words], part)

    def test_a_failure_keeps_the_old_output(self):
        self.write("k.c", mark_kernel(1))
        self.output(*KPORTCC, *HOST, "-MD", "k.c", "-o", "k.kp.c")
        self.write("k.c", mark_kernel(2) + "#ifndef __x86_64__\n#error not here\n#endif\n")
        before = {path: path.read_bytes() for path in self.folder.iterdir()}
        errors = self.refusal([*KPORTCC, "-MD", "k.c", "-o", "k.kp.c"], "k.c:4:", env={"TMPDIR": self.folder})
        self.assertEqual(errors.count("error: not here"), 1)
        self.assertEqual({path: path.read_bytes() for path in self.folder.iterdir()}, before)

    def test_an_attribute_that_would_be_ignored(self):
        self.refuse_body("__attribute__((shared)) int s[4]; (void)s;", "KP_SHARED")
        self.refuse_body('{ _Pragma("STDC FENV_ROUND FE_UPWARD") }', "FENV_ROUND")

    def test_werror_covers_kportccs_own_warnings(self):
        self.write(
            "k.c",
            HEADER
            + "KP_KERNEL void k(kp_acc acc, int *x) { KP_SHARED(int, s, 20000); s[*x] = 1; *x = s[x[1]]; }",
        )
        command = [*KPORTCC, "--targets", "cuda", "k.c", "-o", "k.kpb"]
        self.refusal([*command, "-Werror"], "error: kernel 'k' will not run")
        self.assertIn("warning: kernel 'k'", self.attempt(*command, "-Werror", "-Wno-error").stderr)
        self.output(*command, "-Werror", "-w", quiet=True)

    def test_a_full_scratch_folder_is_named(self):
        """A stand-in for fwrite leaves no room for bitcode."""
        full = """#include <dlfcn.h>
            #include <errno.h>
            #include <string.h>
            size_t fwrite(const char *data, size_t size, size_t count, void *file) {
                if (size * count > 2 && !memcmp(data, "BC", 2))
                    return errno = ENOSPC, 0;
                return ((__typeof__(&fwrite))dlsym(RTLD_NEXT, "fwrite"))(data, size, count, file);
            }"""
        self.shared_object("full.so", self.write("full.c", full), "-D_GNU_SOURCE", "-fno-builtin")
        command = [*KPORTCC, *HOST, self.write("k.c", mark_kernel(1)), "-o", "k.kpb"]
        self.refusal(command, "No space left on device; TMPDIR", env={"LD_PRELOAD": self.folder / "full.so"})


class Outputs(Case):
    def test_the_systems_headers_hide_none_of_kports(self):
        self.write("more/step.h", "#define STEP 3")
        text = HEADER + "#include <math.h>\n#include <stdlib.h>\n#include <step.h>\n"
        for name in ("a.c", "b.cpp"):
            self.write(
                name,
                text + f"KP_KERNEL void {name[0]}(kp_acc acc, int *x) {{ *x = abs(*x - STEP) + cosf(*x); }}",
            )
        names = ("CPATH", "C_INCLUDE_PATH", "CPLUS_INCLUDE_PATH")
        for flags, env in [
            (["-I/usr/include", "-Imore"], {}),
            ([], dict.fromkeys(names, "/usr/include:more")),
        ]:
            self.output(
                *KPORTCC,
                "--targets",
                "x86-64,spirv",
                *flags,
                "a.c",
                "b.cpp",
                "-o",
                "k.kpb",
                env=env,
                quiet=True,
            )
            self.assertEqual(
                self.results("k.kpb", 1, 1, 1, ["a", "b"], DEVICES["pthreads"]), {"a": [4], "b": [4]}
            )

    def run_program(self, header, call, *sources, compiler="gcc"):
        self.write("main.c", f"#include <{header}>\n" + MAIN % call)
        self.output(compiler, "-Wall", "-Wextra", "-Wpedantic", "-Werror", *INCLUDE, "-I.", "-c", "main.c")
        self.link("main.o", *sources, "-o", "main")
        return self.output("./main")

    def test_two_folders_give_the_same_bytes(self):
        source = (
            HEADER
            + "#include <math.h>\nKP_KERNEL void k(kp_acc acc, float *x) { kp_assert(acc, *x); *x = sinf(*x) + __FILE__[(int)x[1]]; }"
        )
        results = []
        for folder in ("a", "deeper/b"):
            self.write(f"{folder}/k.c", source)
            self.output(*KPORTCC, self.folder / folder / "k.c", "-o", "k.kp.c", cwd=self.folder / folder)
            results.append([(self.folder / folder / name).read_bytes() for name in ("k.kp.c", "k.kp.h")])
        self.assertEqual(*results)

    def test_flags_act_as_a_c_compilers(self):
        self.write("my include/value.h", "#define VALUE (BASE + 2)\n")
        for flags in (["-O0", "-g"], ["-O1"], ["-O2", "-std=c11"]):
            blob = self.compile(
                '#include "value.h"\n' + mark_kernel("VALUE"), "-I", "my include", "-DBASE=40", "-MMD", *flags
            )
            for device in DEVICES.values():
                self.assertEqual(self.output(SCENARIOS, "blobs", blob, env=device), "42\n")
            self.has((self.folder / "k.d").read_text(), r"^k\.kpb: ", r"my\\ include/value\.h")
            host = next(iter(self.images(blob).values()))
            self.assertEqual(".debug_line" in self.output("readelf", "-S", host), "-g" in flags)

    def test_a_warning_is_given_once(self):
        self.write("k.c", mark_kernel("1; int unused"))
        self.assertEqual(self.attempt(*KPORTCC, "-Wall", "k.c", "-o", "k.kpb").stderr.count("warning: "), 1)

    def test_odd_names_and_encodings(self):
        for folder, name in [('it\'s "ours" $(now)', "2d-heat"), ("-x", "café; * \\n"), (".", "-dash")]:
            with self.subTest(name):
                self.write(f"{folder}/pair.h", "typedef struct { int a, b; } pair;\n")
                source = (
                    '\ufeff/* größe */\n#include "pair.h"\n'
                    + HEADER
                    + "KP_KERNEL void k(kp_acc acc, pair p, int *class) { (void)acc; *class = p.b; }\n"
                )
                self.write(f"{folder}/{name}.c", source.replace("\n", "\r\n"))
                self.output(
                    *KPORTCC,
                    "-o",
                    "out.kp.c",
                    "--",
                    f"{folder}/{name}.c" if folder != "." else f"{name}.c",
                    quiet=True,
                )
                self.write("call.h", '#include "out.kp.h"\nstatic const pair value = {1, 7};\n')
                self.assertEqual(
                    self.run_program(
                        "call.h", "k_launch(queue, kp_over(1), value, x)", "out.kp.c", compiler="g++"
                    ),
                    "7",
                )

    def test_types_come_from_headers_and_kernels_from_anywhere(self):
        self.write(
            "src/types.h",
            "#pragma once\n" + HEADER + "typedef struct { REAL value; } box;\n"
            "KP_KERNEL void in_header(kp_acc acc, box b, int *x) { KP_SHARED(int, s, 1); *s = (int)b.value; kp_sync_block(acc); kp_atomic_add(acc, x, *s); }\n",
        )
        self.write(
            "src/k.c",
            '#include "types.h"\ntypedef int own; enum mode { A }; struct hidden { int a; };\n'
            "KP_KERNEL void local(kp_acc acc, own n, enum mode m, struct hidden *h, const int (*rows)[4]) { (void)acc, (void)rows; h->a = n + (int)m; }\n",
        )
        (self.folder / "out").mkdir()
        self.output(*KPORTCC, *HOST, "-DREAL=float", "src/k.c", "-o", "out/k.kp.c")
        for compiler in ("gcc", "g++", "clang-22"):
            self.write("call.h", '#define REAL float\n#include "out/k.kp.h"\nstatic const box five = {5};\n')
            call = "local_launch(queue, kp_over(1), 30, 1, x, NULL) || in_header_launch(queue, kp_over(1), five, x)"
            self.assertEqual(self.run_program("call.h", call, "out/k.kp.c", compiler=compiler), "36")
        self.refusal(["gcc", *INCLUDE, "-DREAL=double", "-c", "out/k.kp.c"], "another size")
        self.write(
            "wrong.c", '#include "call.h"\nvoid f(kp_queue *q) { in_header_launch(q, kp_over(1), 5, NULL); }'
        )
        self.refusal(["gcc", *INCLUDE, "-c", "wrong.c"], "incompatible type")

    def test_prefix_and_export(self):
        self.write("k.c", mark_kernel("VALUE"))
        self.output(*KPORTCC, *HOST, "-DVALUE=1", "--prefix", "a_", "k.c", "-o", "a.kp.c")
        self.output(*KPORTCC, *HOST, "-DVALUE=2", "--prefix=b_", "--export", "k.c", "-o", "b.kp.c")
        self.link("-shared", "-fPIC", "a.kp.c", "b.kp.c", "-o", "libboth.so")
        exported = self.output("nm", "-D", "--defined-only", "-j", "libboth.so").split()
        self.assertEqual(exported, ["b_mark_kernel", "b_mark_launch", "b_mark_task"])
        self.assertEqual(
            self.run_program("b.kp.h", "b_mark_launch(queue, kp_over(1), x)", "./libboth.so"), "2"
        )

    def test_a_marks_function_may_live_in_host_code(self):
        self.write(
            "k.c",
            HEADER
            + "KP_KERNEL KP_SHARED_BYTES_FN(size) void k(kp_acc acc, int *x) { *x = !!kp_shared_dynamic(acc); }",
        )
        self.output(*KPORTCC, *HOST, "k.c", "-o", "k.kp.c")
        self.write(
            "size.c",
            "#include <kport/kport.h>\nsize_t size(const kp_workdiv *d, int *x) { return d && x ? 64 : 0; }",
        )
        self.assertEqual(
            self.run_program("k.kp.h", "k_launch(queue, kp_over(1), x)", "k.kp.c", "size.c"), "1"
        )

    def test_a_marks_function_is_missed_without_the_launchers(self):
        source = "KP_KERNEL KP_SHARED_BYTES_FN(size) void k(kp_acc acc, int *x) { *x = *(int *)kp_shared_dynamic(acc); }"
        done = self.attempt(
            RUN_KERNELS, self.compile(HEADER + source, *HOST), 1, 1, 1, "k", env=DEVICES["pthreads"]
        )
        self.has(done.stdout, "error: kernel 'k' has KP_SHARED_BYTES_FN.*shared_bytes")

    def test_a_reduction_refuses_a_result_of_another_type(self):
        source = "static float add(float a, float b) { return a + b; }\n"
        source += "KP_TRANSFORM_REDUCE(sum, float, add, 0, (const float *x), i, x[i])"
        self.output(*KPORTCC, *HOST, self.write("k.c", HEADER + source), "-o", "k.kp.c")
        self.write(
            "call.c",
            '#include "k.kp.h"\n#include <kport/algorithms.h>\n'
            "kp_status f(kp_queue *q, RESULT *r, float *x) { return kp_transform_reduce(sum, q, r, 9, x); }",
        )
        self.link("-c", "-DRESULT=float", "call.c")
        for wrong in ("double", "int"):
            self.refusal(["gcc", *INCLUDE, "-c", f"-DRESULT={wrong}", "call.c"], "must have the type")

    def test_targets_are_chosen_one_by_one(self):
        blob = self.compile(mark_kernel(1), "--targets=gfx906, sm_90,aarch64,x86-64-v2,sm_90")
        self.assertEqual(list(self.images(blob)), ["x86-64-v2.so", "aarch64.so", "sm_90.ptx", "gfx906.hsaco"])

    def test_a_kernel_past_a_gpus_limit_is_left_out_alone(self):
        self.write(
            "k.c",
            mark_kernel(3) + "KP_KERNEL void large(kp_acc acc, int *x) {\n"
            "KP_SHARED(int, s, 20480); s[x[0]] = 1; kp_sync_block(acc); x[1] = s[x[2]]; }",
        )
        warnings = self.attempt(*KPORTCC, "k.c", "-o", "k.kpb").stderr
        self.has(warnings, "k.c:3:.*not run on cuda.*81920", "not run on hip")
        self.assertEqual(warnings.count("warning"), 2)
        self.has(self.output(KPORT, "inspect", "k.kpb"), "sm_70: .* 2 entries", "spirv: .* 4 entries")
        self.assertEqual(self.output(SCENARIOS, "blobs", "k.kpb", env=DEVICES["cuda"]), "3\n")

    def test_it_shows_the_ir_that_a_pass_gets(self):
        command = [
            *KPORTCC,
            "--targets",
            "cuda",
            self.write("k.c", mark_kernel(7)),
            "-o",
            "k.kpb",
            "--print-before",
        ]
        self.assertIn("@kp_detail_bind(", self.attempt(*command, "bind_variables").stderr)
        late = self.attempt(*command, "emit_ptx").stderr
        self.assertTrue("store i32 7" in late and "kp_detail_bind" not in late)
        self.refusal([*command, "emit"], "'emit' is not a pass", "emit_ptx")
