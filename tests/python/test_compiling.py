"""kport.compile, its cache, kport.load, and the manual's Python."""

import contextlib
import os
import pickle
import shutil
import subprocess
import sys
import threading
import warnings
from unittest import mock

import kport
import numpy as np
from support import BUILD, DEVICES, EXAMPLES, HEADER, SIM, SOURCE, Case, code_blocks

MARK = HEADER + '#include "value.h"\nKP_KERNEL void mark(kp_acc acc, int *x) { *x = VALUE; }\n'
TARGETS = ("x86-64", "x86-64-v3", "x86-64-v4", "sm_70", "gfx90a", "spirv")


def marking(start):
    return HEADER + start + "\nKP_KERNEL void mark(kp_acc acc, int *x) { *x = VALUE; }\n"


def marked(module):
    x = np.zeros(1, np.int32)
    module.mark[1, 1](x)
    return x[0]


class WithCache(Case):
    def setUp(self):
        super().setUp()
        self.enterContext(mock.patch.dict(os.environ, XDG_CACHE_HOME=str(self.folder / "cache")))
        self.enterContext(contextlib.chdir(self.folder))
        self.runs = self.enterContext(mock.patch("subprocess.Popen", wraps=subprocess.Popen))

    def value(self, source=MARK, **options):
        """What the kernel writes, and whether the compiler ran."""
        self.runs.reset_mock()
        return marked(kport.compile(source, **options)), self.runs.called

    def entries(self):
        return list((self.folder / "cache/kport/python").iterdir())

    def script(self, name, text):
        """Has that stand for the compiler, which it knows as $kportcc."""
        path = self.write(name, f"#!/bin/sh\nkportcc={BUILD}/src/kportcc/kportcc\n{text}\n")
        path.chmod(0o755)
        os.environ["KPORT_COMPILER"] = str(path)


class Caching(WithCache):
    def follows(self, changes, source=MARK, **options):
        """Each change is to make the value one higher, from 1."""
        self.assertEqual([self.value(source, **options) for _ in range(2)], [(1, True), (1, False)])
        for value, change in enumerate(changes, 2):
            change()
            self.assertEqual(self.value(source, **options), (value, True))

    def defining(self, name, value):
        return lambda: self.write(name, f"#define VALUE {value}\n")

    def test_a_header_that_appears_or_goes(self):
        self.write("far/outer.h", '#include "sub/value.h"')
        self.defining("last/sub/value.h", 1)()
        self.write("near/sub/other.h", "")
        self.defining("far/asked.h", 5)()
        changes = [
            self.defining("near/sub/value.h", 2),
            self.defining("far/sub/value.h", 3),
            self.defining("maybe.h", 4),
            lambda: os.remove("maybe.h") or os.remove("far/outer.h"),
        ]
        source = marking("""#if __has_include("maybe.h")
            #include "maybe.h"
            #elif __has_include("far/outer.h")
            #include "far/outer.h"
            #else
            #include "far/asked.h"
            #endif""")
        self.follows(changes, source, flags=["-Inear", "-isystem", "last"])

    def test_links(self):
        for name in "one", "two":
            self.write(f"{name}/deep/k.c", marking('#include "../value.h"'))
        self.defining("value.h", -1)(), self.defining("one/value.h", 1)(), self.defining("two/value.h", 3)()
        os.symlink("one/deep", "link")
        changes = [
            self.defining("one/value.h", 2),
            lambda: os.remove("link") or os.symlink("two/deep", "link"),
        ]
        self.follows(changes, "link/../deep/k.c")

    def test_a_linked_source_has_the_headers_beside_the_link(self):
        os.symlink(self.write("real/k.c", MARK), "k.c")
        self.defining("real/value.h", -1)(), self.defining("value.h", 1)()
        self.follows([self.defining("value.h", 2)], "k.c")

    def test_two_names_that_become_two_files(self):
        header = self.write("a.h", "#pragma once\n+ 1\n")
        os.link("a.h", "b.h")
        source = marking('enum { VALUE = 0\n#include "a.h"\n#include "b.h"\n};')
        self.follows([lambda: os.remove("b.h") or shutil.copy(header, "b.h")], source)

    def test_files_that_flags_and_variables_name(self):
        source = marking(
            'enum { BYTE =\n#embed "byte"\n};\n#include <far.h>\n#define VALUE (BYTE + A + B + C)'
        )
        files = {"byte": "\1", "forced.h": "enum { A };", "flags": "-DB=0", "0/far.h": "enum { C };"}
        for name, text in (files | {"1/far.h": "enum { C = 1 };", "2/far.h": "enum { C = 2 };"}).items():
            self.write(name, text)
        os.environ["C_INCLUDE_PATH"] = "0"
        changes = [
            lambda: self.write("byte", "\2"),
            lambda: self.write("forced.h", "enum { A = 1 };"),
            lambda: self.write("flags", "-DB=1"),
            lambda: os.environ.update(C_INCLUDE_PATH="1"),
            lambda: os.environ.update(CPATH="2"),
        ]
        self.follows(changes, source, flags=["-w", "-include", "forced.h", "--host-flags", "flags"])

    def test_a_header_of_one_family(self):
        self.write("card.h", "")
        source = marking('#define VALUE 1\n#ifdef __AMDGCN__\n#include "card.h"\n#endif')
        self.follows([], source)
        self.write("card.h", "#error no card")
        self.assertRaisesRegex(kport.CompileError, "no card", kport.compile, source)

    def test_the_time(self):
        for name in "DATE", "TIME", "TIMESTAMP":
            kport.compile(marking(f"#define OF(x) __##x##__\n#define VALUE OF({name})[0]"), targets="x86-64")
        self.assertEqual(self.entries(), [])

    def test_the_compiler_and_its_headers(self):
        shutil.copytree(SOURCE / "include", "include")
        entry = self.folder / "include/kport/kernel/entry.h"
        shutil.copy(BUILD / "src/kportcc/kportcc", "copy")
        self.script("compiler", 'exec ./copy -DVALUE=1 "$@"')
        changes = [
            lambda: self.script("compiler", 'exec ./copy -DVALUE=+2 "$@"'),
            lambda: entry.write_text(entry.read_text() + "#undef VALUE\n#define VALUE 3\n"),
        ]
        self.follows(changes, marking(""))
        module = kport.compile(marking(""))
        os.utime("copy", (1, 1))
        self.assertRaisesRegex(kport.CompileError, "copy has changed", module.save, "k.kpb")
        self.assertEqual(self.value(marking("")), (3, True))

    def test_a_header_that_is_edited_meanwhile(self):
        self.defining("value.h", 1)()
        self.script("compiler", '$kportcc "$@" && echo "#define VALUE 2" > value.h')
        self.assertEqual([self.value() for _ in range(3)], [(1, True), (2, True), (2, False)])

    def test_a_full_disk_keeps_no_file(self):
        self.defining("value.h", 1)()
        script = f"""import kport, resource, kport._cache as cache
store = cache.store
def with_no_room(*entry):
    resource.setrlimit(resource.RLIMIT_FSIZE, (100, 100))
    store(*entry)
cache.store = with_no_room
kport.compile({MARK!r})"""
        self.output(sys.executable, "-c", script)
        self.assertEqual(self.entries(), [])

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


class BuildingLater(WithCache):
    def targets(self, blob):
        """Of its images."""
        names = self.images(self.write("part.kpb", blob))
        return {target for name in names for target in TARGETS if f"{target}." in name}

    def test_only_the_likely_devices_images_come_first(self):
        self.write("value.h", "#define VALUE 1")
        script = f"import kport, sys\nsys.stdout.write(kport.compile({MARK!r})._code.description.hex())"
        for variables, target in (
            ({"KPORT_CPU_LEVEL": "x86-64-v2"}, "x86-64"),
            ({"KPORT_BACKEND": " CUDA:1"}, "sm_70"),
            ({"KPORT_BACKEND": "opencl,pthreads"}, "spirv"),
        ):
            blob = bytes.fromhex(self.output(sys.executable, "-c", script, env=variables))
            self.assertEqual(self.targets(blob), {target})

    def test_what_is_saved_is_the_whole_blob_of_the_first_text(self):
        self.write("work/k.cu", '#include "value.h"\n__global__ void other(int *x) { *x = VALUE; }')
        self.write("work/inc/card.h", "#define VALUE 2")
        self.write("work/inc/value.h", '#ifdef __NVPTX__\n#include "card.h"\n#else\n#define VALUE 1\n#endif')
        sources, flags = [MARK, "k.cu"], ["-Iinc", "-g", "-O1"]
        with contextlib.chdir("work"):
            kport.compile(sources, flags=flags, targets="default").save("../eager.kpb")
            built, cached = (kport.compile(sources, flags=flags) for _ in range(2))
        shutil.rmtree("work")
        self.write("work/value.h", "#error too late")
        os.environ.update(CPATH=str(self.folder / "work"), KPORT_CHECK="1", KPORT_COMPILER="absent")
        eager = (self.folder / "eager.kpb").read_bytes()
        self.assertLess(len(cached._code.description), len(eager) / 2)
        cached.save("late.kpb")
        self.assertEqual((self.folder / "late.kpb").read_bytes(), eager)
        self.assertIn(eager, pickle.dumps(built.mark))

    def test_each_device_gets_its_images_and_variables(self):
        source = marking('#include "value.h"\nKP_DEVICE_GLOBAL int count = FIRST;\n#define VALUE count++')
        self.write("value.h", "#define FIRST 7")
        script = f"""import kport, numpy, os
module, x = kport.compile({source!r}), numpy.zeros(1, "i4")
os.remove("value.h")
for name in "cuda", "hip:0", "hip:1", "pthreads", "cuda":
    module.mark[1, 1](x, queue=kport.Device(name).queue)
    print(x[0])
print(None in module._code._blobs)"""
        printed = self.output(sys.executable, "-c", script, env=DEVICES["hip"])
        self.assertEqual(printed.split(), ["7", "7", "7", "7", "8", "False"])

    def test_what_one_family_refuses_is_an_error_at_once(self):
        self.write("library/wide.h", "#define VALUE ((_BitInt(96))*x << 70) / x[1]")
        for start, flags, error in (
            ("#define VALUE __builtin_readcyclecounter()", [], "no builtin"),
            ("", ["-DVALUE=__atomic_fetch_add((char *)x, 1, 0)"], "OpenCL has atomics"),
            ("#include <wide.h>", ["-isystem", "library"], "over 64 bits"),
            ("#ifndef __NVPTX__\n#define VALUE 1\n#endif", [], "undeclared"),
        ):
            self.assertRaisesRegex(kport.CompileError, error, kport.compile, marking(start), flags=flags)

    def test_a_plain_source_is_read_for_one_family(self):
        for language, text in (
            ("c", marking("#include <math.h>\n#if !defined VALUE\n#define VALUE 1\n#endif")),
            (
                "cuda",
                "#include <cmath>\n#if __CUDA_ARCH__ > 700\n__global__ void k() { __syncthreads(); }\n#endif",
            ),
        ):
            asked = kport.compile(text, language)._code._build._inputs
            self.assertEqual([path for _, path in asked if b"nvptx64" in path], [])

    def test_a_warning_is_given_once(self):
        with warnings.catch_warnings(record=True) as given:
            warnings.simplefilter("always")
            kport.compile(marking("#define VALUE 1\n#warning mind")).save("k.kpb")
        self.assertEqual([each.filename for each in given], [__file__])
        large = (
            HEADER + "KP_KERNEL void k(kp_acc acc, int *x) { KP_SHARED(int, s, 13000); s[*x] = 1, *x = *s; }"
        )
        self.assertWarnsRegex(kport.CompileWarning, "will not run on cuda", kport.compile, large)

    def test_threads_share_a_build(self):
        module = kport.compile(marking("#define VALUE 1"), cache=False)
        threads = [threading.Thread(target=module.save, args=[f"{number}.kpb"]) for number in range(3)]
        for step in threading.Thread.start, threading.Thread.join:
            list(map(step, threads))
        self.assertEqual((self.runs.call_count, len(list(self.folder.glob("*.kpb")))), (2, 3))

    def test_a_build_can_be_interrupted_or_forked(self):
        self.script(
            "compiler",
            'if rm hold 2>/dev/null; then kill -$(cat signal) $PPID; while [ ! -e done ]; do sleep .1; done; exit 1; fi; $kportcc "$@"',
        )
        script = f"""import kport, numpy, os, pathlib, signal, threading
def hold(name):
    pathlib.Path("signal").write_text(name), pathlib.Path("hold").touch()
def launch():
    module.mark[1, 1](x, queue=kport.Device("cuda").queue)
module, x = kport.compile({marking("#define VALUE 5")!r}, cache=False), numpy.zeros(1, "i4")
def save():
    try:
        module.save("never.kpb")
    except kport.CompileError:
        pass
started = threading.Event()
signal.signal(signal.SIGUSR1, lambda *_: started.set())
hold("USR1"), threading.Thread(target=save).start()
while not started.wait(0.05):
    pass
if child := os.fork():
    status = os.waitpid(child, 0)[1]
    pathlib.Path("done").touch()
    raise SystemExit(status != 0)
hold("INT")
try:
    launch()
except KeyboardInterrupt:
    print(x[0])
launch()
print(x[0])"""
        self.assertEqual(
            self.output(sys.executable, "-c", script, env={"LD_LIBRARY_PATH": SIM}, timeout=50), "0\n5\n"
        )


class Compiling(WithCache):
    def test_text_in_another_language_is_named(self):
        for language, text in (
            ("cuda", "__global__ void k(int *x) {}"),
            ("hip", "#include <hip/hip_runtime.h>\n__global__ void k(int *x) {}"),
            ("c\\+\\+", "#include <kport/kernel.hpp>\ntemplate <class T> void f(T);"),
        ):
            self.assertRaisesRegex(kport.CompileError, f'language="{language}"', kport.compile, text)

    def test_a_deleted_working_folder(self):
        path = self.write("k.c", marking("#define VALUE 2"))
        os.mkdir("gone"), os.chdir("gone"), os.rmdir("../gone")
        self.assertEqual([self.value(marking("#define VALUE 1")) for _ in range(2)], [(1, True), (1, False)])
        self.assertEqual(self.value(path), (2, True))
        for source in MARK, "k.c":
            self.assertRaisesRegex(kport.CompileError, "working folder was deleted", self.value, source)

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
