"""What the SPIR-V back end and the OpenCL runtimes get wrong by themselves, and what GPUs lack."""

import re

from support import DEVICES, EVERYWHERE, KPORTCC, QUICK_TARGETS, SOURCE, Case, needs_opencl

THREADS = range(64)
EXPECTED = {
    "least_of_complements": [~2000000000] + [0] * 63,
    "zeros_with_padding": [int(t % 3 == 0) for t in THREADS],
}


class Runtimes(Case):
    @needs_opencl
    def test_quirks(self):
        source = SOURCE / "tests/tools/ordinary/runtimes.cpp"
        self.output(*KPORTCC, "--targets", "spirv", source, "-o", "k.kpb")
        for runtime in DEVICES.keys() & {"pocl", "intel"}:
            with self.subTest(runtime):
                found = self.results("k.kpb", 1, 64, 256, list(EXPECTED), DEVICES[runtime])
                self.assertEqual({name: words[:64] for name, words in found.items()}, EXPECTED)

    def test_atomics_on_half_of_a_last_word(self):
        source = SOURCE / "tests/tools/ordinary/last_halves.cu"
        self.output(*KPORTCC, *QUICK_TARGETS, "--check", source, "-o", "k.kpb")
        names = re.findall(r"^KERNEL (\w+)", source.read_text(), re.M)
        for device, env in EVERYWHERE.items():
            with self.subTest(device):
                found = self.results("k.kpb", 1, 64, 65, names, env | {"SHARED_BYTES": 6})
                self.assertEqual(found, dict.fromkeys(names, [64] * 64 + [0]))
