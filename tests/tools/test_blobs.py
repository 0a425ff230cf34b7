"""Choosing images, refusing damaged blobs, and the `kport` command's work on them."""

import json
import re
import struct

from support import (
    BUILD,
    DEVICES,
    HEADER,
    KPORT,
    LLVM,
    NVCC,
    SCENARIOS,
    SELFTEST,
    SIM,
    SOURCE,
    Case,
    mark_kernel,
    needs_cuda,
    needs_opencl,
    sealed,
)

HOST_ENTRY = """#include <kport/image.h>
void tuned(const kp_cpu_grid *grid, kp_cpu_worker *worker, kp_idx first, kp_idx end) {
    (void)worker;
    **(int **)grid->args = VALUE + (int)(end - first);
}
"""


class Blobs(Case):
    def load(self, blob, device="pthreads", **env):
        return int(self.output(SCENARIOS, "blobs", blob, env={**DEVICES[device], **env}, quiet=True))

    def refuse(self, blob, *parts, device="pthreads"):
        self.refusal([SCENARIOS, "blobs", blob], *parts, env=DEVICES[device])

    def host_library(self, value):
        return self.shared_object(f"{value}.so", self.write("tuned.c", HOST_ENTRY), f"-DVALUE={value}")

    def test_damage_is_named(self):
        good = self.compile(mark_kernel(1), "--targets", "host").read_bytes()
        for content, part in [
            (b"", "empty"),
            (good[:-100], "cut short"),
            (good[:-100] + bytes([good[-100] ^ 4]) + good[-99:], "checksum"),
            (good.replace(b"\r\n", b"\n"), "line ends"),
            (good[:8] + struct.pack("<I", 2) + good[12:], "upgrade kport"),
            (b"version https://git-lfs.github.com/spec/v1\noid sha256:00\nsize 9\n", "git lfs pull"),
            (b"int main;", "not a kport blob"),
        ]:
            with self.subTest(part):
                self.refuse(self.write("bad.kpb", content), "bad.kpb", part)
                self.refusal([KPORT, "inspect", "bad.kpb"], part)
        self.refuse("absent.kpb", "absent.kpb", "No such file")
        with open(self.folder / "huge.kpb", "wb") as huge:
            huge.truncate(2 << 30)
        self.refuse("huge.kpb", "limit of 1073741824")

    def test_no_image_lists_what_is_there_and_the_flag(self):
        blob = self.compile(mark_kernel(1), "--targets", "gfx942,spirv")
        self.refuse(blob, "gfx942, spirv", "kportcc --targets default,x86-64")
        self.refuse(blob, "--targets default,gfx1100", device="hip")
        self.refuse(
            self.compile(mark_kernel(1), "--targets", "host,sm_90"), "--targets default,sm_75", device="cuda"
        )

    def test_a_default_blob_runs_on_the_cards_that_people_own(self):
        blob = self.compile(mark_kernel(3))
        for card in ("sm_70", "sm_86", "sm_120"):
            self.assertEqual(self.load(blob, "cuda", KPORT_SIM_CUDA=card), 3)
        rdna = [*range(1030, 1037), *range(1100, 1104), *range(1150, 1154), 1200, 1201]
        for card in ["906", "908", "90a", "942", "950", *rdna]:
            self.assertEqual(self.load(blob, "hip", KPORT_SIM_HIP=f"gfx{card}"), 3)
        for card in ("gfx90a", "gfx942", "gfx1100", "gfx1201"):
            self.assertEqual(self.load(blob, "hip", KPORT_SIM_HIP=card, LD_LIBRARY_PATH=SIM / "old"), 3)

    def test_the_way_out_of_a_missing_image_works(self):
        blob = self.compile(mark_kernel(3), name="default")
        for env in (
            {"KPORT_SIM_HIP": "gfx1010"},
            {"KPORT_SIM_HIP": "gfx1030", "LD_LIBRARY_PATH": SIM / "old"},
        ):
            message = self.refusal([SCENARIOS, "blobs", blob], env={**DEVICES["hip"], **env})
            flags = re.search("`kportcc (.*?)`", message)[1].split()
            self.assertEqual(self.load(self.compile(mark_kernel(3), *flags), "hip", **env), 3)

    def test_the_way_out_for_kports_own_kernels_is_a_meson_option(self):
        done = self.attempt(SELFTEST, "--only", "saxpy", env={**DEVICES["hip"], "KPORT_SIM_HIP": "gfx1010"})
        self.has(done.stdout + done.stderr, "`meson setup -Dtargets=default,gfx1010`")

    def test_the_best_level_is_chosen_within_the_cap(self):
        words = []
        for level, target in enumerate(["x86-64", "x86-64-v2", "x86-64-v3", "x86-64-v4"]):
            words += ["--symbol", "tuned", "--target", target, self.host_library(level)]
        self.output(KPORT, "pack", "-o", "levels.kpb", "--kernel", "mark(int *x)", *words)
        with open("/proc/cpuinfo", encoding="ascii") as info:
            flags = info.read().split()
        own = 2 + ("avx2" in flags) + ("avx512vl" in flags)
        self.assertEqual(self.load("levels.kpb"), own)
        for level, cap in enumerate(["x86-64", "2", "X86-64-V3", "v4"], 1):
            self.assertEqual(self.load("levels.kpb", KPORT_CPU_LEVEL=cap), min(level, own))

    def test_an_unknown_kind_is_skipped_and_a_refusal_leads_to_the_next(self):
        self.output(
            KPORT,
            "pack",
            "-o",
            "k.kpb",
            "--into",
            self.compile(mark_kernel(7), "--targets", "host"),
            "--kernel",
            "mark",
            "--symbol",
            "tuned",
            self.host_library(100),
        )
        self.assertEqual(self.load("k.kpb"), 101)
        blob = (self.folder / "k.kpb").read_bytes()
        kind_at, code_at = blob.rindex(b"\1\0\0\0\6\0\0\0x86-64\0"), blob.rindex(b"\x7fELF")
        self.assertEqual(
            self.load(self.write("later.kpb", sealed(blob[:kind_at] + b"\x63" + blob[kind_at + 1 :]))), 7
        )
        self.has(self.output(KPORT, "inspect", "later.kpb"), "unknown-kind-99")
        self.assertEqual(
            self.load(self.write("refused.kpb", sealed(blob[:code_at] + b"?" + blob[code_at + 1 :]))), 7
        )
        self.refuse(
            self.write("none.kpb", sealed(blob.replace(b"\x7fELF", b"?ELF"))),
            "none.kpb: x86-64",
            "x86-64 was refused",
            "invalid ELF",
        )

    def test_a_gpu_drivers_refusal_leads_to_the_next(self):
        blob = self.compile(mark_kernel(7), "--targets", "host,sm_70,sm_75").read_bytes()
        start = blob.index(b".target sm_75")
        self.assertEqual(
            self.load(
                self.write("k.kpb", sealed(blob[:start] + blob[start:].replace(b".entry", b".wrong"))), "cuda"
            ),
            7,
        )

    def test_two_modules_with_one_kernel_name_each_run_their_own(self):
        blobs = [self.compile(mark_kernel(n), name=f"k{n}") for n in (1, 2)]
        for name, device in DEVICES.items():
            self.assertEqual(
                self.output(SCENARIOS, "blobs", *blobs, *blobs, env=device).split(), ["1", "2"] * 2, name
            )

    @needs_opencl
    def test_a_kernel_that_needs_too_much_is_refused_alone(self):
        bare = {"OPENCL_LAYERS": BUILD / "tests/sim/libopencl-layer.so", "KPORT_TEST_LAYER": "bare"}
        source = (
            mark_kernel("VALUE")
            + "KP_KERNEL void other(kp_acc acc, double *x) { *x = kp_warp_shuffle(acc, *x, 0); }"
        )
        self.assertEqual(
            self.load(self.compile(source, "-DVALUE=4", "--targets", "spirv"), "pocl", **bare), 4
        )
        self.refusal(
            [SCENARIOS, "blobs", self.compile(source, "-DVALUE=*x*0.1", "--targets", "spirv")],
            "needs doubles",
            env={**DEVICES["pocl"], **bare},
        )

    def test_a_stack_is_supplied_or_refused(self):
        source = (
            HEADER
            + "KP_KERNEL void mark(kp_acc acc, int *x) { volatile int a[WORDS]; a[*x] = 5; kp_sync_block(acc); *x = a[0]; }"
        )
        self.assertEqual(self.load(self.compile(source, "-DWORDS=10000000", "--targets", "host")), 5)
        self.refuse(
            self.compile(source, "-DWORDS=100000000", "--targets", "host"),
            "400000000 bytes of stack",
            "limit",
        )

    def test_extract_stays_in_its_folder(self):
        self.output(
            KPORT, "pack", "-o", "k.kpb", "--kernel", "tuned()", "--target", "../../up", self.host_library(1)
        )
        self.assertEqual(self.output(KPORT, "extract", "k.kpb", "out"), "out/______up.so\n")
        self.assertEqual((self.folder / "out/______up.so").read_bytes(), (self.folder / "1.so").read_bytes())

    def test_pack_lays_out_a_signature_as_kportcc_does(self):
        params = "unsigned char a, const long long b, short, float *const *d, %s e, bool f, unsigned g"
        blob = self.compile(
            HEADER
            + "struct s { int a[3]; };\nKP_KERNEL void tuned(kp_acc acc, "
            + params.replace("short", "short c") % "struct s"
            + ") {}",
            "--targets",
            "spirv",
        )
        for _ in range(2):
            self.output(
                KPORT,
                "pack",
                "-o",
                blob,
                "--into",
                blob,
                "--kernel",
                "tuned(" + params % "bytes[12:4]" + ")",
                self.host_library(1),
            )
        self.assertEqual(self.output(KPORT, "inspect", blob).count("; packed"), 1)

    def test_pack_refuses_mistakes_and_keeps_the_blob(self):
        blob = self.compile(mark_kernel(1), "--targets", "spirv")
        before, library = blob.read_bytes(), self.host_library(1)
        for words, part in [
            ([library], "--kernel"),
            (["--kernel", "mark(int x)", library], "lie differently"),
            (["--kernel", "mark", library], "--symbol"),
            (["--kernel", "mark", "k.c"], "is not PTX"),
            (["--kernel", "tuned", library], "whole signature"),
            (["--kernel", "tuned(struct s x)", library], "bytes[SIZE:ALIGNMENT]"),
            (["--kernel", "tuned(bytes[897:1] x)", library], "896"),
            (["--kernel", "mark"], "a binary"),
        ]:
            with self.subTest(words):
                self.refusal([KPORT, "pack", "-o", blob, "--into", blob, *words], part)
        self.assertEqual(blob.read_bytes(), before)

    def launches_packed(self, binary, device):
        blob = self.compile(mark_kernel(1), "--targets", "host")
        self.refuse(blob, "no image", device=device)
        self.output(KPORT, "pack", "-o", "right.kpb", "--into", blob, "--kernel", "mark", binary)
        if binary.endswith(".cubin"):
            self.refuse("right.kpb", "machine code is not interpreted", device=device)
        else:
            self.assertEqual(self.load("right.kpb", device), 8)
        self.output(
            KPORT, "pack", "-o", "wrong.kpb", "--into", blob, "--kernel", "mark", "--symbol", "other", binary
        )
        self.refuse("wrong.kpb", "takes 2 parameters in the image, and 1 by its signature", device=device)

    @needs_cuda
    def test_kernels_from_nvcc_are_packed_and_launched(self):
        self.write(
            "hand.cu",
            'extern "C" __global__ void mark(int *x) { *x = 8; }\nextern "C" __global__ void other(int n, int *x) { *x = n; }',
        )
        for kind in ("ptx", "cubin"):
            self.output(NVCC, "-" + kind, "-arch=sm_75", "hand.cu", "-o", "hand." + kind)
            self.launches_packed("hand." + kind, "cuda")
            self.has(self.output(KPORT, "inspect", "right.kpb"), f"image {kind} sm_75: .* packed")

    def test_a_kernel_from_hip_source_is_packed_and_launched(self):
        self.write(
            "hand.hip",
            '#define KERNEL extern "C" __attribute__((global)) void\nKERNEL mark(int *x) { *x = 8; }\nKERNEL other(int n, int *x) { *x = n; }',
        )
        self.output(
            LLVM / "clang",
            "-O2",
            "--offload-arch=gfx1100",
            "--offload-device-only",
            "--no-gpu-bundle-output",
            "-nogpulib",
            "-nogpuinc",
            "hand.hip",
            "-o",
            "hand.hsaco",
        )
        self.launches_packed("hand.hsaco", "hip")

    @needs_opencl
    def test_a_kernel_from_opencl_c_is_packed_and_launched(self):
        self.write("hand.cl", "kernel void mark(global int *x) { if (get_global_id(0) == 0) *x = 99; }")
        self.output(
            LLVM / "clang", "-O2", "--target=spirv64v1.3", "-cl-std=CL2.0", "-c", "hand.cl", "-o", "hand.spv"
        )
        self.output(KPORT, "pack", "-o", "alone.kpb", "--kernel", "mark(int *x)", "hand.spv")
        self.output(
            KPORT,
            "pack",
            "-o",
            "both.kpb",
            "--into",
            self.compile(mark_kernel(1)),
            "--kernel",
            "mark",
            "hand.spv",
        )
        self.assertEqual(
            [self.load(blob, device) for blob in ("alone.kpb", "both.kpb") for device in ("pocl", "intel")],
            [99] * 4,
        )
        self.assertEqual(self.load("both.kpb"), 1)

    def test_inspect_describes_types_in_json(self):
        source = (
            HEADER
            + """typedef struct node { const struct node *next; short grid[2][3]; unsigned low : 3, high : 9; } node;
enum mode { OFF = -1 };
KP_DEVICE_CONSTANT double table[4];
KP_KERNEL_2D void k(kp_acc acc, enum mode mode, const float *restrict x, node first, void *any, bool flag) {}"""
        )
        blob = self.compile(source, "--targets", "x86-64", name="a\\\té")
        self.output(
            KPORT,
            "pack",
            "-o",
            "more.kpb",
            "--into",
            blob,
            "--kernel",
            "own(long n, const double *x)",
            "--symbol",
            "kp_general_k",
            self.images(blob)["x86-64.so"],
        )
        described = json.loads(self.output(KPORT, "inspect", "--json", "more.kpb"))
        kernel, packed = described["kernels"]
        self.assertEqual((kernel["name"], kernel["rank"], kernel["source"]), ("k", 2, "a\\\té.c:5"))
        mode, x, first, anything, flag = (param["type"] for param in kernel["params"])
        self.assertEqual(
            [(each["kind"], each["size"]) for each in (mode, x["target"], first, anything["target"], flag)],
            [("int", 4), ("float", 4), ("struct", 24), ("opaque", 0), ("bool", 1)],
        )
        self.assertEqual((x["points_to_const"], anything["points_to_const"]), (True, False))
        following, grid, _, high = described["structs"][first["struct"]]["fields"]
        self.assertEqual(following["type"]["target"]["struct"], first["struct"])
        self.assertEqual(
            (grid["offset"], grid["type"]["target"]["size"], grid["type"]["target"]["target"]["kind"]),
            (8, 6, "int"),
        )
        self.assertEqual((high["offset"], high["first_bit"], high["bit_count"]), (20, 3, 9))
        (table,) = described["variables"]
        self.assertEqual(
            (table["is_constant"], table["type"]["kind"], table["type"]["target"]["size"]), (True, "array", 8)
        )
        self.assertEqual(packed["params"][1]["type"]["target"], {"kind": "float", "size": 8, "alignment": 8})
        old = json.loads(self.output(KPORT, "inspect", SOURCE / "tests/released/version-1.kpb", "--json"))
        self.assertEqual(
            [param["type"]["kind"] for param in old["kernels"][0]["params"]], ["int", "int", "opaque"]
        )
