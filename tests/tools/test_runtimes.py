"""What the SPIR-V back end and the OpenCL runtimes get wrong by themselves."""

import re

from support import DEVICES, KPORTCC, SOURCE, Case, needs_opencl

THREADS = range(64)
EXPECTED = {
    "closure_between_barriers": [2 * t + 39 for t in THREADS],
    "aligned_variable_in_a_helper": [12 * t + 30 for t in THREADS],
    "least_of_complements": [~2000000000] + [0] * 63,
}


class Runtimes(Case):
    @needs_opencl
    def test_quirks(self):
        source = SOURCE / "tests/tools/ordinary/runtimes.cpp"
        self.output(*KPORTCC, "-w", "-I/usr/include/eigen3", "--targets", "spirv", source, "-o", "k.kpb")
        # The kernel may run right all the same, on the stack of its neighbours.
        for image in self.images(self.folder / "k.kpb").values():
            self.assertFalse(re.findall(r"OpVariable %_ptr_Function_uchar ", self.output("spirv-dis", image)))
        for runtime in DEVICES.keys() & {"pocl", "intel"}:
            with self.subTest(runtime):
                found = self.results("k.kpb", 1, 64, 256, list(EXPECTED), DEVICES[runtime])
                self.assertEqual({name: words[:64] for name, words in found.items()}, EXPECTED)
