"""Ordinary C gives the same right answer from every image."""

import math
import re

from support import (
    EVERYWHERE,
    HEADER,
    INCLUDE,
    KPORTCC,
    QUICK_TARGETS,
    RUN_KERNELS,
    SOURCE,
    Case,
)

INTEGERS = {
    "narrowing": [0x34, 0x2345 * 3, 0xFFFF * 3, 0x34 - 76, 2],
    "bit_fields": [0x55, -4, 9, 94, -4, 1093, -69994],
    "bit_precise": [5, 127, -428, -15],
    "bit_builtins": [
        9 + 5500,
        8 + 2000,
        2 + 2200 + 30000,
        0x3412F000,
        0x4023010F + 0x3412,
        0x2C480F00,
        0x002C480F - 0x2C,
        0x0123400F + 1,
        0x000F0123 + 0x86,
        717,
        2**31 - 1,
        -4,
        399,
        64,
    ],
    "vectors": [1, 6, 10, 1, 146, 127],
    "odd_signatures": [14, 0x12, -3, 41],
    "jumps": [2333],
    "atomic_builtins": [21, 1, 21, 4],
    "atomics_on_own_variables": [9, 18, 5, 4],
    "narrowed_twice": [0x55667788, 0x88, 0x110],
}
MEMORY = {
    "overlapping": [0, 0, 1, 2, 3, 4, 5, 6, 1, 2, 3, 4, 5, 6, 5, 6, 1],
    "filling": [0x01010101, 0x02020202, 0x01010102, -1, 3],
    "tables_of_addresses": [5, 2, 321, ord("n") + 1000 * ord("w"), 3, 65],
    "addresses_of_variables": [7, 10, 30, 1688, 44],
    "empty_types": [2, 12, 13, 4],
    "large_tables": [9, 42, 1],
    "alignments": [5, 10],
    "packed_and_volatile": [29, 95],
    "grid_of_pointers": [14],
    "long_run_of_bit_fields": [4156],
    "packed_fields_made_wide": [0x04030201, 0x080706F5, 9, 468909205],
    "pointer_whose_address_is_compared": [1, 5],
}
FLOATS = {
    "half_arithmetic": [0x9800, 0x2844, 0x7C00, 11, 2200, 0xC042, 2048],
    "half_rounding": [0x3C01, 0x3F81, 0xD381, 0x7C00, 0x8000],
    "every_half": [0x7C00],
    "float_builtins": [int(math.sin(1e9) * 1e5), 6, 11901, 3183, 57, 31527],
}
THREADS = range(64)
MEETINGS = {
    "early_return": [37 - t for t in range(37)],
    "writes_on_its_way_out": [300 * t + 600 if t % 4 == 0 else 0 for t in THREADS],
    "ended_threads_have_no_vote": [2310 * (5 <= t <= 50) for t in THREADS],
    "first_warp_only": [t ^ 1 for t in range(32)],
    "warps_take_their_time": [(t & ~1) * 2 + 1 if t < 32 else (t & ~7) * 8 + 28 for t in reversed(THREADS)],
    "ended_lanes": [[t + 1, t - 1, t, 0][t % 4] * 1000 + 0x77 * (t % 4 < 3) for t in THREADS],
    "barrier_under_a_branch_in_a_loop": [202] * 64,
    "two_ways_out_of_a_loop": [9 + 55 * 2] + [0] * 63 + [9 * (t > 8) for t in THREADS],
    "return_from_a_loop": [(t + 1) + 3 * (t + 3) + 200 if t % 4 == 0 else 0 for t in THREADS],
    "return_after_a_barrier_in_a_branch": [63 - t for t in range(40)],
    "value_outlives_a_loop": [5] * 64,
    "barrier_on_one_side_and_return_on_the_other": [11, 1] * 32,
    "index_after_a_barrier_in_a_branch": [3] * 64,
    "return_in_a_branch_between_barriers": [1] * 64,
    "set_by_one_lane": [t & 32 for t in THREADS] + [1, 1],
    "unset_values_cross_calls": [{5: 50, 7: 68}.get(t, 9) for t in THREADS] + [1, 1],
}
NEED_32_LANES = {"first_warp_only", "warps_take_their_time", "set_by_one_lane"}


def call_tree(depth, leaf, parameters="", arguments=""):
    return f"static unsigned f0({parameters}unsigned x) {{ {leaf} }}\n" + "".join(
        f"static unsigned f{n}({parameters}unsigned x) "
        f"{{ return f{n - 1}({arguments}x + {n}) ^ f{n - 1}({arguments}x >> 1); }}\n"
        for n in range(1, depth + 1)
    )


def tree_value(depth, x):
    return tree_value(depth - 1, x + depth) ^ tree_value(depth - 1, x >> 1) if depth else x * x % 1009


class Ordinary(Case):
    def check(self, source, expected, *flags, threads=1):
        blob = self.compile(source, *QUICK_TARGETS, "--check", *flags)
        for device, env in EVERYWHERE.items():
            names = [name for name in expected if device != "gfx90a" or name not in NEED_32_LANES]
            found = self.results(blob, 1, threads, 128, names, env)
            for name in names:
                with self.subTest(f"{name} on {device}"):
                    words = expected[name] + [0] * (32 if threads == 1 else 128)
                    count = 32 if threads == 1 else 128
                    self.assertEqual(found[name][:count], words[:count])

    def check_file(self, name, expected, **options):
        self.check((SOURCE / "tests/tools/ordinary" / name).read_text(), expected, **options)

    def test_integers(self):
        self.check_file("integers.c", INTEGERS)

    def test_memory(self):
        self.check_file("memory.c", MEMORY)

    def test_floats(self):
        self.check_file("floats.c", FLOATS)

    def test_meetings(self):
        self.check_file("meetings.c", MEETINGS, threads=64)

    def test_atomics_on_half_of_a_last_word(self):
        source = SOURCE / "tests/tools/ordinary/last_halves.cu"
        self.output(*KPORTCC, *QUICK_TARGETS, "--check", source, "-o", "k.kpb")
        names = re.findall(r"^KERNEL (\w+)", source.read_text(), re.M)
        for device, env in EVERYWHERE.items():
            with self.subTest(device):
                found = self.results("k.kpb", 1, 64, 65, names, env | {"SHARED_BYTES": 6})
                self.assertEqual(found, dict.fromkeys(names, [64] * 64 + [0]))

    def test_declarations_in_the_old_style(self):
        other = "int across(kp_acc acc, int n) { return kp_sync_block_count(acc, n); }"
        source = """typedef enum colour colour;
            enum colour { RED, GREEN = 7 };
            KP_DEVICE_GLOBAL struct { colour of; } paint = {GREEN};
            static double half();
            int across();
            static sum(a, b) short a; float b; { return a + (int)b + later(3); }
            KP_KERNEL void k(kp_acc acc, int *x) {
                x[0] = paint.of, x[1] = (int)half(9.0F * 2), x[2] = sum(2, 40.5), x[3] = across(acc, 5);
            }
            static double half(double n) { return n / 2; }
            int later(int n) { return 100 * n; }"""
        flags = ["-w", "-Wno-implicit-int", "-Wno-implicit-function-declaration"]
        self.check(HEADER + source, {"k": [7, 9, 342, 1]}, *flags, self.write("other.c", HEADER + other))

    def test_signed_integers_wrap_if_asked_to(self):
        source = """KP_KERNEL void wraps(kp_acc acc, int *x) {
                int most = x[9] ^ 0x7fffffff;
                *x = 5 + (most + 1 < most);
            }"""
        self.check(HEADER + source, {"wraps": [6]}, "-fwrapv")

    def test_printf_takes_what_the_c_library_does(self):
        self.compile(
            HEADER
            + r"""KP_KERNEL void k(kp_acc acc, int *x) {
                unsigned char name[] = "mu";
                const char cut[2] = {'a', 'b'};
                kp_printf(acc, "%s %s %.2s %.*s %'d %.1f\n", name, (signed char *)name, cut, 1, cut, 1234, (_Float16)1.5);
                kp_printf(acc, "%2$d %1$s %2$*3$d %1$.1s\n", name, 7, 3);
            }""",
            *QUICK_TARGETS,
            "--check",
        )
        for device, env in EVERYWHERE.items():
            printed = self.output(RUN_KERNELS, "k.kpb", 1, 1, 1, "k", env=env).splitlines()
            self.assertEqual(printed[:2], ["mu mu ab a 1234 1.5", "7 mu   7 m"], device)

    def test_halves_and_bools_as_arguments(self):
        source = "KP_KERNEL void k(kp_acc acc, bool b, _Float16 h, _Float16 *restrict x) { *x = *x * h + b; }"
        self.output(*KPORTCC, *QUICK_TARGETS, "--check", self.write("k.c", HEADER + source), "-o", "k.kp.c")
        self.write(
            "main.cpp",
            r"""#include "k.kp.h"
            #include <stdio.h>
            #include <string.h>
            int main() {
                kp_device *device;
                kp_queue *queue;
                if (kp_device_open(nullptr, &device) || kp_queue_create(device, KP_QUEUE_BLOCKING, &queue))
                    return 1;
                auto *x = (_Float16 *)kp_alloc(device, KP_MEM_PINNED, 2);
                *x = 3;
                return k_launch(queue, kp_threads(1, 1), true, 2.5, x) || printf("%g", (double)*x) < 0;
            }""",
        )
        self.output("clang++-22", "-std=c++17", "-Werror", *INCLUDE, "-c", "main.cpp")
        self.link("main.o", "k.kp.c", "-o", "program")
        for device, env in EVERYWHERE.items():
            self.assertEqual(self.output("./program", env=env), "8.5", device)

    def test_a_call_tree_is_not_copied_for_each_path(self):
        source = HEADER + "KP_DEVICE_CONSTANT unsigned prime = 1009;\n"
        source += call_tree(12, "return x * x % prime + !kp_once_per_grid(acc);", "kp_acc acc, ", "acc, ")
        source += call_tree(12, "return x * x % 1009;").replace("f", "g")
        source += (
            "KP_KERNEL void k(kp_acc acc, int *x) { x[0] = f12(acc, x[9] + 77); x[1] = g12(x[9] + 99); }"
        )
        self.check(source, {"k": [tree_value(12, 77), tree_value(12, 99)]})
        for name, image in self.images(self.folder / "k.kpb").items():
            self.assertLess(image.stat().st_size, 400_000, name)

    def test_a_call_tree_that_must_be_copied_is_refused_past_the_limit(self):
        source = HEADER + call_tree(30, "kp_sync_block(acc); return x;", "kp_acc acc, ", "acc, ")
        self.write("k.c", source + "KP_KERNEL void k(kp_acc acc, int *x) { *x = f30(acc, *x); }")
        self.refusal([*KPORTCC, "k.c", "-o", "k.kpb"], "k.c:33:", "a copy of its own")
