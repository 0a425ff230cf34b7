"""What the plugins declare, against the vendors' own headers and libraries."""

import re

from support import CUDA_FILES, SOURCE, Case, needs_cuda

CUDA_API = (SOURCE / "plugins/gpu/api.h").read_text() + (SOURCE / "plugins/cuda/api.h").read_text()
CUDA_NAMES = set(re.findall(r"\bcu[A-Z]\w+", CUDA_API))


class Vendors(Case):
    def check(self, name, *flags):
        command = ["gcc", "-fsyntax-only", "-I", SOURCE / "plugins", *flags, SOURCE / "tests/vendor" / name]
        self.output(*command)
        self.refusal([*command, "-DBREAKS_ON_PURPOSE"], "static assertion failed")

    @needs_cuda
    def test_cuda_h(self):
        self.check("cuda.c", "-isystem", CUDA_FILES / "include")
        exported = self.output(
            "nm", "-D", "--defined-only", "-j", CUDA_FILES / "lib/stubs/libcuda.so"
        ).split()
        self.assertEqual(CUDA_NAMES - set(exported), set())

    @needs_cuda
    def test_no_cuda_name_is_an_old_abi(self):
        """cuda.h renames a function when its ABI changes. The one exception is newer than the oldest driver that kport takes."""
        macros = self.output("gcc", "-E", "-dM", "-xc", CUDA_FILES / "include/cuda.h")
        renamed = set(re.findall(r"#define (cu\w+) .*_v\d", macros))
        self.assertEqual(CUDA_NAMES & renamed, {"cuEventElapsedTime"})

    def test_hip_runtime_api_h(self):
        self.check("hip.c")

    def test_cl_h(self):
        self.check("opencl.c")
