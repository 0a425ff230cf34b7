"""Tells lit where the tests of the passes are, and their tools. KPORT_BUILD names the build."""

import os
import pathlib

import lit.formats

settings = globals()["config"]
here = pathlib.Path(__file__).resolve().parent
build = pathlib.Path(os.environ["KPORT_BUILD"]).resolve()

settings.name = "passes"
settings.test_format = lit.formats.ShTest()
settings.suffixes = [".ll", ".c", ".cpp", ".cu", ".hip", ".test"]
settings.test_source_root = str(here)
settings.test_exec_root = str(build / "tests/passes")
settings.environment["PATH"] = f"{build}/src/kportcc:/usr/lib/llvm-22/bin:{os.environ['PATH']}"
settings.substitutions.append(("%source", str(here.parents[1])))
