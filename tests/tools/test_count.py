"""The count that ends `./dev test`, on a small project that meson and pytest really run."""

import sys

from support import BUILD, SOURCE, Case

PASSING = "def test_a(): pass\n"
SUBTESTS = """import unittest
class A(unittest.TestCase):
    def test_a(self):
        for number in range(3):
            with self.subTest(number):
                self.assertEqual(number, 1)
"""


def skipping(reason):
    return f"import pytest\n@pytest.mark.skip(reason='{reason}')\ndef test_b(): pass\n"


def test_meson_runs_each_file_of_tests():
    """Those of tests/python are by device, and one of them is only for the bundle."""
    commands = (BUILD / "meson-info/intro-tests.json").read_text()
    files = [path for path in SOURCE.glob("tests/*/test_*.py") if path.parent.name != "python"]
    assert files and [path for path in files if str(path.relative_to(SOURCE)) not in commands] == []


class Count(Case):
    def setUp(self):
        super().setUp()
        self.tests = []

    def add_script(self, script, protocol="tap", suite="quick"):
        options = f"args: ['-c', '{script}'], protocol: '{protocol}', suite: '{suite}'"
        self.tests.append(f"test('t{len(self.tests)}', find_program('sh'), {options})")

    def add_pytest(self, text):
        name = f"test_{len(self.tests)}"
        words = ["-m", "pytest", str(self.write(name + ".py", text)), f"--junitxml={self.folder / name}.xml"]
        self.tests.append(f"test('{name}', find_program('{sys.executable}'), args: {words}, suite: 'quick')")

    def run_meson(self, *choice):
        self.write("meson.build", "\n".join(["project('p')", *self.tests]))
        self.output("meson", "setup", "out")
        self.attempt("meson", "test", "-C", "out", "--logbase", "dev-run", *choice)

    def count(self, *words, ci=""):
        done = self.attempt(sys.executable, SOURCE / "tests/tools/count.py", *words, env={"CI": ci})
        return done.returncode, done.stdout.splitlines()[-1]

    def test_failed_subtests_crashes_and_empty_runs_are_failures(self):
        for text in SUBTESTS, "", "import absent", PASSING + "def test_b(): __import__('os')._exit(0)":
            self.add_pytest(text)
        for script in "echo ok 1 - a; echo not ok 2 - b", "echo ok 1 - a; kill -KILL $$", "true":
            self.add_script(script)
        self.add_script("false", "exitcode")
        self.run_meson()
        self.assertEqual(self.count("all", "out"), (1, "2 passed, 9 failed, 0 skipped"))

    def test_what_is_left_out_is_skipped_and_what_never_ran_fails(self):
        self.add_pytest(PASSING + skipping("optional: no card"))
        self.add_script("true", "exitcode")
        self.add_script("false", suite="tools")
        self.add_script("false", suite="long")
        self.run_meson("--suite", "quick")
        self.assertEqual(self.count("quick", "out", "other", ci="1"), (0, "2 passed, 0 failed, 4 skipped"))
        self.assertEqual(self.count("all", "out"), (1, "2 passed, 1 failed, 2 skipped"))

    def test_ci_takes_a_long_skip_only_outside_the_long_run(self):
        self.add_pytest(PASSING + skipping("long: it is slow"))
        self.run_meson()
        for extent, ci, status in ("all", "1", 0), ("long", "1", 1), ("long", "", 0):
            self.assertEqual(self.count(extent, "out", ci=ci), (status, "1 passed, 0 failed, 1 skipped"))

    def test_ci_refuses_any_other_skip(self):
        self.add_script('echo 1..1; echo "ok 1 - a # SKIP nvcc is not installed"')
        self.add_script('echo 1..1; echo "ok 1 # SKIP it has no name"')
        self.run_meson()
        for ci, status in ("1", 1), ("", 0):
            self.assertEqual(self.count("all", "out", ci=ci), (status, "0 passed, 0 failed, 2 skipped"))
