"""The target of the device that will probably be used. This opens no device, and a wrong guess only costs time."""

from __future__ import annotations

import contextlib
import os
import re
from typing import cast

from . import _core
from ._device import Queue

# It stands for every NVIDIA card, since they take one image.
NVIDIA = "sm_70"
NO_TARGET = "none"
AMD_NODES = "/sys/class/kfd/kfd/topology/nodes"
X86_LEVELS = ("x86-64", "x86-64-v2", "x86-64-v3", "x86-64-v4")
X86_LANDMARKS = (b"sse4_2", b"avx2", b"avx512vl")


def cpu_target() -> str:
    if os.uname().machine != "x86_64":
        return "aarch64"
    flags = []
    with contextlib.suppress(OSError), open("/proc/cpuinfo", "rb") as lines:
        flags = next((line for line in lines if line.startswith(b"flags")), b"").split()
    cap = os.environ.get("KPORT_CPU_LEVEL", "").lower().replace("x86-64", "1")[-1:]
    level = 1 + sum(name in flags for name in X86_LANDMARKS)
    return X86_LEVELS[min(level, int(cap) if cap in ("1", "2", "3") else level) - 1]


def amd_target() -> str:
    with contextlib.suppress(OSError):
        for node in sorted(os.listdir(AMD_NODES)):
            with open(f"{AMD_NODES}/{node}/properties") as properties:
                if found := re.search(r"gfx_target_version (\d+)(\d\d)(\d\d)\b", properties.read()):
                    return "gfx{}{:x}{:x}".format(*map(int, found.groups()))
    return NO_TARGET


def likely_target() -> str:
    if queue := cast(Queue | None, _core.current_queue()):
        return queue.device.target
    selector = "".join(os.environ.get("KPORT_BACKEND", "").lower().split())
    backends = [choice.partition(":")[0] for choice in selector.split(",") if choice] or ["auto"]
    for backend in backends:
        if backend in ("cuda", "auto") and os.path.exists("/dev/nvidiactl"):
            return NVIDIA
        if backend in ("hip", "auto") and os.path.exists("/dev/kfd"):
            return amd_target()
        if backend not in ("cuda", "hip"):
            break
    return {"cuda": NVIDIA, "hip": NO_TARGET, "opencl": "spirv"}.get(backend) or cpu_target()
