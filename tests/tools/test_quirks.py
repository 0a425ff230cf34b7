"""Each input on which LLVM goes wrong without kportcc's quirks gives gcc's result, from every image."""

import re

from support import DEVICES, EVERYWHERE, HEADER, KPORTCC, SOURCE, Case

CASES = SOURCE / "tests/tools/quirks"
TARGETS = "x86-64,x86-64-v3,x86-64-v4,cuda,gfx90a,gfx1100,spirv"
WAYS = {
    **{name: env for name, env in EVERYWHERE.items() if name != "checked"},
    "x86-64-v3": {**DEVICES["pthreads"], "KPORT_CPU_LEVEL": "x86-64-v3"},
}
AMD_CARDS = {name: {**DEVICES["hip"], "KPORT_SIM_HIP": name} for name in ("gfx90a", "gfx950", "gfx1100")}


def cases_in(source):
    return re.findall(r"^CASE\(\s*(\w+)", source.read_text(), re.M)


class Quirks(Case):
    def check(self, name, targets=TARGETS, ways=WAYS):
        source = CASES / name
        self.output(*KPORTCC, "--targets", targets, source, "-o", "cases.kpb")
        self.link(source, CASES / "compare.c", "-lm", "-o", "compare")
        cases = cases_in(source)
        passed = [f"ok {number} - {case}" for number, case in enumerate(cases, 1)]
        for way, env in ways.items():
            with self.subTest(way):
                self.assertEqual(self.output("./compare", "cases.kpb", *cases, env=env).splitlines(), passed)

    def test_optimiser(self):
        self.check("optimiser.c")

    def test_back_ends(self):
        self.check("back_ends.c")

    def test_amd(self):
        self.check("amd.c", ",".join(AMD_CARDS), AMD_CARDS)

    def test_long_chains_that_all_lanes_share(self):
        """Each of these would take time that doubles with each step."""
        steps = {
            "root": ("float", "x[0]", "(r + x[1] / r) / 2"),
            "mixed": ("unsigned", "x[0]", "(r ^ r >> 7) * 2654435761U"),
            "chosen": ("unsigned", "x[0]", "r % 2 ? 3 * r + 1 : r / 2"),
        }
        source = HEADER + "".join(
            f"""KP_KERNEL void {name}(kp_acc acc, kp_idx n, const {kind} *x, {kind} *y) {{
                kp_for_elements(i, acc, n) {{ {kind} r = {start}; {f"r = {step};" * 45} y[i] *= r; }}
            }}"""
            for name, (kind, start, step) in steps.items()
        )
        source += f"""KP_KERNEL void rows(kp_acc acc, uint64_t n, const float *x, float *restrict y) {{
            for (uint64_t i = 0; i < n; i++) {{ float r = x[i / 64]; {"r = (r + 4 / r) / 2;" * 45} y[i] *= r; }}
        }}
        KP_KERNEL void sums(kp_acc acc, const int *x, int *y) {{
            int v = *x; {"v += kp_block_sum(acc, v) % 7;" * 30} y[kp_index(acc, KP_BLOCK_THREADS).x] = v;
        }}"""
        path = self.write("chains.c", source)
        self.output(*KPORTCC, "--targets", "x86-64-v3,aarch64", path, "-o", "chains.kpb", timeout=120)
