"""Checking mode in a code that has many faults: going on, warnings, and the suppression file."""

import re

from support import DEVICES, HEADER, RUN_KERNELS, SOURCE, Case

KERNELS = (
    HEADER
    + """#define THREAD kp_index(acc, KP_BLOCK_THREADS).x
static void poke(int *p) { *p = 7; }
KP_KERNEL void faulty(kp_acc acc, int *x) {
    KP_SHARED(int, s, 1);
    int guarded[3] = {1, 2, 3};
    poke(guarded + 3 + THREAD * 100000);
    *s = (int)THREAD;
    int outside = x[THREAD + 1000000000];
    kp_atomic_add(acc, x, outside + guarded[2]);
}
KP_KERNEL void same_value(kp_acc acc, int *x) {
    KP_SHARED(int, s, 1);
    *s = 5;
    kp_sync_block(acc);
    kp_atomic_add(acc, x, *s);
}
KP_KERNEL void searches_on(kp_acc acc, int *x) {
    while (x[THREAD + 5] == 0) {}
}
"""
)
PLACES = ["bounds k.c:3", "bounds k.c:9", "race k.c:8"]


class Checking(Case):
    def setUp(self):
        super().setUp()
        self.compile(KERNELS, "--check", "--targets", "host")

    def check(self, *names, device="pthreads", blob="k.kpb", **variables):
        """What is printed, and the places that are reported."""
        env = {**DEVICES[device], "KPORT_CHECK": 1, **variables}
        done = self.attempt(RUN_KERNELS, blob, 4, 8, 1, *names, env=env)
        self.errors = done.stderr
        return done.stdout, sorted(re.findall(r"KPORT_CHECK: \[(.*?)\]", done.stderr, re.M))

    def test_it_stops_at_the_first_finding(self):
        printed, places = self.check("faulty")
        self.has(printed, r"error: .*k\.c:3, called from k\.c:7: .*out of bounds")
        self.assertEqual(places, [])

    def test_on_request_it_goes_on_and_reports_each_place_once(self):
        for device in ("pthreads", "omp"):
            self.assertEqual(
                self.check("faulty", "faulty", device=device, KPORT_CHECK_CONTINUE=1),
                ("faulty: 96\n" * 2, PLACES),
            )

    def test_a_loop_on_accesses_that_are_left_out_ends(self):
        self.has(self.check("searches_on", KPORT_CHECK_CONTINUE=1)[0], "error: .*may never end")

    def test_stores_of_one_value_are_a_warning_that_can_be_silenced(self):
        self.assertEqual(self.check("same_value"), ("same_value: 160\n", ["same-value k.c:14"]))
        self.has(self.errors, "warning: kernel 'same_value'")
        self.write("known", "same-value *")
        self.assertEqual(self.check("same_value", KPORT_CHECK_SUPPRESS="known"), ("same_value: 160\n", []))

    def test_a_rule_names_a_kind_and_a_place(self):
        for rules, left in [
            ("", PLACES),
            ("bounds k.c", PLACES[2:]),
            ("bounds k.c:7\nrace k.c:80", PLACES[1:]),
            ("race fau*\nbounds other", PLACES[:2]),
            ("# known\r* k.c:3\r\rrace *.c:8\r", PLACES[1:2]),
            ("\ufeff* k.c:3\r\n\r\n# known\r\n  RACE\t*.c:8  # harmless\r\n", PLACES[1:2]),
        ]:
            with self.subTest(rules):
                path = self.write("known faults é.txt", rules)
                self.assertEqual(
                    self.check("faulty", KPORT_CHECK_CONTINUE=1, KPORT_CHECK_SUPPRESS=path)[1], left
                )

    def test_what_is_not_suppressed_still_stops(self):
        self.write("known", "bounds *")
        self.has(self.check("faulty", KPORT_CHECK_SUPPRESS="known")[0], r"error: .*k\.c:8: .*race")
        self.write("known", "* faulty")
        self.assertEqual(self.check("faulty", KPORT_CHECK_SUPPRESS="known"), ("faulty: 96\n", []))

    def test_a_bad_file_is_refused_with_the_cause(self):
        for content, cause in [
            (b"race *\nraces *", "known:2: a line is a kind"),
            (b"race *\r\n\rraces *", "known:3: "),
            (b"race", "known:1: "),
            ("race *".encode("utf-16"), "UTF-8"),
        ]:
            self.write("known", content)
            self.assertEqual(self.check("faulty", KPORT_CHECK_SUPPRESS="known")[0], "")
            self.assertIn(cause, self.errors)
        self.check("faulty", KPORT_CHECK_SUPPRESS="absent")
        self.has(self.errors, "KPORT_CHECK_SUPPRESS: absent")

    def test_a_released_image_cannot_skip_an_access_and_so_stops(self):
        self.write("known", "* *")
        for variables in ({"KPORT_CHECK_CONTINUE": 1}, {"KPORT_CHECK_SUPPRESS": "known"}):
            printed, _ = self.check("swap_lanes", blob=SOURCE / "tests/released/version-1.kpb", **variables)
            self.has(printed, "error: .*out of bounds")

    def test_a_blob_without_checks_keeps_its_own_stack(self):
        body = "float a[40]; a[*x] = 1; kp_sync_block(acc); kp_atomic_add(acc, x + (int)a[0] - 1, 0);"
        self.compile(HEADER + f"KP_KERNEL void k(kp_acc acc, int *x) {{ {body} }}", "--targets", "host")
        self.assertEqual(self.check("k"), ("k: 0\n", []))
