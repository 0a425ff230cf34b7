"""kport.compile, its cache, kport.load, and the manual's Python."""

import contextlib
import os
import subprocess
import sys
from unittest import mock

import kport
import numpy as np
from support import EXAMPLES, HEADER, SOURCE, Case, code_blocks

MARK = HEADER + '#include "value.h"\nKP_KERNEL void mark(kp_acc acc, int *x) { *x = VALUE; }\n'


class Compiling(Case):
    def setUp(self):
        super().setUp()
        self.enterContext(mock.patch.dict(os.environ, XDG_CACHE_HOME=str(self.folder / "cache")))
        self.enterContext(contextlib.chdir(self.folder))
        self.runs = self.enterContext(mock.patch("subprocess.Popen", wraps=subprocess.Popen))

    def value(self, source=MARK, **options):
        """What the kernel writes, and whether the compiler ran."""
        x = np.zeros(1, np.int32)
        self.runs.reset_mock()
        kport.compile(source, targets="x86-64", **options).mark[1, 1](x)
        return x[0], self.runs.called

    def entries(self):
        return list((self.folder / "cache/kport/python").iterdir())

    def test_the_cache_follows_sources_headers_and_flags(self):
        flags = ["-I", "first", "-Ia $#é b"]
        self.write("a $#é b/value.h", "#define VALUE 1")
        self.assertEqual([self.value(flags=flags) for _ in range(2)], [(1, True), (1, False)])
        self.write("a $#é b/value.h", "#define VALUE 2")
        self.assertEqual(self.value(flags=flags), (2, True))
        self.write("first/value.h", "#define VALUE (3 + MORE)\n#ifndef MORE\n#define MORE 0\n#endif")
        self.assertEqual(self.value(flags=flags), (3, True))
        self.assertEqual(self.value(flags=[*flags, "-DMORE=1"]), (4, True))
        path = self.write("first/kernel.txt", "\ufeff" + MARK.replace("\n", "\r\n"))
        self.assertEqual([self.value(path, language="c") for _ in range(2)], [(3, True), (3, False)])
        path.write_text(MARK.replace("= VALUE", "= -VALUE"))
        self.assertEqual(self.value(str(path), language="c"), (-3, True))

    def test_a_damaged_unsafe_or_full_cache_does_no_harm(self):
        self.write("value.h", "#define VALUE 5")
        self.value()
        (entry,) = self.entries()
        whole = entry.read_bytes()
        for damaged in (b"", whole[:-1], whole[:40] + b"?" + whole[41:]):
            entry.write_bytes(damaged)
            self.assertEqual([self.value() for _ in range(2)], [(5, True), (5, False)])
        with mock.patch("kport._cache.MOST_BYTES", 1.5 * len(whole)):
            self.value(flags=["-DOTHER"])
        self.assertEqual((len(self.entries()), entry.exists()), (1, False))
        entry.parent.chmod(0o777)
        self.assertEqual(self.value(flags=["-DOTHER"]), (5, True))
        os.environ["XDG_CACHE_HOME"] = "/dev/null"
        self.assertEqual(self.value(), (5, True))

    def test_errors_and_warnings_have_the_diagnostics(self):
        self.assertRaisesRegex(kport.CompileError, r"^source.c:2:\d+: .*value.h", self.value)
        self.assertRaisesRegex(kport.CompileError, "cannot read .*absent.c", self.value, "absent.c")
        self.write("value.h", "#define VALUE 1\n#warning mind")
        for _ in range(2):
            self.assertWarnsRegex(kport.CompileWarning, "mind", self.value)

    def test_a_blob_needs_no_compiler(self):
        kport.compile(
            [MARK.replace('#include "value.h"', "extern const int VALUE;"), "const int VALUE = 8;"],
            targets="x86-64",
        ).save("k.kpb")
        os.environ["KPORT_COMPILER"] = "absent"
        x = np.zeros(1, np.int32)
        kport.load("k.kpb").mark[1, 1](x)
        self.assertEqual(x[0], 8)
        self.assertRaisesRegex(kport.Error, "KPORT_COMPILER", self.value)
        self.assertRaisesRegex(
            kport.Error,
            "cut.kpb: .*cut short",
            kport.load,
            self.write("cut.kpb", (self.folder / "k.kpb").read_bytes()[:-9]),
        )

    def test_a_released_blob_is_checked_by_its_spellings_and_sizes(self):
        old = kport.load(SOURCE / "tests/released/version-1.kpb")
        self.assertEqual(old.reverse.parameters[0].type.target.dtype, np.int32)
        with self.assertRaisesRegex(TypeError, "reverse: x takes an array of int32"):
            old.reverse[1, 1](np.ones(64))
        size = old.draw.parameters[2].size
        with self.assertRaisesRegex(TypeError, f"only the size of draw: l.* {size}"):
            old.draw[1, 1](0, 0, (1, 2))
        old.draw[1, 1](0, 0, bytes(size))
        old.complain[1, 1](0)
        self.assertRaisesRegex(kport.Error, "complain", kport.Device().wait)

    def test_checking_finds_an_overrun_of_a_numpy_array(self):
        script = f"import kport, numpy\nkport.compile({MARK.replace('*x =', 'x[3] =')!r}, targets='x86-64').mark[1, 1](numpy.zeros(3, 'i4'))"
        self.write("value.h", "#define VALUE 1")
        self.refusal([sys.executable, "-c", script], "kport.Error", "source.c:3", env={"KPORT_CHECK": 1})

    def test_the_manuals_python_runs(self):
        self.assertEqual(
            self.output(sys.executable, "-c", code_blocks("README.md", "python")[0], quiet=True),
            "[1. 3. 5. 7.]\n",
        )
        self.output(sys.executable, "-c", "".join(code_blocks("docs/python.md", "python")), quiet=True)

    def test_the_notebook_finds_the_z_boson(self):
        import nbclient
        import nbformat

        notebook = nbformat.read(EXAMPLES / "python/invariant-mass.ipynb", 4)
        with (
            mock.patch.dict(os.environ, JUPYTER_RUNTIME_DIR=str(self.folder), IPYTHONDIR=str(self.folder)),
            mock.patch("subprocess.Popen", self.runs._mock_wraps),
        ):
            nbclient.execute(notebook, timeout=200)
        outputs = [output for cell in notebook.cells for output in cell.get("outputs", ())]
        self.has("".join(output.get("text", "") for output in outputs), r"The peak is at 9[01]\.\d+ GeV")
        self.assertTrue(any("image/png" in output.get("data", ()) for output in outputs))
