"""What the SPIR-V back end and the OpenCL runtimes get wrong by themselves, and what GPUs lack."""

import re

from support import DEVICES, EVERYWHERE, KPORTCC, QUICK_TARGETS, SOURCE, Case, needs_opencl

THREADS = range(64)
EXPECTED = {
    "closure_between_barriers": [2 * t + 39 for t in THREADS],
    "aligned_variable_in_a_helper": [12 * t + 30 for t in THREADS],
    "least_of_complements": [~2000000000] + [0] * 63,
    "aligned_variable_in_a_kernel": [2 * t * (t % 5) + 10 for t in THREADS],
    "variable_or_null": [t * (t % 5 // 2) for t in THREADS],
    "zeros_with_padding": [int(t % 3 == 0) for t in THREADS],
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

    @needs_opencl
    def test_loops_keep_one_entry(self):
        source = SOURCE / "tests/tools/ordinary/loop_entries.c"
        self.output(*KPORTCC, "--targets", "spirv", source, "-o", "k.kpb")
        expected = {
            "stores_before_and_within": [1, 0, 0, 0, 1, 2, 0, 0, 2, 0, 4, 0, 2, 2, 4, 0],
            "jumps_into_a_loop": [0, 0, 0, 0, 2, 2, 0, 0, 2, 2, 0, 0, 4, 6, 0, 0],
        }
        for runtime in DEVICES.keys() & {"pocl", "intel"}:
            with self.subTest(runtime):
                self.assertEqual(self.results("k.kpb", 1, 4, 16, list(expected), DEVICES[runtime]), expected)

    def test_atomics_on_half_of_a_last_word(self):
        source = SOURCE / "tests/tools/ordinary/last_halves.cu"
        self.output(*KPORTCC, *QUICK_TARGETS, "--check", source, "-o", "k.kpb")
        names = re.findall(r"^KERNEL (\w+)", source.read_text(), re.M)
        for device, env in EVERYWHERE.items():
            with self.subTest(device):
                found = self.results("k.kpb", 1, 64, 65, names, env | {"SHARED_BYTES": 6})
                self.assertEqual(found, dict.fromkeys(names, [64] * 64 + [0]))
