"""Counts the machine code that kportcc and nvcc make of one text. These are counts, not timings.

Usage: instructions.py KPORT KPORTCC [SOURCE...], with nvcc and ptxas on the PATH."""

import dataclasses
import pathlib
import re
import struct
import subprocess
import sys
import tempfile

HERE = pathlib.Path(__file__).resolve().parent
AMD_TARGETS = ("gfx942", "gfx1100")
OBJDUMP = "llvm-objdump-22"
INSTRUCTION_BYTES, OPCODE_BITS, NOP = 16, 0xFFF, 0x918


@dataclasses.dataclass
class Counts:
    instructions: int
    registers: int
    local_bytes: int

    def meets(self, baseline: "Counts") -> bool:
        return (
            self.instructions <= 1.15 * baseline.instructions + 4
            and self.registers <= baseline.registers + 4
            and (baseline.local_bytes > 0 or self.local_bytes == 0)
        )

    def __str__(self) -> str:
        return f"{self.instructions}, {self.registers}" + (f", {self.local_bytes} B" * bool(self.local_bytes))


def run(*command: object) -> str:
    done = subprocess.run([str(word) for word in command], capture_output=True, text=True, check=False)
    if done.returncode:
        sys.exit(done.stderr)
    return done.stdout + done.stderr


def for_sm_90(ptx: pathlib.Path, prefix: str) -> dict[str, Counts]:
    """The entries whose names start with `prefix`, without it."""
    cubin = ptx.with_suffix(".cubin")
    report = run("ptxas", "-v", "-arch=sm_90", ptx, "-o", cubin)
    sections, code = run("readelf", "-SW", cubin), cubin.read_bytes()
    counts = {}
    pattern = rf"properties for {prefix}(\w+)\n +(\d+) bytes stack.*\n.*Used (\d+) reg"
    for name, local_bytes, registers in re.findall(pattern, report):
        (place,) = re.findall(rf" \.text\.{prefix}{name} +PROGBITS +\w+ (\w+) (\w+)", sections)
        start, size = (int(number, 16) for number in place)
        opcodes = [
            struct.unpack_from("<H", code, at)[0] for at in range(start, start + size, INSTRUCTION_BYTES)
        ]
        counts[name] = Counts(
            sum(op & OPCODE_BITS != NOP for op in opcodes), int(registers), int(local_bytes)
        )
    return counts


def slow_amd_accesses(images: pathlib.Path, name: str) -> int:
    """Those through a flat address, and those to scratch memory, which is also where spills go."""
    listings = (
        run(OBJDUMP, f"--disassemble-symbols=kp_simple_{name}", images / f"{target}.hsaco")
        for target in AMD_TARGETS
    )
    return sum(len(re.findall(r"\t(flat|scratch)_", listing)) for listing in listings)


def images_of(source: pathlib.Path, folder: pathlib.Path, kport: str, kportcc: str) -> pathlib.Path:
    blob, images = folder / (source.name + ".kpb"), folder / source.name
    targets = ",".join(("cuda", *AMD_TARGETS))
    run(kportcc, "-w", "-I", HERE.parents[2] / "include", "--targets", targets, source, "-o", blob)
    run(kport, "extract", blob, images)
    return images


def print_table(folder: pathlib.Path, kport: str, kportcc: str, sources: list[pathlib.Path]) -> None:
    """nvcc compiles the last source."""
    run("nvcc", "-ptx", "-arch=sm_90", sources[-1], "-o", folder / "nvcc.ptx")
    baselines = for_sm_90(folder / "nvcc.ptx", "")
    images = [images_of(source, folder, kport, kportcc) for source in sources]
    own = [for_sm_90(each / "sm_70.ptx", "kp_simple_") for each in images]
    heads = ["kernel", "nvcc", *(f"kportcc, {source.suffix}" for source in sources), "AMD flat or scratch"]
    print("| " + " | ".join(heads) + " |\n" + "|---" * len(heads) + "|")
    for name, baseline in reversed(baselines.items()):
        cells = [str(each[name]) if each[name].meets(baseline) else f"**{each[name]}**" for each in own]
        slow = sum(slow_amd_accesses(each, name) for each in images)
        print("| " + " | ".join([name, str(baseline), *cells, f"**{slow}**" if slow else "0"]) + " |")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        chosen = [pathlib.Path(name) for name in sys.argv[3:]] or [HERE / "in_c.c", HERE / "in_cuda.cu"]
        print_table(pathlib.Path(scratch), sys.argv[1], sys.argv[2], chosen)
