"""The interpreters behind the simulated drivers: that they can fail, what they refuse, and what they count."""

import collections
import re
import shutil

from support import (
    BUILD,
    CARDS,
    HEADER,
    LLVM,
    RUN_KERNELS,
    SELFTEST,
    SOURCE,
    Case,
    embedded_blob,
    mark_kernel,
    sealed,
)

Counts = collections.namedtuple("Counts", "instructions read written read_sectors written_sectors conflicts")
TARGETS = ["--targets", "cuda,gfx90a,gfx1100"]


def kernels(**bodies):
    return HEADER + "".join(
        f"KP_KERNEL void {name}(kp_acc acc, int *x) {{\n"
        f"    int t = (int)kp_index(acc, KP_GRID_THREADS).x;\n    {body}\n}}\n"
        for name, body in bodies.items()
    )


class Simulation(Case):
    def counts(self, blob, name, env):
        line = self.output(RUN_KERNELS, blob, 2, 64, 4096, name, env=env).splitlines()[1]
        return Counts(*map(int, line.split()[1:]))

    def with_instruction_changed(self, blob, card, entry, old, new):
        """The blob with the first `old` instruction of an entry replaced. `new` may use its groups."""
        if card.startswith("sm_"):
            found = re.compile(old.encode()).search(blob, blob.index(f".entry {entry}(".encode()))
            changed = found.expand(new.encode()).ljust(len(found[0]))
            self.assertEqual(len(changed), len(found[0]))
            return sealed(blob[: found.start()] + changed + blob[found.end() :])
        image = self.images(self.write("whole.kpb", blob))[card + ".hsaco"]
        text = self.output(LLVM / "llvm-objdump", f"--disassemble-symbols={entry}", image)
        found = re.search(rf"\t{old}.*// (?P<address>\w+):", text)
        offset, start = re.search(
            r"\.text +PROGBITS +(\w+) (\w+)", self.output("readelf", "-SW", image)
        ).group(2, 1)
        at = blob.index(image.read_bytes()) + int(found["address"], 16) - int(start, 16) + int(offset, 16)
        assembler = [LLVM / "llvm-mc", "-triple=amdgcn", f"-mcpu={card}", "-show-encoding"]
        encoding = self.output(*assembler, input=found.expand(new))
        code = bytes(int(byte, 16) for byte in re.findall(r"[\[,](0x\w\w)", encoding))
        return sealed(blob[:at] + code + blob[at + len(code) :])

    def test_the_suite_notices_one_changed_instruction(self):
        blob = embedded_blob(BUILD / "src/selftest/basics.kp.c")
        for card, env in CARDS.items():
            old, new = (
                (r"fma\.rn\.f32(\s+%\w+, %\w+, %\w+), %\w+;", r"mul.rn.f32\1;")
                if card.startswith("sm_")
                else (r"v_fmac_f32_e32 (\w+, \w+, \w+)", r"v_mul_f32_e32 \1")
            )
            for entry, general in (("kp_simple_saxpy", 0), ("kp_general_saxpy", 1)):
                changed = self.with_instruction_changed(blob, card, entry, old, new)
                shutil.copy(SELFTEST, self.folder)
                program = self.write(SELFTEST.name, SELFTEST.read_bytes().replace(blob, changed))
                libraries = f"{env['LD_LIBRARY_PATH']}:{BUILD}:{BUILD}/src/algorithms"
                mutated = {**env, "LD_LIBRARY_PATH": libraries, "KPORT_GENERAL_ENTRIES": general}
                self.has(self.attempt(program, "--only", "saxpy", env=mutated).stdout, "FAILED saxpy")
                if not general:
                    self.output(program, "--only", "saxpy", env={**mutated, "KPORT_GENERAL_ENTRIES": 1})

    def test_an_unknown_instruction_fails_by_name(self):
        blob = self.compile(mark_kernel("*x ^ 12345"), *TARGETS).read_bytes()
        for card, env in CARDS.items():
            old, new = ("xor.b32", "pmevent") if card.startswith("sm_") else ("s_waitcnt", "s_ttracedata")
            self.write("odd.kpb", self.with_instruction_changed(blob, card, "kp_simple_mark", old, new))
            done = self.attempt(RUN_KERNELS, "odd.kpb", 1, 1, 1, "mark", env=env)
            self.assertNotEqual(done.returncode, 0, card)
            self.has(done.stderr, new)

    def test_a_wrong_access_is_a_fault(self):
        faults = {
            "past_the_end": ("x[t + 1] = 1;", "no live allocation"),
            "before_the_start": ("x[t] = x[t - 1];", "no live allocation"),
            "misaligned": ("*(int *)((char *)x + t + 1) = 1;", "misaligned"),
            "past_shared": (
                "KP_SHARED(int, s, 4); s[t + *x + 999] = t; kp_sync_block(acc); *x = s[t];",
                "of shared memory",
            ),
            "past_the_stack": ("volatile int a[9]; a[*x + t + 999] = 1; *x = a[t];", "of stack"),
        }
        blob = self.compile(kernels(**{name: body for name, (body, _) in faults.items()}), *TARGETS)
        for env in CARDS.values():
            for name, (_, part) in faults.items():
                done = self.attempt(
                    RUN_KERNELS, blob, 1, 2 if name != "past_the_end" else 64, 64, name, env=env
                )
                self.has(done.stdout, "error: .*lost")
                self.has(done.stderr, f"{part}.*, at `.*` in kp_simple_{name}")

    def test_an_aligned_barrier_needs_every_thread_by_the_same_way(self):
        count = "x[t] += kp_sync_block_count(acc, true);"
        cases = {
            "lanes_end": (f"if (t < 40) {count}", [40] * 40 + [0] * 24),
            "a_warp_ends": (f"if (t < 32) {count}", [32] * 32 + [0] * 32),
            "in_other_passes": (f"for (int i = 0; i < 2 + x[64]; i++) if (i == t % 2) {count}", [64] * 64),
            "in_two_places": (
                f"if (t % 2) {{ {count} x[t] *= x[65] + 3; }} else x[t] = kp_sync_block_count(acc, !x[t]);",
                [64, 192] * 32,
            ),
        }
        blob = self.compile(kernels(**{name: body for name, (body, _) in cases.items()}), "--targets", "cuda")
        aligned = self.write("aligned.kpb", sealed(blob.read_bytes().replace(b"barrier.red", b"    bar.red")))
        for name, (_, words) in cases.items():
            self.assertEqual(self.results(blob, 1, 64, 66, [name], CARDS["sm_75"])[name][:64], words)
            done = self.attempt(RUN_KERNELS, aligned, 1, 64, 66, name, env=CARDS["sm_75"])
            self.has(done.stderr, r"only (40|32) of the block's 64 .* aligned barrier together, at `bar\.red")

    def test_only_an_old_blob_needs_the_dispatch_packet(self):
        for card in "gfx1100", "gfx90a":
            env = CARDS[card] | {"KPORT_SIM_NO_PACKET": 1}
            old = [RUN_KERNELS, SOURCE / "tests/released/version-1.kpb", 1, 64, 64, "swap_lanes"]
            self.output(*old, env=CARDS[card])
            self.has(self.attempt(*old, env=env).stderr, "reads the dispatch packet")

    def test_a_division_by_a_fraction_of_all_ones_rounds_correctly(self):
        body = """const float scale = __builtin_bit_cast(float, (100 + t) << 23), ones = 0x1.fffffep0F + (float)x[64];
            x[t] = scale / (scale * ones) == 0x1.000002p-1F;
            x[t] &= scale / (scale * (0x1.fffffffffffffp0 + x[64])) == 0x1.0000000000001p-1;"""
        blob = self.compile(kernels(k=body), *TARGETS)
        for card, env in CARDS.items():
            self.assertEqual(self.results(blob, 1, 64, 65, ["k"], env)["k"], [1] * 64 + [0], card)

    def test_memory_starts_as_garbage(self):
        source = kernels(
            shared="KP_SHARED(int, s, 64); if (*x == 7) s[x[1]] = 1; kp_sync_block(acc); x[t] = s[t];",
            stack="volatile int a[64]; x[t] = a[t];",
        )
        blob = self.compile(source, *TARGETS)
        for card, env in CARDS.items():
            for words in self.results(blob, 1, 32, 32, ["shared", "stack"], env).values():
                self.assertGreater(len(set(words)), 30, card)

    def test_registers_start_as_garbage(self):
        blob = self.compile(kernels(mark="x[t] = x[t + 32] + 5;"), *TARGETS).read_bytes()
        for card, env in CARDS.items():
            old, new = (
                (r"ld\.global[^;]*;", "")
                if card.startswith("sm_")
                else (r"v_add\w+ (v\d+), 5,", r"v_mov_b32 \1, v3")
            )
            changed = self.write(
                "unset.kpb", self.with_instruction_changed(blob, card, "kp_simple_mark", old, new)
            )
            self.assertGreater(len(set(self.results(changed, 1, 32, 64, ["mark"], env)["mark"])), 30, card)

    def test_the_order_of_warps_and_blocks_follows_the_seed(self):
        source = kernels(order="if (t % 64 == 0) x[1 + kp_atomic_add(acc, x, 1)] = t / 64;")
        blob = self.compile(source, *TARGETS)
        for env in CARDS.values():
            for blocks, threads in ((16, 64), (1, 1024)):
                first, again, other = (
                    self.results(blob, blocks, threads, 17, ["order"], {**env, "KPORT_SIM_SEED": seed})[
                        "order"
                    ][1:]
                    for seed in (1, 1, 2)
                )
                self.assertEqual(sorted(first), list(range(16)))
                self.assertEqual(first, again)
                self.assertNotEqual(first, other)

    def test_what_runs_is_counted(self):
        tile = "KP_SHARED(int, s, 2048); s[t % 64 * {}] = t; kp_sync_block(acc); x[t] = s[63 - t % 64];"
        source = kernels(
            dense="x[t + 1024] = x[t];",
            strided="x[t + 1024] = x[t * 8];",
            looping="int sum = t;\n#pragma nounroll\nfor (int i = 0; i < 1000; i++) sum = sum * sum + i; x[t] = sum;",
            spread=tile.format(1),
            clashing=tile.format(32),
        )
        blob = self.compile(source, *TARGETS)
        for card, env in CARDS.items():
            warps = 2 if card.startswith("gfx9") else 4
            self.assertEqual(self.counts(blob, "dense", env)[1:], (512, 512, 16, 16, 0))
            self.assertEqual(self.counts(blob, "strided", env)[1:], (512, 512, 128, 16, 0))
            self.assertIn(self.counts(blob, "looping", env).instructions // warps // 1000, range(3, 9))
            self.assertEqual(self.counts(blob, "spread", env).conflicts, 0)
            self.assertEqual(self.counts(blob, "clashing", env).conflicts, 4 * 31)
