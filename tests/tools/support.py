"""What the tests of kport's programs share."""

import os
import pathlib
import platform
import re
import shutil
import struct
import subprocess
import tempfile
import unittest
import zlib

import pytest

SOURCE = pathlib.Path(__file__).resolve().parents[2]
BUILD = pathlib.Path(os.environ.get("KPORT_BUILD", SOURCE / "build/main"))
KPORT = BUILD / "kport"
INCLUDE = ["-I", SOURCE / "include"]
KPORTCC = [os.environ.get("KPORT_TESTED_COMPILER", BUILD / "src/kportcc/kportcc"), "--verify", *INCLUDE]
SCENARIOS = BUILD / "tests/runtime/scenarios"
RUN_KERNELS = BUILD / "tests/runtime/run-kernels"
SELFTEST = BUILD / "src/selftest/kport-selftest"
SIM = BUILD / "tests/sim"
LLVM = pathlib.Path("/usr/lib/llvm-22/bin")
NVCC = shutil.which("nvcc", path=f"{os.environ['PATH']}:/usr/local/cuda/bin:{SOURCE}/.deps/cuda/bin")
CUDA = pathlib.Path(NVCC).resolve().parents[1] if NVCC else None
CUDA_FILES = CUDA / f"targets/{platform.machine()}-linux" if NVCC else None
EXAMPLES = SOURCE / "docs/examples"
IS_LONG = bool(os.environ.get("KPORT_LONG_TESTS"))
COMMAND_SECONDS = 1200 if IS_LONG else 240
WHOLE_BUILD_SECONDS = 3600
HEADER = "#include <kport/kernel.h>\n"

DEVICES = {
    "pthreads": {"KPORT_BACKEND": "pthreads"},
    "omp": {"KPORT_BACKEND": "omp"},
    "cuda": {"KPORT_BACKEND": "cuda", "LD_LIBRARY_PATH": SIM},
    "hip": {"KPORT_BACKEND": "hip", "LD_LIBRARY_PATH": SIM},
}
# One card for PTX, one for RDNA and one for CDNA.
CARDS = {
    "sm_75": DEVICES["cuda"],
    "gfx1100": DEVICES["hip"],
    "gfx90a": {**DEVICES["hip"], "KPORT_BACKEND": "hip:1"},
}
for runtime in ("pocl", "intel"):
    vendors = SOURCE / ".deps" / runtime / "etc/OpenCL/vendors"
    if vendors.is_dir():
        DEVICES[runtime] = {"KPORT_BACKEND": "opencl", "OCL_ICD_VENDORS": vendors}
# One way to run each kind of image.
QUICK_TARGETS = ["--targets", "x86-64,x86-64-v3,cuda,gfx90a,gfx1100,spirv"]
EVERYWHERE = {
    "pthreads": DEVICES["pthreads"],
    "x86-64": {**DEVICES["pthreads"], "KPORT_CPU_LEVEL": "x86-64"},
    "checked": {**DEVICES["pthreads"], "KPORT_CHECK": "1"},
    **CARDS,
    **{name: DEVICES[name] for name in ("pocl", "intel") if name in DEVICES},
}

needs_cuda = pytest.mark.skipif(not CUDA, reason="the CUDA toolkit is not installed")
needs_opencl = pytest.mark.skipif("pocl" not in DEVICES, reason="PoCL 7 is not installed")
long_test = pytest.mark.skipif(not IS_LONG, reason="long: ./dev test --long runs it")


def code_blocks(page, language):
    return re.findall(rf"^```{language}\n([\s\S]*?)^```", (SOURCE / page).read_text(), re.M)


def mark_kernel(value):
    """A kernel that `scenarios blobs` runs."""
    return (
        HEADER + f"KP_KERNEL void mark(kp_acc acc, int *x) {{ if (kp_once_per_grid(acc)) *x = {value}; }}\n"
    )


def sealed(blob):
    """A changed blob, with its size and checksum put right."""
    rest = struct.pack("<Q", len(blob)) + blob[24:]
    return blob[:12] + struct.pack("<I", zlib.crc32(rest)) + rest


def embedded_blob(launchers):
    """The blob in a file that kportcc generated."""
    words = re.search(r"kp_words\[\] = {([^}]*)}", launchers.read_text())[1].split(",")[:-1]
    data = b"".join(int(word, 16).to_bytes(8, "little") for word in words)
    return data[: int.from_bytes(data[16:24], "little")]


class Case(unittest.TestCase):
    """Each test works in an empty folder."""

    def setUp(self):
        self.folder = pathlib.Path(self.enterContext(tempfile.TemporaryDirectory(prefix="kport-test-")))

    def write(self, name, content):
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    def attempt(self, *command, env=None, cwd=None, timeout=COMMAND_SECONDS, **options):
        variables = {**os.environ, **{name: str(value) for name, value in (env or {}).items()}}
        return subprocess.run(
            [str(word) for word in command],
            cwd=cwd or self.folder,
            env=variables,
            capture_output=True,
            text=True,
            errors="replace",
            timeout=timeout,
            check=False,
            **options,
        )

    def output(self, *command, quiet=False, **options):
        done = self.attempt(*command, **options)
        self.assertEqual(done.returncode, 0, f"{command}\n{done.stdout[-3000:]}\n{done.stderr[-3000:]}")
        if quiet:
            self.assertEqual(done.stderr, "")
        return done.stdout

    def refusal(self, command, *parts, **options):
        done = self.attempt(*command, **options)
        self.assertIn(done.returncode, (1, 2), done.stdout + done.stderr)
        self.assertNotIn("", parts, "every message has that part")
        for part in parts:
            self.assertIn(part, done.stderr)
        return done.stderr

    def compile(self, source, *flags, name="k"):
        self.output(*KPORTCC, *flags, self.write(name + ".c", source), "-o", name + ".kpb")
        return self.folder / (name + ".kpb")

    def results(self, blob, blocks, threads, words, names, env):
        """The words that each `kernel(int *)` leaves in an array of zeros."""
        lines = self.output(RUN_KERNELS, blob, blocks, threads, words, *names, env=env).splitlines()
        found = dict(line.split(":", 1) for line in lines)
        return {name: [int(word) for word in found[name].split()] for name in names}

    def digests(self, blob, names, env=DEVICES["pthreads"]):
        """A line for each generated kernel and shape of block."""
        return self.output(BUILD / "tests/runtime/digests", blob, *names, env=env).splitlines()

    def install(self):
        """An install that has been moved."""
        self.output("meson", "install", "-C", BUILD, "--no-rebuild", "--destdir", self.folder / "staged")
        return (self.folder / "staged/usr/local").rename(self.folder / "moved")

    def images(self, blob):
        paths = self.output(KPORT, "extract", blob, blob.stem + "-images").splitlines()
        self.assertTrue(paths, f"{blob} has no image")
        return {pathlib.Path(path).name: self.folder / path for path in paths}

    def shared_object(self, name, source, *flags):
        self.output("gcc", "-shared", "-fPIC", *INCLUDE, *flags, source, "-o", name)
        return name

    def link(self, *words, compiler="gcc"):
        self.output(
            compiler,
            "-Wall",
            "-Wextra",
            "-Werror",
            *INCLUDE,
            *words,
            "-L",
            BUILD,
            f"-Wl,-rpath,{BUILD}",
            "-lkport",
        )

    def has(self, text, *patterns):
        self.assertTrue(patterns, "there is nothing to look for")
        for pattern in patterns:
            self.assertTrue(re.search(pattern, text), f"no match for {pattern} in:\n{text[:6000]}")
