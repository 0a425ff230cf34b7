"""The contenders in Python. It takes its turns as contender.c does, and prints a time and a checksum."""

import os
import signal
import statistics
import subprocess
import sys
import timeit
from collections.abc import Callable
from typing import Any

import numpy as np

SAMPLES, SAMPLE_SECONDS, EVENTS = 15, 0.01, 1 << 20
SOURCE = """#include <kport/kernel.h>
#include <math.h>

KP_KERNEL void saxpy(kp_acc acc, kp_idx n, float a, const float *x, float *y) {
    kp_for_elements(i, acc, n) y[i] = a * x[i] + 1;
}

KP_KERNEL void mass(kp_acc acc, kp_idx n, const float *restrict in, float *restrict out) {
    const float *pt = in, *eta = in + 2 * n, *phi = in + 4 * n;
    kp_for_elements(i, acc, n)
        out[i] = sqrtf(2 * pt[i] * pt[n + i] * (coshf(eta[i] - eta[n + i]) - cosf(phi[i] - phi[n + i])));
}
"""
FIRST_RESULT = f"""import kport, numpy
x = numpy.ones(1, "f4")
kport.compile({SOURCE!r}).saxpy[kport.over(1)](1, 2.0, x, x)
assert x[0] == 3"""
# The imports are not timed. Each prints the CPU time of the rest, with that of its child processes.
FIRST_CALL = """import resource, numpy, {}
def cpu_time():
    return sum(sum(resource.getrusage(who)[:2]) for who in (resource.RUSAGE_SELF, resource.RUSAGE_CHILDREN))
x, start = numpy.ones(1, "f4"), cpu_time()
{}
print(cpu_time() - start, x[0])"""
FIRST_CALLS = {
    "kport": f"kport.compile({SOURCE.partition('KP_KERNEL void mass')[0]!r}, cache=False).saxpy[kport.over(1)](1, 2.0, x, x)",
    "numba": """@numba.njit
def saxpy(n, a, x, y):
    for i in range(n):
        y[i] = a * x[i] + 1
saxpy(1, 2.0, x, x)""",
}

ALGORITHMS = {
    "sum": ("y = kport.reduce(x)", "y = x.sum()"),
    "max": ("y = kport.reduce(x, 'max')", "y = x.max()"),
    "scan": ("y = kport.scan(x)", "y = x.cumsum(dtype=x.dtype)"),
    "compact": ("y = kport.compact(x, keep)", "y = x[keep]"),
    "sort": ("y = keys; y[:] = x; kport.sort(y)", "y = keys; y[:] = x; y.sort()"),
}

# Does the work that many times, and gives the seconds and the output.
Work = Callable[[int], tuple[float, Any]]


def timed(statement: str, result: Callable[[], Any], **names: Any) -> Work:
    """The result's time counts too, since a launch may only have been enqueued."""
    timer = timeit.Timer(statement, globals=names)
    return lambda repeats: (timer.timeit(repeats) + timeit.timeit(result, number=1), result())


def events() -> Any:
    values = np.random.default_rng(1).random((6, EVENTS), np.float32)
    values[2] += 2
    return values


def with_kport(name: str) -> Work:
    import kport

    module = kport.compile(SOURCE)
    if name == "launch":
        x, y = kport.asarray(np.ones(1, np.float32)), kport.zeros(1, np.float32)
        return timed(
            "module.saxpy[kport.over(1)](1, 2.0, x, y)", y.numpy, kport=kport, module=module, x=x, y=y
        )
    out = np.empty(EVENTS, np.float32)
    return timed(
        "module.mass[kport.over(n)](n, v, out)",
        lambda: out,
        kport=kport,
        module=module,
        n=EVENTS,
        v=events(),
        out=out,
    )


def with_numba(name: str) -> Work:
    import numba  # type: ignore[import-not-found,import-untyped,unused-ignore]

    def saxpy(n: int, a: float, x: Any, y: Any) -> None:
        for i in range(n):
            y[i] = a * x[i] + 1

    def mass(v: Any, out: Any) -> None:
        for i in numba.prange(len(out)):
            out[i] = np.sqrt(
                np.float32(2) * v[0, i] * v[1, i] * (np.cosh(v[2, i] - v[3, i]) - np.cos(v[4, i] - v[5, i]))
            )

    out = np.ones(1 if name == "launch" else EVENTS, np.float32)
    if name == "launch":
        return timed("saxpy(1, 2.0, x, y)", lambda: out, saxpy=numba.njit(saxpy), x=out.copy(), y=out)
    return timed("mass(v, out)", lambda: out, mass=numba.njit(mass, parallel=True), v=events(), out=out)


def with_numpy() -> Work:
    out = np.empty(EVENTS, np.float32)
    statement = "np.sqrt(2 * v[0] * v[1] * (np.cosh(v[2] - v[3]) - np.cos(v[4] - v[5])), out=out)"
    return timed(statement, lambda: out, np=np, v=events(), out=out)


def with_algorithm(library: str, name: str, count: int) -> Work:
    """Both get NumPy's arrays."""
    import kport

    rng = np.random.default_rng(1)
    x = rng.integers(0, 1000, count, np.int32) if name == "scan" else rng.random(count, np.float32)
    names: dict[str, Any] = {"kport": kport, "x": x, "keep": rng.random(count) < 0.5, "keys": x.copy()}
    statement = ALGORITHMS[name][library == "numpy"]
    exec(statement, names)
    result = np.sum(names["y"] * np.linspace(0, 1, np.size(names["y"]) + 1)[1:])
    return timed(statement, lambda: result, **names)


def in_a_process(script: str) -> Work:
    return timed(
        "run(command, check=True)", lambda: 1, run=subprocess.run, command=[sys.executable, "-c", script]
    )


def first_call(library: str) -> Work:
    command = [sys.executable, "-c", FIRST_CALL.format(library, FIRST_CALLS[library])]

    def work(repeats: int) -> tuple[float, Any]:
        runs = [subprocess.check_output(command).split() for _ in range(repeats)]
        return sum(float(seconds) for seconds, _ in runs), [float(result) for _, result in runs]

    return work


def main(name: str) -> None:
    takes_turns = "KPORT_BENCH_TURNS" in os.environ
    if takes_turns:
        os.setpgid(0, 0)
    library, task, *count = name.split("-")
    if task == "start":
        work = in_a_process(FIRST_RESULT if library == "kport" else "import numpy")
    elif count:
        work = with_algorithm(library, task, int(count[0]))
    elif task == "compile":
        work = first_call(library)
    else:
        work = (
            with_kport(task)
            if library == "kport"
            else with_numba(task)
            if library == "numba"
            else with_numpy()
        )
    checksum, repeats, times = np.sum(work(1)[1], dtype=np.float64), 1, []
    while work(repeats)[0] < SAMPLE_SECONDS:
        repeats *= 2
    for _ in range(SAMPLES):
        if takes_turns:
            os.kill(0, signal.SIGSTOP)
        work(repeats // 2)
        times.append(work(repeats)[0] / repeats)
    print(statistics.median(times), checksum)


if __name__ == "__main__":
    main(sys.argv[1])
