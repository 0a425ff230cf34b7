"""A quirk that stands beside a pass which LLVM does not run would silently never run itself."""

import re
import subprocess

from support import LLVM, SOURCE

LIST = (SOURCE / "src/quirks/shared/list.cpp").read_text()


def said_by(tool, *flags):
    code = "define void @f() {\n  ret void\n}\n"
    command = [LLVM / tool, *flags, "-o", "/dev/null"]
    return subprocess.run(command, input=code, capture_output=True, text=True, check=True).stderr


def passes_in(table):
    rows = re.search(rf"{table}\[\] = {{(.*?)^}};", LIST, re.S | re.M)[1]
    names = re.findall(r'^ +{[^,]+, "(.+?)"', rows, re.M)
    assert len(names) == rows.count("{") > 0
    return set(names)


def test_the_optimiser_runs_each():
    run = re.findall(r"Running pass: (\w+)", said_by("opt", "-O3", "-debug-pass-manager"))
    assert passes_in("in_optimiser") <= set(run)


def test_some_back_end_runs_each():
    triples = ["x86_64-linux-gnu", "aarch64-linux-gnu", "nvptx64-nvidia-cuda", "amdgcn-amd-amdhsa"]
    said = "".join(said_by("llc", "-O3", "-mtriple", triple, "-debug-pass=Arguments") for triple in triples)
    assert passes_in("in_back_ends") <= set(re.findall(r" -(\S+)", said))
