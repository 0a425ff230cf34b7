"""The code in each image. These read what an interpreter cannot show, and ask the vendors' compilers."""

import os
import re
import sys

from support import (
    BUILD,
    CUDA,
    DEVICES,
    HEADER,
    IS_LONG,
    KPORT,
    KPORTCC,
    LLVM,
    SOURCE,
    Case,
    embedded_blob,
    needs_cuda,
)

SAXPY = (SOURCE / "docs/examples/first/saxpy.c").read_text()
AMD = [
    "gfx10-3-generic",
    "gfx11-generic",
    "gfx12-generic",
    "gfx90a",
    "gfx906",
    "gfx908",
    "gfx942",
    "gfx950",
    "gfx1100",
    "gfx1201",
]

# A statement, what it must become in PTX, and what on gfx942.
FEATURES = [
    ("kp_sync_block(acc);", r"bar\.sync", "s_barrier"),
    ("*x = kp_sync_block_count(acc, *x);", r"bar\.red\.popc", r"s_barrier[\s\S]*ds_add_u32"),
    ("kp_fence(acc, KP_SCOPE_BLOCK); *x = 1;", r"fence\.acq_rel\.cta", r"^(?![\s\S]*buffer_wbl2)"),
    ("kp_fence(acc, KP_SCOPE_DEVICE);", r"fence\.acq_rel\.gpu", r"buffer_wbl2 sc1"),
    ("kp_fence(acc, KP_SCOPE_SYSTEM);", r"fence\.acq_rel\.sys", r"buffer_wbl2 sc0 sc1"),
    (
        "KP_SHARED(int, s, 9); *x = kp_atomic_max(acc, s + *x, 3, KP_SCOPE_BLOCK);",
        r"atom\.shared\.max\.s32",
        "ds_max_rtn_i32",
    ),
    ("kp_atomic_add(acc, x + x[1], 3);", r"atom\.global\.add\.u32", r"global_atomic_add (?!.*sc1)"),
    (
        "kp_atomic_add(acc, x + x[1], 3, KP_SCOPE_SYSTEM);",
        r"atom\.relaxed\.sys\.add\.u32",
        r"global_atomic_add .*sc1",
    ),
    ("kp_atomic_add(acc, (double *)x, 3);", r"atom\.global\.add\.f64", "global_atomic_add_f64"),
    # PCIe carries no such atomic, so on the host's memory only a loop around a compare-and-swap works.
    ("kp_atomic_or(acc, x + x[1], 3, KP_SCOPE_SYSTEM);", r"atom\.relaxed\.sys\.or", "global_atomic_cmpswap"),
    (
        "kp_atomic_max(acc, x + x[1], 3, KP_SCOPE_SYSTEM);",
        r"atom\.relaxed\.sys\.max",
        "global_atomic_cmpswap",
    ),
    (
        "kp_atomic_cas(acc, (void **)x, NULL, x);",
        r"atom\.relaxed\.sys\.global\.cas\.b64",
        "global_atomic_cmpswap_x2",
    ),
    (
        "*x = (int)kp_warp_ballot(acc, x[kp_warp_lane(acc)]);",
        r"vote\.sync\.ballot",
        r"v_mbcnt_hi[\s\S]*v_cmp",
    ),
    ("*x = kp_warp_shuffle_down(acc, x[kp_warp_lane(acc)], 1);", r"shfl\.sync\.down", "ds_bpermute_b32"),
    ("int *s = kp_shared_dynamic(acc); s[*x] = 1; *x = s[x[1]];", r"st\.shared", "ds_write_b32"),
    (
        "*x = kp_block_sum(acc, *x);",
        r"st\.shared[\s\S]*bar\.sync[\s\S]*ld\.shared",
        r"ds_write[\s\S]*s_barrier[\s\S]*ds_read",
    ),
    ("kp_block_sort(acc, x, 99); kp_block_scan_inclusive(acc, x, x, 9);", r"bar\.sync", "s_barrier"),
    (
        "kp_sync_grid(acc);",
        r"fence\.acq_rel\.gpu[\s\S]*atom\.global",
        r"buffer_wbl2 sc1[\s\S]*global_atomic",
    ),
    ("counter = table[*x];", r"ld\.const[\s\S]*st\.global", "global_store_dword"),
    (
        "kp_assert(acc, *x);",
        r"atom\.global\.exch(?![\s\S]*trap)",
        r"global_atomic_swap(?![\s\S]*s_trap)",
    ),
    ('kp_printf(acc, "%d", *x);', r"atom\.global\.add", "global_atomic_add"),
    (
        "struct { _Alignas(16) int four[4]; } *q = (void *)x; q[kp_warp_lane(acc)] = q[99 + kp_warp_lane(acc)];",
        r"ld\.global\.v(4\.b32|2\.b64)[\s\S]*st\.global\.v(4\.b32|2\.b64)",
        r"global_load_dwordx4[\s\S]*global_store_dwordx4",
    ),
    (
        "typedef struct { _Alignas(16) int four[4]; } quad; KP_SHARED(int, s, 999);"
        "*(quad *)&s[4 * *x] = ((quad *)x)[9]; *x = s[x[1]];",
        r"st\.shared\.v(4\.b32|2\.b64)",
        "ds_write",
    ),
    ("kp_store_streaming(x, 1);", r"st\.cs\.b32", r"global_store_dword .* nt"),
    (
        "*(float *)x = sqrtf(*(float *)x) / (float)x[1];",
        r"sqrt\.rn\.f32[\s\S]*div\.rn\.f32",
        "v_div_fixup_f32",
    ),
    # With `restrict`, the load after the barrier must stay.
    (
        "int before = *x; kp_sync_block(acc); x[1] = *x - before;",
        r"bar\.sync[\s\S]*ld\.global\.b32",
        r"s_barrier[\s\S]*_load_dword",
    ),
]


def ptx_entry(ptx, name):
    return re.search(rf"\.entry {name}\([\s\S]*?\n}}", ptx)[0]


class Images(Case):
    def disassembly(self, hsaco, name):
        text = self.output(LLVM / "llvm-objdump", f"--disassemble-symbols={name}", hsaco)
        self.assertIn(f"<{name}>:", text)
        return text

    def amd_kernel(self, hsaco, name):
        notes = self.output(LLVM / "llvm-readelf", "--notes", hsaco)
        return next(text for text in re.split(r"\n  - \.", notes) if re.search(rf"\.name: +{name}\n", text))

    def check_validity(self, images):
        for name, path in images.items():
            if name.endswith(".spv"):
                self.output("spirv-val", path)
            elif name.endswith(".hsaco"):
                self.assertEqual(self.output(LLVM / "llvm-nm", "--undefined-only", path), "")
            elif name.endswith(".ptx"):
                self.assertNotIn(".extern .func", path.read_text())

    def built_in_images(self, in_ci=""):
        """Those of the self-test and of the algorithms. A pattern narrows them, but not in the long tests."""
        sources = [*BUILD.glob("src/selftest/*.kp.c"), *BUILD.glob("src/algorithms/*.kp.c")]
        self.assertGreater(len(sources), 10)
        sources = [source for source in sources if IS_LONG or re.match(in_ci, source.name)]
        self.assertTrue(sources, in_ci)
        return [self.images(self.write(source.stem + ".kpb", embedded_blob(source))) for source in sources]

    def test_a_default_blob_holds_every_target(self):
        expected = (
            ["x86-64.so", "x86-64-v3.so", "x86-64-v4.so", "sm_70.ptx"]
            + [name + ".hsaco" for name in AMD]
            + ["spirv.spv"]
        )
        self.assertEqual(list(self.images(self.compile(SAXPY))), expected)

    def test_each_built_in_image_is_valid(self):
        for images in self.built_in_images():
            self.check_validity(images)

    def test_no_built_in_entry_reads_the_dispatch_packet(self):
        paths = [path for images in self.built_in_images() for path in images.values()]
        hsacos = [path for path in paths if path.suffix == ".hsaco"]
        descriptors = self.output(LLVM / "llvm-objdump", "-D", "-j", ".rodata", *hsacos)
        self.assertEqual(set(re.findall(r"user_sgpr_dispatch_ptr (\d)", descriptors)), {"0"})

    @needs_cuda
    def test_ptxas_accepts_each_built_in_image(self):
        for images in self.built_in_images("atomics|basics|gpu_|sync|warps"):
            if ptx := images.get("sm_70.ptx"):
                self.output(CUDA / "bin/ptxas", "-O1", "-arch=sm_90", ptx, "-o", "out.cubin")

    def test_intels_gpu_compiler_accepts_each_built_in_image(self):
        paths = [
            path
            for images in self.built_in_images("reduce|warps")
            for path in images.values()
            if path.suffix == ".spv"
        ]
        for path in paths:
            text = self.output("spirv-dis", path)
            # No Intel GPU has warps of 64, and the two later ones have no doubles.
            gpus = ("skl", "pvc") if "Capability Float64" in text else ("tgllp", "dg2")
            for gpu in () if "SubgroupSize 64" in text else gpus:
                with self.subTest(f"{path.parent.name}/{path.name} on {gpu}"):
                    options = ["-spirv_input", "-device", gpu, "-options", "-cl-std=CL3.0"]
                    self.output("ocloc", "compile", "-file", path, *options)

    def test_a_spirv_fence_names_local_and_global_memory(self):
        source = HEADER + "KP_KERNEL void f(kp_acc acc, kp_scope scope) { kp_fence(acc, scope); }"
        text = self.output("spirv-dis", self.images(self.compile(source, "--targets", "spirv"))["spirv.spv"])
        fences = set(re.findall(r"OpMemoryBarrier %(\w+) %(\w+)", text))
        self.assertEqual(sorted(semantics for _, semantics in fences), [f"uint_{0x308}"] * 3)

    def test_each_order_gets_its_fence(self):
        source = """extern "C" __global__ void fences(volatile int *x) {
            x[0] = 1, __threadfence_block(), x[1] = 1, __threadfence(), x[2] = 1, __threadfence_system(), x[3] = 1; }
        extern "C" __global__ void orders(int *x) {
            __nv_atomic_exchange_n(x, 1, __NV_ATOMIC_SEQ_CST), __nv_atomic_fetch_add(x + 1, 1, __NV_ATOMIC_RELAXED);
            __nv_atomic_store_n(x + 2, __nv_atomic_load_n(x + 3, __NV_ATOMIC_ACQUIRE), __NV_ATOMIC_RELEASE); }"""
        flags = ["--targets", "x86-64,cuda,gfx942,spirv", "--print-before", "emit_hsaco"]
        done = self.attempt(*KPORTCC, *flags, self.write("k.cu", source), "-o", "k.kpb")
        self.has(done.stderr, r'"workgroup"\) seq_cst[\s\S]*"agent"\) seq_cst[\s\S]*fence seq_cst')
        images = self.images(self.folder / "k.kpb")
        ptx = images["sm_70.ptx"].read_text()
        self.assertEqual(
            re.findall(r"fence\.sc\.(\w+)", ptx_entry(ptx, "kp_simple_fences")), ["cta", "gpu", "sys"]
        )
        self.assertEqual(
            re.findall(r"\t(fence\.\w+|atom)", ptx_entry(ptx, "kp_simple_orders")),
            ["fence.sc", "atom", "fence.acq_rel", "atom"],
        )
        host = self.disassembly(images["x86-64.so"], "kp_simple_fences")
        self.has(host, r"0x4\(.*\n.*(mfence|lock)[\s\S]*0x8\(.*\n.*(mfence|lock)")
        spirv = self.output("spirv-dis", images["spirv.spv"])
        fences, _, orders, _ = re.findall(r"= OpFunction [\s\S]*?OpFunctionEnd", spirv)
        self.assertEqual(re.findall(r"OpMemoryBarrier %\w+ %uint_(\d+)", fences), [str(0x310)] * 3)
        self.assertEqual(
            " ".join(re.findall(rf"{0x310}|{0x308}|OpAtomic\w+|Volatile", orders)),
            f"{0x310} OpAtomicExchange {0x308} OpAtomicIAdd Volatile {0x308} {0x308} Volatile",
        )

    def test_saxpy_loads_fuses_and_stores(self):
        images = self.images(self.compile(SAXPY))
        self.has(
            ptx_entry(images["sm_70.ptx"].read_text(), "kp_simple_saxpy"),
            r"ld\.global\.nc[\s\S]*ld\.global[\s\S]*fma\.rn\.f32[\s\S]*st\.global",
        )
        for target in AMD:
            self.has(
                self.disassembly(images[target + ".hsaco"], "kp_simple_saxpy"),
                r"global_load[\s\S]*global_load[\s\S]*v_fma[\s\S]*global_store",
            )
        self.has(
            self.output("spirv-dis", images["spirv.spv"]),
            r"OpLoad %float[\s\S]*OpLoad %float[\s\S]* (fma|mad) [\s\S]*OpStore",
        )
        for name, instruction in [
            ("x86-64.so", "mulps"),
            ("x86-64-v3.so", r"vfmadd\w+ps.*ymm"),
            ("x86-64-v4.so", r"vfmadd\w+ps.*zmm"),
        ]:
            self.has(self.disassembly(images[name], "kp_simple_saxpy"), instruction)

    def test_contraction_can_be_turned_off(self):
        images = self.images(self.compile(SAXPY, "-ffp-contract=off"))
        self.has(images["sm_70.ptx"].read_text(), r"mul\.rn\.f32[\s\S]*add\.rn\.f32")
        for name in ("x86-64-v3.so", "gfx90a.hsaco"):
            self.assertNotRegex(self.disassembly(images[name], "kp_simple_saxpy"), "fma")
        self.has(self.output("spirv-dis", images["spirv.spv"]), "ContractionOff")

    def test_each_feature_becomes_its_instruction(self):
        source = HEADER + "KP_DEVICE_GLOBAL int counter;\nKP_DEVICE_CONSTANT int table[9];\n"
        source += "".join(
            f"KP_KERNEL void f{n}(kp_acc acc, int *restrict x) {{ {row[0]} }}\n"
            for n, row in enumerate(FEATURES)
        )
        images = self.images(self.compile(source))
        self.check_validity(images)
        for n, (statement, in_ptx, in_amd) in enumerate(FEATURES):
            with self.subTest(statement):
                self.has(ptx_entry(images["sm_70.ptx"].read_text(), f"kp_simple_f{n}"), in_ptx)
                self.has(self.disassembly(images["gfx942.hsaco"], f"kp_simple_f{n}"), in_amd)

    def test_every_loop_vectorises_on_a_cpu(self):
        loops = [
            "kp_for_elements(i, acc, 3, n)",
            "kp_for_elements_nd(p, acc, KP_VEC(n, n))\n#define i (p.y * n + p.x)\n",
            "kp_for_groups(g, acc, n) kp_for_group_elements(e, acc, g, n)\n#define i e.global\n",
            "kp_for_independent_group_elements(i, acc, n)",
        ]
        source = HEADER + "".join(
            f"KP_KERNEL void f{n}(kp_acc acc, kp_idx n, float *x) {{ {loop} x[i] = expf(x[i]) * 3; }}\n#undef i\n"
            for n, loop in enumerate(loops)
        )
        images = self.images(self.compile(source, "--targets", "x86-64,x86-64-v3,x86-64-v4"))
        for name, call in [
            ("x86-64.so", "_ZGVbN4v_expf"),
            ("x86-64-v3.so", "_ZGVdN8v_expf"),
            ("x86-64-v4.so", "_ZGVeN16v_expf"),
        ]:
            for n in range(len(loops)):
                self.has(self.disassembly(images[name], f"kp_simple_f{n}"), call, "mulps")
            self.assertNotIn("GLIBC_", self.output("readelf", "--dyn-syms", images[name]))

    def test_spirv_asks_only_for_what_a_kernel_needs(self):
        images = self.images(
            self.compile(
                HEADER + 'KP_KERNEL void a(kp_acc acc, float *x) { kp_printf(acc, "%f", sinf(*x)); }\n'
                "KP_KERNEL void b(kp_acc acc, float *x) { *x *= 0.1; }\n",
                "--targets",
                "spirv",
            )
        )
        self.assertEqual(
            ["Float64" in self.output("spirv-dis", path) for path in images.values()], [False, True]
        )

    @needs_cuda
    def test_gpu_code_is_as_lean_as_nvccs(self):
        script = SOURCE / "tests/bench/gpu_code/instructions.py"
        table = self.output(
            sys.executable, script, KPORT, KPORTCC[0], env={"PATH": f"{CUDA}/bin:{os.environ['PATH']}"}
        )
        self.assertNotIn("**", table)
        self.assertGreater(table.count("\n"), 25)

    def test_streaming_kernels_have_no_stack_call_or_generic_access(self):
        source = (SOURCE / "tests/bench/kernels.c").read_text()
        images = self.images(self.compile(source, "-I", SOURCE / "tests/bench", "--targets", "cuda,hip"))
        for entry in ("kp_simple_saxpy", "kp_simple_triad", "kp_simple_stencil"):
            self.assertNotRegex(
                ptx_entry(images["sm_70.ptx"].read_text(), entry),
                r"\bcall|\.local|\t(ld|st)\.(?!global|param)",
            )
            for target in AMD:
                self.has(
                    self.amd_kernel(images[target + ".hsaco"], entry), r"private_segment_fixed_size: 0\n"
                )

    def test_spirv_takes_the_first_iteration_out_of_a_stride_loop(self):
        text = self.output("spirv-dis", self.images(self.compile(SAXPY, "--targets", "spirv"))["spirv.spv"])
        simple, general = re.findall(r"= OpFunction [\s\S]*?OpFunctionEnd", text)
        self.assertEqual((simple.count("OpStore"), general.count("OpStore")), (2, 1))

    def test_gfx950_runs_a_kernel_that_takes_more_shared_memory_than_other_cards_have(self):
        """LLVM keeps each thread's array there."""
        source = """KP_KERNEL void k(kp_acc acc, int *x) {
            const kp_idx t = kp_index(acc, KP_GRID_THREADS).x;
            int own[20];
            memcpy(own, x + 2, sizeof own);
            memset(own + x[22], 1, 4);
            x[t] = own[t];
        }"""
        blob = self.compile(HEADER + "#include <string.h>\n" + source, "--targets", "gfx950")
        code = self.amd_kernel(self.images(blob)["gfx950.hsaco"], "kp_simple_k")
        self.assertGreater(int(re.search(r"group_segment_fixed_size: (\d+)", code)[1]), 64 << 10)
        card = DEVICES["hip"] | {"KPORT_SIM_HIP": "gfx950"}
        self.assertEqual(self.results(blob, 1, 2, 23, ["k"], card)["k"][:2], [0x01010101, 0])
