"""How the sources in `cuda` are run and judged, by test_cuda.py and in the bundle."""

import math
import re
import struct

ROOM = 64
SHAPE = [2, 64, 129 * ROOM]
SHARED = {"SHARED_BYTES": 1024}
NVCC_FLAGS = ["-ptx", "-arch=sm_80", "-std=c++17", "-w"]
# Each kernel gives nvcc's bits, unless it has a type and a relative tolerance here.
SOURCES = {
    "threads.cu": {},
    "warps.cu": {},
    "edges.cu": {},
    "numbers.cu": {},
    "math.cu": {"floats": ("f", 2e-6), "doubles": ("d", 1e-12)},
}


def kernels_in(source):
    return re.findall(r"^KERNEL (?:\S+\(.*?\) )?(\w+)\(int", source.read_text(), re.M)


def packing(kernels, ptx):
    """The arguments of `kport pack`."""
    return [word for kernel in kernels for word in ("--kernel", f"{kernel}(int *x)", ptx)]


def as_reals(words, code):
    """A double stands twice, so that its place is that of its words."""
    data = struct.pack(f"{len(words)}i", *words)
    return [x for (x,) in struct.iter_unpack(code, data) for _ in range(struct.calcsize(code) // 4)]


def first_difference(found, expected, tolerance=None):
    code, most = tolerance or ("i", 0)
    for at, (own, other) in enumerate(zip(as_reals(found, code), as_reals(expected, code), strict=True)):
        if not math.isclose(own, other, rel_tol=most):
            return f"thread {at // ROOM}, result {at % ROOM}: {own}, and nvcc gives {other}"
    return None


def saturated(x, bits, is_signed):
    least = -(1 << bits - 1) * is_signed
    whole = (bits == 64) << 63 if math.isnan(x) else int(max(least, min(x, least + (1 << bits) - 1)))
    return whole - (whole >= 1 << 63) * (1 << 64)


def casts_of(real):
    return [saturated(real, bits, is_signed) for bits in (8, 8, 16, 32, 64) for is_signed in (True, False)]


# The inputs of half_casts.cu, and the 64-bit results for each as a half and as a bfloat16.
SIZES = [0.0, 0.75, 127.0, 128.0, 300.0, 40960.0, 2.0**31, 2.0**32, 2.0**63, 2.0**64, math.inf]
HALVES = [*SIZES, *(-x for x in SIZES), math.nan]
HALVES_FLAG = "-DHALVES=" + ", ".join(map(repr, HALVES)).replace("inf", "INFINITY").replace("nan", "NAN")
HALF_CASTS = [
    result
    for x in HALVES
    for real in (x * math.inf if abs(x) > 65504 else x, x)
    for result in [*casts_of(real), real != 0]
]
