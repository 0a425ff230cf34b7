"""Each pass has tests of its own, and lives in one file that says what it expects and leaves."""

import re
import subprocess

import pytest
from support import BUILD, SOURCE

PASSES = subprocess.check_output([BUILD / "src/kportcc/kport-opt", "--list"], text=True).split()
TESTS = "".join(path.read_text() for path in (SOURCE / "tests/passes").glob("[a-z]*/**/*.*"))
TESTED = {name for names in re.findall(r"--passes=(\S+)", TESTS) for name in re.findall(r"\w+", names)}
CODE = {path: path.read_text() for path in (SOURCE / "src/kportcc").rglob("*.c*")}


@pytest.mark.parametrize("name", PASSES)
def test_some_test_runs_it(name):
    assert name in TESTED


def test_each_says_what_it_expects_and_leaves_and_asserts_the_first():
    homes = {
        name: [path for path, text in CODE.items() if re.search(rf"^(void|bool) {name}\(", text, re.M)]
        for name in PASSES
    }
    assert len([name for name in PASSES if homes[name]]) > len(PASSES) // 2
    faults = {}
    for name, paths in homes.items():
        for text in map(CODE.get, paths):
            head = text.partition("#include")[0]
            if not re.search(r"^\W+Expects: .*^\W+Leaves: ", head, re.M | re.S):
                faults[name] = "says nothing"
            elif "EXPECT(" not in text and not re.search(r"Expects: any\b", head):
                faults[name] = "asserts nothing"
    assert not faults, str(faults)
