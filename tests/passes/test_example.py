"""The worked example in docs/vectors.md is what the vectoriser gets, and what it writes."""

import re
import subprocess

from support import BUILD, SOURCE, code_blocks

PAGE = "docs/vectors.md"
KERNEL = code_blocks(PAGE, "c")[-1]
BEFORE, AFTER = code_blocks(PAGE, "llvm")


def run(passes, path, text):
    """What kport-opt prints, without its empty lines and its lists of predecessors."""
    path.write_text(text)
    command = [BUILD / "src/kportcc/kport-opt", f"--passes={passes}", "-I", SOURCE / "include", path]
    return re.sub(r" +; preds = .*|(?<=\n)\n", "", subprocess.check_output(command, text=True))


def renamed(code):
    """Each value and block gets the number of its first mention."""
    numbers = {}
    code = re.sub(r"^([\w.]+):", r"%\1:", re.sub(r"!\d+", "!", code), flags=re.M)
    return re.sub(r"%[\w.]+", lambda name: f"%{numbers.setdefault(name[0], len(numbers))}", code)


def loop_in(code):
    """From the head, which has two phis, to the branch back."""
    return re.search(r"^[\w.]+:\n(.* phi .*\n){2}(.*\n)*?.*!llvm.loop .*\n", code, re.M)[0]


def test_the_loop_is_the_kernels(tmp_path):
    module = run("hoist_for_lanes", tmp_path / "cap.c", KERNEL)
    assert renamed(loop_in(module.partition("@kp_simple_cap(")[2])) == renamed(loop_in(BEFORE))


def test_the_output_is_the_vectorisers(tmp_path):
    output = run("vectorise", tmp_path / "cap.ll", BEFORE)
    assert re.match("(.*\n)+?".join(map(re.escape, AFTER.split("  ...\n"))), output), output
    rows = re.findall(r"^\| `(%\w+)` \| (.*) \| `(.*)` \|$", (SOURCE / PAGE).read_text(), re.M)
    assert len(rows) == 5
    for value, shape, becomes in rows:
        assert becomes == value + (".all" if shape.startswith("varying") else ".first")
        assert f"  {becomes} = " in output
