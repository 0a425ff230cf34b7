"""The kinds of image, and how this machine runs each."""

import os
import pathlib
from dataclasses import dataclass

SOURCE = pathlib.Path(__file__).resolve().parents[2]
BUILD = pathlib.Path(os.environ.get("KPORT_BUILD", SOURCE / "build/main")).resolve()


@dataclass(frozen=True)
class Image:
    name: str
    target: str
    env: tuple[tuple[str, str], ...]
    cpu_seconds: int = 6  # for a batch, after which a program counts as hung


def on_cpu(level: str) -> Image:
    """A level that this CPU lacks runs as the one below."""
    return Image(level, level, (("KPORT_BACKEND", "pthreads"), ("KPORT_CPU_LEVEL", level)))


def simulated(backend: str, card: str, target: str) -> Image:
    env = {
        "KPORT_BACKEND": backend,
        f"KPORT_SIM_{backend.upper()}": card,
        "LD_LIBRARY_PATH": str(BUILD / "tests/sim"),
    }
    return Image("ptx" if backend == "cuda" else card, target, tuple(env.items()))


def vendors(runtime: str) -> pathlib.Path:
    return SOURCE / ".deps" / runtime / "etc/OpenCL/vendors"


def on_opencl(runtime: str) -> Image:
    env = ("KPORT_BACKEND", "opencl"), ("OCL_ICD_VENDORS", str(vendors(runtime)))
    return Image(runtime, "spirv", env, cpu_seconds=120)


CHECKED = Image("checked", "x86-64", (("KPORT_BACKEND", "pthreads"), ("KPORT_CHECK", "1")))
IMAGES = [
    *map(on_cpu, ["x86-64", "x86-64-v3", "x86-64-v4"]),
    CHECKED,
    simulated("cuda", "sm_75", "cuda"),
    *(simulated("hip", card, card) for card in ["gfx90a", "gfx1100", "gfx950"]),
    *(on_opencl(runtime) for runtime in ["pocl", "intel"] if vendors(runtime).is_dir()),
]
