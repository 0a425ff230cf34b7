"""Threads that wait for each other, and lanes that count on their warp, on every kind of image."""

import re

from support import EVERYWHERE, HEADER, KPORTCC, QUICK_TARGETS, SOURCE, Case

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
        + sum(lanes_with(t, lambda u, i=i: i < u % 8 and (i + u % 8) % 3 > 0) for i in range(t % 8) if (i + t % 8) % 3)
        for t in THREADS
    ],
    "before_a_break": [255000 + lanes_with(t, lambda u: u % 3) for t in THREADS],
    "groups_of_equal_keys": [lanes_with(t, lambda u: u % 8 // 3) for t in THREADS],
    "into_a_loop_by_goto": [255] * 64,
    "ends_in_a_loop_with_barriers": [0, 0xAA, 0, 0x1FA, 0, 0x1FA, 0, 0x1FA] * 8,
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
    "active_after_a_branch": [3200 + 11 * (t % 3 == 0) for t in THREADS],
    "volatile_and_active_under_a_lock": [64] * 64,
    "lock_of_16_bits": [64],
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
