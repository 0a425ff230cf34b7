"""Threads that wait for each other, and lanes that count on their warp, on every kind of image."""

import re

from support import DEVICES, EVERYWHERE, HEADER, KPORT, KPORTCC, QUICK_TARGETS, SOURCE, Case

FOLDER = SOURCE / "tests/tools/together"
THREADS = range(64)


def lanes_with(t, key):
    """The ballot of a thread's 8 neighbours that have its key."""
    return sum((key(other) == key(t)) << other % 8 for other in range(t & ~7, (t | 7) + 1))


def triangular():
    solved = {}
    for t in reversed(THREADS):
        solved[t] = (1 + solved.get(t + 1, 0) + solved.get(t + 2, 0)) % 1000 | 1
    return [solved[t] for t in THREADS]


WAITS = {
    "swapped_lock": [64],
    "lock_in_helpers": [sum(1 + t % 3 for t in THREADS)],
    "lock_with_a_version": [64, 128],
    "lock_that_is_read_first": [64],
    "lock_by_tickets": [64, 64, 64],
    "semaphore": [64],
    "semaphore_by_swaps": [64],
    "any_of_three_locks": [64],
    "lock_in_shared_memory": [64] * 64,
    "lock_for_each_element": [100, 100],
    "last_thread_first": [t + 1 for t in THREADS],
    "chain_of_flags": [64 - t for t in THREADS],
    "goes_on_where_ready": triangular(),
    "waits_with_a_limit": [7] * 64,
    "waits_by_goto": [9] * 64,
    "waits_through_an_array": [3] * 64,
    "waits_with_a_fence": [4] * 64,
    "waits_before_a_barrier": [6] * 64,
    "lane_waits_for_another_warp": [8] * 64,
    "warp_works_under_a_lock": [64],
    "warp_polls_by_votes": [2] * 64,
    "masked_vote_under_a_lock": [64],
    "two_locks_in_either_order": [64],
    "any_slot_with_no_fence": [64],
    "any_of_four_flags": [7] * 64,
    "lock_by_an_add": [64],
    "lock_by_a_subtraction": [64],
    "slot_given_back_by_a_swap": [64],
    "slot_given_back_by_an_add": [64],
    "any_flag_set_by_a_swap": [3] * 64,
    "follows_links_to_come": [3] * 64,
    "arrives_and_looks_by_one_add": [64] * 64,
    "waits_for_a_struct": [1] * 64,
}
RETRIES = {
    "adds_doubles": [4950],
    "reads_again": [128],
    "tests_at_the_top": [192],
    "ends_by_a_flag": [64],
    "takes_the_greatest": [63],
    "swaps_as_in_c11": [320],
    "takes_work": [4950],
    "fills_a_hash_table": [210],
    "joins_trees": [t % 3 for t in THREADS],
    "hooks_either_root": [t % 3 for t in THREADS],
    "search_that_others_call_off": [37],
    "stops_when_full": [1] * 10,
    "looks_between_barriers": [5],
    "tagged_histogram": [sum((t + i) % 3 == n for t in THREADS for i in range(1 + t % 2)) for n in range(3)],
}
BRANCHES = {
    "both_sides": [-0x55, 0xAA] * 32,
    "either_condition": [255000 + 0xC2 * (t % 8 in (1, 6, 7)) for t in THREADS],
    "cases_that_fall_through": [0x1133, 0x33, 0, 0x88] * 16,
    "passes_of_a_loop": [
        2550000
        + sum(
            lanes_with(t, lambda u, i=i: i < u % 8 and (i + u % 8) % 3 > 0)
            for i in range(t % 8)
            if (i + t % 8) % 3
        )
        for t in THREADS
    ],
    "before_a_break": [255000 + lanes_with(t, lambda u: u % 3) for t in THREADS],
    "groups_of_equal_keys": [lanes_with(t, lambda u: u % 8 // 3) for t in THREADS],
    "into_a_loop_by_goto": [255] * 64,
    "ends_in_a_loop_with_barriers": [0, 0xAA, 0, 0x1FA, 0, 0x1FA, 0, 0x1FA] * 8,
    "breaks_from_an_inner_loop": [16, 28, 36, 36] * 16,
    "returns_from_a_scope_with_barriers": [0xDD, 0, 0xDD, 0xDD] * 16,
    "leaves_barriers_by_a_flag": [0xDD, 0, 0xDD, 0xDD] * 16,
    "shuffle_from_the_other_side": [1000 + (100 + (t ^ 1) * (t % 4 > 1) if t % 4 else 0) for t in THREADS],
}
OF_40_LANES = [111] * 32 + [1] * 4 + [0] * 4
WARPS = {
    "outside_the_mask": [3 * max(8 - t % 32, 1) for t in THREADS],
    "ended": OF_40_LANES,
    "narrow_types": [542] * 64,
    "volatile_in_helpers": [496] * 32 + [1520] * 32,
    "volatile_from_the_last_lane": [93] * 32 + [189] * 32,
    "volatile_scan_in_branches": [t % 32 + 1 for t in THREADS],
    "volatile_job_for_a_warp": [32] * 10,
    "volatile_until_settled": [t ^ 31 for t in THREADS],
    "active_after_a_branch": [3200 + 11 * (t % 3 == 0) for t in THREADS],
    "volatile_and_active_under_a_lock": [64] * 64,
    "lock_of_16_bits": [64],
    "volatile_in_device_memory": [496] * 32 + [1520] * 32,
    "volatile_word_for_a_warp": [31] * 32 + [63] * 32,
    "volatile_sum_after_a_wait": [125] * 32 + [32] * 32,
    "volatile_sum_after_a_turn": [33] * 32 + [32] * 32,
    "volatile_chain_of_lanes": [t + 1 for t in THREADS],
    "volatile_turns_of_lanes": [t + 1 for t in THREADS],
    "lock_with_orders": [64, 64, 63],
    "volatile_gather": [(t ^ 31) + 1 for t in THREADS],
    "volatile_word_from_a_voted_lane": [19] * 32 + [51] * 32,
    "volatile_only_to_read": [32] * 64,
    "volatile_only_to_write": [t ^ 31 for t in THREADS],
    "volatile_after_a_lock": [2 * (t ^ 31) + 1 for t in THREADS],
    "volatile_under_a_lock_for_the_warp": [2] * 64,
    "lock_for_each_tile": [8] * 8,
    "fences_between_steps": [496] * 32 + [1520] * 32,
    "two_locks_and_a_vote": [64],
}
# The checker rightly objects to these.
FAULTY_WARPS = {
    "volatile_turns_by_a_tag": [496] * 32 + [1520] * 32,
    "vote_of_the_lanes_below": [sum(u % 3 == 0 for u in range(t & 32, t)) for t in range(60)],
}
SWAPPED = [2 * (t - 1) if t % 2 else t + 1 for t in THREADS]
APART = {
    **dict.fromkeys(
        ["shuffles", "barriers", "in_a_helper_by_data", "one_after_the_other", "in_tiles"], SWAPPED
    ),
    **dict.fromkeys(["by_a_product", "by_a_segment"], SWAPPED),
    "votes_in_a_switch": [(12, 112, 0, 212)[t % 32 // 8] for t in THREADS],
    "halves_of_a_mask": [2 * (t & 32) * (1, 1, -1, 0)[t % 32 // 8] + 34 * (t % 32 < 16) for t in THREADS],
}
WHOLE = {
    "whole_by_warps": [(t ^ 1) * (2 - t // 32) for t in THREADS],
    "whole_by_a_vote": [(t ^ 1) * (2 - t // 32) for t in THREADS],
    "whole_by_own_masks": [(t & 32) + 2 - t % 2 for t in THREADS],
    "whole_by_words": [(t ^ 1) + 1 for t in THREADS],
    "whole_by_one_test": list(range(62)),
    "whole_by_rows": [2 * (t ^ 16) for t in THREADS],
    "whole_by_tiles": [(t ^ 1) * (2 - t // 4 % 2) for t in THREADS],
}

BARRIERS = {
    "lanes_write_and_end": [39 - t if t < 40 else -1 for t in THREADS],
    "a_warp_ends": [31 - t for t in range(32)],
    "lanes_skip_to_the_tail": [8 * (39 - t if t < 40 else 1) + 4 for t in THREADS],
    "lanes_end_one_by_one": [0, 48, 80, 96] * 16,
    "the_rest_vote": [1, 0] * 32,
    "ends_by_what_a_lock_guards": [40] * 40,
    "ends_by_its_own_array": [32, 0] * 32,
    "first_all_and_then_some": [40] * 40,
    "whole_after_a_branch": [(63 - t) % 4 for t in range(40)],
    "whole_by_a_value_in_memory": [15] * 64,
    "whole_by_a_vote": [3] * 64,
}


class Together(Case):
    def build(self, name, *flags):
        """Returns the kernels that the report says may wait."""
        report = self.output(*KPORTCC, *flags, FOLDER / name, "-o", "k.kpb")
        return set(re.findall(r"kernel (\w+)\n(?:    .*\n)*?    \S+:\d+: this loop may wait", report))

    def check(self, expected, devices=EVERYWHERE, threads=64):
        for device in devices:
            found = self.results("k.kpb", 1, threads, 160, list(expected), EVERYWHERE[device])
            for name, words in expected.items():
                with self.subTest(f"{name} on {device}"):
                    self.assertEqual(found[name][:64], words + [0] * (64 - len(words)))

    def test_a_thread_that_waits_lets_the_others_run(self):
        self.build("waits.c", *QUICK_TARGETS, "--check")
        self.check(WAITS)
        self.build("waits.c", "--targets", "x86-64", "-O0")
        self.check(WAITS, ["pthreads"])

    def test_a_loop_that_waits_for_nobody_is_left_alone(self):
        self.assertEqual(self.build("retries.cu", "--targets", "x86-64", "--report"), set())
        self.build("retries.cu", *QUICK_TARGETS)
        # Lanes that write to one place at once are a finding.
        self.check(RETRIES, EVERYWHERE.keys() - {"checked"})

    def test_the_report_names_each_kernel_that_waits(self):
        self.assertEqual(self.build("waits.c", "--targets", "x86-64", "-O1", "--report"), set(WAITS))

    def test_operations_without_a_mask_take_the_lanes_in_the_branch(self):
        self.build("branches.hip", *QUICK_TARGETS, "--check")
        self.check(BRANCHES)

    def test_warps_as_cuda_has_them(self):
        self.build("warps.cu", *QUICK_TARGETS, "--check")
        self.check(WARPS)
        self.check({"partial": OF_40_LANES}, threads=40)
        self.check(FAULTY_WARPS, EVERYWHERE.keys() - {"checked"})

    def test_the_lanes_of_a_mask_may_meet_in_two_places(self):
        done = self.attempt(*KPORTCC, *QUICK_TARGETS, "--check", FOLDER / "apart.cu", "-o", "k.kpb")
        self.assertEqual(set(re.findall(r"kernel '(\w+)' may run on fibers", done.stderr)), set(APART))
        self.check(APART | WHOLE)
        self.check({"whole_by_rows": [(t ^ 16) * (1 + t // 16 % 2) for t in THREADS]}, threads="16,4")

    def test_a_barrier_is_aligned_only_where_all_threads_come(self):
        self.build("barriers.cu", "--targets", "cuda", "-O0")
        self.check(BARRIERS, ["sm_75"])
        self.build("barriers.cu", *QUICK_TARGETS)
        self.check(BARRIERS, EVERYWHERE.keys() - {"checked"})
        ptx = self.images(self.folder / "k.kpb")["sm_70.ptx"].read_text()
        entries = dict(re.findall(r"\.entry kp_simple_(\w+)([\s\S]*?)\n}", ptx))
        self.assertEqual(entries.keys(), BARRIERS.keys())
        for name, code in entries.items():
            expected = {"bar"} if name.startswith("whole_") else {"barrier"}
            expected |= {"bar"} if name == "first_all_and_then_some" else set()
            self.assertEqual(set(re.findall(r"\t(bar|barrier)\.(?:sync|red)", code)), expected, name)

    def test_threads_may_end_by_their_copy_of_an_argument(self):
        source = """typedef union { int *x; char bytes[8]; } address;
        KP_KERNEL void k(kp_acc acc, address a) {
            int *x = a.x, t = (int)kp_index(acc, KP_BLOCK_THREADS).x, zero = x[100];
            a.bytes[zero + 1] = (char)(t % 2);
            if (!a.bytes[x[101] + 1]) x[t] = kp_sync_block_count(acc, true); }"""
        self.compile(HEADER + source, "--targets", "cuda")
        self.check({"k": [32, 0] * 32}, ["sm_75"])

    def test_cudas_fences_keep_a_load_behind_a_store(self):
        names = ["in_block", "on_device", "in_system", "by_order"]
        self.build("fences.cu", *QUICK_TARGETS)
        for device in EVERYWHERE.keys() - {"checked"}:
            for name, words in self.results("k.kpb", 1, 64, 160, names, EVERYWHERE[device]).items():
                self.assertEqual((words[0], words[16:144]), (0, [1] * 128), f"{name} on {device}")
        self.assertTrue(self.results("k.kpb", 1, 64, 160, ["too_weak"], DEVICES["cuda"])["too_weak"][0])

    def warnings(self, source, *flags):
        done = self.attempt(
            *KPORTCC, "--targets", "x86-64,aarch64", *flags, self.write("k.c", HEADER + source), "-o", "k.kpb"
        )
        self.assertEqual(done.returncode, 0, done.stderr)
        return re.findall(r"k\.c:(\d+):\d+: warning: (.*)", done.stderr)

    def test_the_threads_of_several_blocks_take_a_lock_in_turn(self):
        locked = """while (kp_atomic_cas(acc, x, 0, 1)) {}
            kp_fence(acc, KP_SCOPE_DEVICE); x[1] += own; kp_fence(acc, KP_SCOPE_DEVICE); kp_atomic_exchange(acc, x, 0);"""
        source = f"""KP_KERNEL void plain(kp_acc acc, int *x) {{ int own = 2; {locked} }}
        KP_KERNEL void after_a_barrier(kp_acc acc, int *x) {{ int own = 2; kp_sync_block(acc); {locked} }}
        KP_KERNEL KP_WARP_SIZE(32) void after_a_shuffle(kp_acc acc, int *x) {{
            int own = kp_warp_shuffle(acc, kp_warp_lane(acc), 2); {locked} }}
        KP_KERNEL KP_WARP_SIZE(32) void before_a_vote(kp_acc acc, int *x) {{
            int own = 2; {locked} x[2] = !kp_warp_all(acc, own); }}"""
        ((line, text),) = self.warnings(source, "--vectors=always")
        self.assertEqual(line, "11")
        self.has(text, "'before_a_vote' may run on fibers.*may wait for another thread")
        names = ["plain", "after_a_barrier", "after_a_shuffle", "before_a_vote"]
        self.assertEqual(
            self.results("k.kpb", 3, 64, 4, names, DEVICES["pthreads"]), dict.fromkeys(names, [0, 384, 0, 0])
        )
        self.assertEqual(self.warnings(source, "-Wno-fibers"), [])

    def test_restrict_keeps_no_value_across_an_atomic_with_an_order(self):
        source = """__attribute__((noinline)) static int count(int *p) { return __atomic_fetch_add(p, 1, ORDER); }
        KP_KERNEL void k(kp_acc acc, int *restrict data, int *restrict counter) {
            const int before = data[0];
            if (count(counter) == 1) data[1] = data[0] - before + 777; }"""
        for order, is_kept in ("__ATOMIC_RELAXED", True), ("__ATOMIC_ACQUIRE", False):
            flags = ["--targets", "sm_70", f"-DORDER={order}", "--print-before", "emit_ptx"]
            done = self.attempt(*KPORTCC, *flags, self.write("k.c", HEADER + source), "-o", "k.kpb")
            self.assertEqual((done.returncode, "store i32 777" in done.stderr), (0, is_kept))

    def test_kports_own_loops_do_not_wait(self):
        source = """#include <kport/kernel.hpp>
        KP_KERNEL void elements(kp_acc acc, volatile int *x, kp_idx n) { kp_for_elements(i, acc, n) { if (*x) break; x[i] = 1; } }
        KP_KERNEL void range(kp_acc acc, volatile int *x, kp_idx n) { for (kp_idx i : kp::uniform_elements(acc, n)) { if (*x) return; x[i] = 1; } }
        KP_KERNEL_2D void box(kp_acc acc, volatile int *x, kp_vec n) { kp_for_elements_nd(p, acc, n) { if (*x) break; x[p.x] = 1; } }
        KP_KERNEL void grid(kp_acc acc, float *x) { for (int i = 0; i < *x; i++) kp_atomic_min(acc, x, 1), kp_sync_grid(acc); }"""
        self.assertEqual(
            self.build(self.write("k.cpp", source), "--targets", "x86-64", "-O1", "--report"), set()
        )

    def test_a_kernel_that_counts_on_lanes_gets_them(self):
        source = """static int sum(kp_acc acc, int v, int from) {
            for (int apart = from; apart; apart /= 2)
                v += kp_warp_shuffle_xor(acc, v, apart);
            return v; }
        #define OWN x[kp_index(acc, KP_BLOCK_THREADS).x]
        KP_KERNEL void by_a_helper(kp_acc acc, int *x) { OWN = sum(acc, 1, 16); }
        KP_KERNEL void by_lane(kp_acc acc, int *x) { OWN = kp_warp_shuffle(acc, kp_warp_lane(acc), 31); }
        KP_KERNEL void by_width(kp_acc acc, int *x) { OWN = kp_warp_shuffle(acc, kp_warp_lane(acc), 0, 8) % 32; }
        KP_KERNEL void by_pairs(kp_acc acc, int *x) { OWN = kp_warp_shuffle(acc, kp_warp_lane(acc), kp_warp_lane(acc) ^ 1) % 32; }
        KP_KERNEL void by_mask(kp_acc acc, int *x) { int l = kp_warp_lane(acc); if (l < 2) OWN = kp_warp_shuffle_down_masked(acc, 3, l, 1); }
        KP_KERNEL void past_a_vote(kp_acc acc, int *x) { OWN = kp_warp_shuffle(acc, kp_warp_lane(acc), __builtin_ctzll(kp_warp_active_mask(acc)) + 3); }
        KP_KERNEL void asks(kp_acc acc, int *x) { *x = sum(acc, *x, kp_warp_size(acc) / 2); }
        KP_KERNEL void tests(kp_acc acc, int *x) { if (kp_warp_size(acc) > 16) *x = kp_warp_shuffle_xor(acc, *x, 16); }
        KP_KERNEL void first(kp_acc acc, int *x) { *x = kp_warp_shuffle(acc, *x, 0) + kp_warp_shuffle_up(acc, *x, 1); }
        KP_KERNEL void voted(kp_acc acc, int *x) { *x = kp_warp_shuffle(acc, *x, __builtin_ctzll(kp_warp_active_mask(acc))); }"""
        self.output(
            *KPORTCC, *QUICK_TARGETS, "--check", self.write("k.c", HEADER + source), "-o", "k.kpb", quiet=True
        )
        expected = {
            "by_a_helper": [32] * 64,
            "by_lane": [31] * 64,
            "by_width": [t % 32 & ~7 for t in THREADS],
            "past_a_vote": [3] * 64,
            "by_pairs": [t % 32 ^ 1 for t in THREADS],
        }
        self.check(expected)
        self.check({"by_mask": [1, 1]}, threads=32)
        kernels = re.split(r"\nkernel ", self.output(KPORT, "inspect", "k.kpb"))
        self.assertEqual(
            {re.search(r"(\w+)\(", each)[1] for each in kernels if "warp sizes 32" in each},
            {*expected, "by_mask"},
        )
        source += "\nKP_KERNEL void both(kp_acc acc, int *x) { *x = kp_warp_shuffle(acc, *x, 9) + kp_warp_size(acc); }"
        self.assertEqual(
            [line for line, text in self.warnings(source) if "'both' asks kp_warp_size" in text], ["17"]
        )
        for flag in ("-w", "-Wno-assumed-lanes"):
            self.assertEqual(self.warnings(source, flag), [])

    def test_cudas_order_of_arguments_is_refused(self):
        calls = [
            "kp_warp_shuffle_up(acc, 0xffffffff, *x, 1)",
            "kp_warp_shuffle_down(acc, mask, *y, 1)",
            "kp_warp_shuffle_xor(acc, mask, *x, 1)",
            "kp_warp_shuffle(acc, mask, *x, 0)",
            "kp_warp_shuffle(acc, mask, *x, 31)",
            "kp_warp_shuffle_down(acc, mask, *x, x[1], 32)",
            "kp_warp_any(acc, mask, *x)",
            "kp_warp_shuffle_up(acc, *x, 1, 8) + kp_warp_shuffle_up_masked(acc, 0xffffffff, *x, 1)",
            "kp_warp_shuffle(acc, mask, *x, 16) + kp_warp_shuffle(acc, *x, x[1], x[2]) + kp_warp_shuffle(acc, mask, 0, 1)",
        ]
        source = HEADER + "KP_KERNEL void k(kp_acc acc, int *x, float *y, unsigned mask) {\n"
        source += "".join(f"*x = (int){call};\n" for call in calls) + "}"
        for name in "k.c", "k.cpp":
            said = self.refusal([*KPORTCC, "-w", self.write(name, source), "-o", "k.kpb"])
            self.assertEqual(re.findall(r"k\.\w+:(\d+):\d+: error: .*_masked", said), list("3456789"))
