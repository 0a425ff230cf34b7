"""Measures the prices of src/kportcc/cpu/lanes/prices.hpp, on one worker at the level of KPORT_CPU_LEVEL.

Each is the time that one more such step adds to a loop, over that of a scalar integer operation. A price in
vectors is for one register, or for one lane if the step goes lane by lane. It needs the Python package:

    PYTHONPATH=build/main/src/python .deps/python/bin/python tests/bench/prices.py
"""

import os
import time

import kport
import numpy as np

ELEMENTS, ROUNDS, FEW, MANY = 1024, 64, 2, 10
LEVEL = os.environ.get("KPORT_CPU_LEVEL", "x86-64-v4")
REGISTER_BYTES = {"x86-64": 16, "x86-64-v3": 32, "x86-64-v4": 64}[LEVEL]

# Each step changes `v`, and may use `k`, its number. `pick` is a random index.
STEPS = [
    ("plain", "uint32_t", "v = v * 2 ^ in[k]; v += v >> 3;", 4, False),
    ("multiply_add", "float", "v = v * v + 0.25F;", 1, False),
    ("long_product", "uint64_t", "v = v * v + 1;", 1, False),
    ("float_division", "float", "v = 3 / v + 1;", 1, False),
    ("root", "float", "v = sqrtf(v) + 1;", 1, False),
    ("math", "float", "v = expf(-v);", 1, False),
    ("opaque_call", "float", "v = lgammaf(v + 1);", 1, True),
    ("division_by_constant", "int32_t", "v = v / 7 + 100000;", 1, False),
    ("long_division_by_constant", "int64_t", "v = v / 7 + 100000;", 1, True),
    ("division", "int32_t", "v = 1000000 / v + 9;", 1, True),
    ("long_division", "int64_t", "v = 1000000000000 / v + 9;", 1, True),
    ("long_cast", "int64_t", "v = (int64_t)((double)v * 1.5);", 2, True),
    ("row_access", "uint32_t", "v += in[i + 16 * k];", 1, False),
    ("lane_load", "uint32_t", "v += in[pick + 7 * k];", 1, True),
    ("lane_store", "uint32_t", "out[ELEMENTS + pick + 7 * k] = v;", 1, True),
    ("shuffle", "uint32_t", "v += in[3 * i + 64 * k];", 5, False),
    ("likely_row", "uint32_t", "v += in[(pick > 9 * ELEMENTS ? 0 : i) + 16 * k];", 1, False),
    ("atomic", "uint32_t", "v += kp_atomic_add(acc, &out[ELEMENTS + pick], 1);", 1, True),
    ("late_update", "uint32_t", "kp_atomic_add(acc, &out[ELEMENTS + pick % 256 + k], v);", 1, True),
    ("add_in_order", "float", "if (i % 256 == 0) for (int j = 0; j < 4096; j++) v += in[j];", 16, True),
    ("misprediction", "uint32_t", "if (coins[(round * 16 + k) * ELEMENTS + i]) out[(k + 1) * ELEMENTS + i] = v;", 1, True),
]  # fmt: skip

KERNEL = """
KP_KERNEL void {name}(kp_acc acc, int round, {type} *restrict out, const {type} *restrict in,
                      const int *restrict picks, const unsigned char *restrict coins) {{
    const kp_idx i = kp_index(acc, KP_GRID_THREADS).x % ELEMENTS;
    round += (int)(kp_index(acc, KP_GRID_THREADS).x / ELEMENTS);
    const int pick = picks[i];
    {type} v = in[i];
    {steps}
    out[i] = v;
}}"""


def source() -> str:
    text = f"#include <kport/kernel.h>\n#include <math.h>\n#include <stdint.h>\n#define ELEMENTS {ELEMENTS}\n"
    for name, kind, step, _, _ in STEPS:
        for count in FEW, MANY:
            steps = "".join(f"{{ enum {{ k = {k} }}; {step} }}" for k in range(count))
            text += KERNEL.format(name=f"{name}_{count}", type=kind, steps=steps)
    return text


def seconds(kernel: kport.Kernel, kind: str) -> float:
    random = np.random.default_rng(1)
    dtype = np.dtype("float32" if kind == "float" else kind[:-2])
    arrays = [
        np.zeros(12 * ELEMENTS, dtype),
        random.integers(1, 4, 8 * ELEMENTS).astype(dtype),
        random.integers(0, ELEMENTS, ELEMENTS, np.int32),
        random.integers(0, 2, 16 * ROUNDS * ELEMENTS, np.uint8),
    ]
    times = []
    for _ in range(40):
        start = time.perf_counter()
        kernel[kport.threads(ROUNDS * ELEMENTS // 256, 256)](0, *arrays)
        times.append(time.perf_counter() - start)
    return min(times) / (ROUNDS * ELEMENTS)


def step_times(vectors: str) -> list[float]:
    module = kport.compile(source(), flags=[f"--vectors={vectors}"])
    return [
        (seconds(getattr(module, f"{name}_{MANY}"), kind) - seconds(getattr(module, f"{name}_{FEW}"), kind))
        / ((MANY - FEW) * operations)
        for name, kind, _, operations, _ in STEPS
    ]


def main() -> None:
    os.environ.update(KPORT_BACKEND="pthreads", KPORT_THREADS="1")
    scalar, vector = step_times("never"), step_times("always")
    print(f"{LEVEL}: the unit is {scalar[0] * 1e9:.3f} ns\n{'':28}{'scalar':>8}{'vector':>8}")
    for (name, kind, _, _, is_by_lane), alone, together in zip(STEPS, scalar, vector, strict=True):
        lanes = 1 if is_by_lane else REGISTER_BYTES // (8 if "64" in kind else 4)
        print(
            f"{name:28}{alone / scalar[0]:8.1f}{together * lanes / scalar[0]:8.1f}  a {'lane' if is_by_lane else 'register'}"
        )


main()
