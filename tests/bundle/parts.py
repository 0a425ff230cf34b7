"""The bundle's parts, the most valuable first.

Each is a function in PARTS, which puts its files into the bundle and yields its steps. Its docstring is for `run --list`."""

import importlib.metadata
import json
import pathlib
import platform
import re
import struct
import sys
import tempfile
import zipfile

import dialect
import test_defined
import test_ordinary
import test_quirks
import test_together
from net import programs, trials
from run import HERE, Step
from support import BUILD, DEVICES, HEADER, KPORT, KPORTCC, NVCC, RUN_KERNELS, SELFTEST, SOURCE

TOOLS = SOURCE / "tests/tools"
INTERPRETER = {**DEVICES["cuda"], "KPORT_BACKEND": "cuda:1"}
NO_NVCC = "" if NVCC else "there was no nvcc where the bundle was made"


def compile_blob(bundle, name, source, *flags):
    """The source is a path, or the text of a C file."""
    if isinstance(source, str):
        text, source = source, bundle.path(f"blobs/{name}.c")
        source.write_text(text)
    blob = bundle.path(f"blobs/{name}.kpb")
    bundle.later(bundle.output, *KPORTCC, "-w", "--targets", bundle.targets, *flags, source, "-o", blob)
    return source


def compile_by_nvcc(bundle, name, source):
    with tempfile.TemporaryDirectory() as scratch:
        ptx = pathlib.Path(scratch, "k.ptx")
        bundle.output(NVCC, *dialect.NVCC_FLAGS, source, "-o", ptx)
        # nvcc states its own version, which older drivers refuse. ptxas shows that the code needs nothing new.
        ptx.write_text(re.sub(r"(?m)^\.version .*", ".version 7.8", ptx.read_text()))
        bundle.output(NVCC, "-cubin", "-arch=sm_80", "-Xptxas=-O0", ptx, "-o", ptx.with_suffix(".cubin"))
        packed = dialect.packing(dialect.kernels_in(source), ptx)
        bundle.output(KPORT, "pack", "-o", bundle.path(f"blobs/{name}.kpb"), *packed)


def describe(bundle, name, blob, judge, shape=(), **details):
    """Tells kernels.py how to run and judge a set of kernels."""
    spec = {"blob": blob + ".kpb", "judge": judge, "shape": shape, **details}
    bundle.path(f"blobs/{name}.json").write_text(json.dumps(spec, separators=(",", ":")))


def kernel_step(bundle, label, name, kernels, needs=("image",), **options):
    for file in RUN_KERNELS, "tests/runtime/digests", TOOLS / "dialect.py":
        bundle.take(file, "libexec")
    script = bundle.take(HERE / "kernels.py", "libexec")
    command = ["{python}", script, f"{{bundle}}/blobs/{name}.json", "{scratch}"]
    return Step(label, command, list(kernels), needs=list(needs), **{"patience": 20} | options)


def expect_words(bundle, label, blob, expected, threads, words, compared=None, **options):
    """Each kernel runs in one block. The first `compared` of its words are those given, and then zeros."""
    name, count = re.sub(r"\W+", "-", label), compared or words
    padded = {kernel: (right + [0] * count)[:count] for kernel, right in expected.items()}
    describe(bundle, name, blob, "words", [1, threads, words], expected=padded)
    return kernel_step(bundle, label, name, expected, **options)


def conformance(bundle, label, **options):
    command = [bundle.take(SELFTEST, "libexec"), "--tap"]
    return Step(label, command, bundle.output(SELFTEST, "--list").split(), "--from", **options)


def selftest(bundle):
    """the conformance suite"""
    yield conformance(bundle, "selftest")


def shuffle(bundle):
    """what a shuffle from an absent lane gives, where lanes 8 to 11 hold 1008 to 1011"""
    source, shape = HERE / "absent_lanes.cu", [1, 40, 5]
    kernels = dialect.kernels_in(source)
    compile_blob(bundle, "absent-kport", source)
    if NVCC:
        bundle.later(compile_by_nvcc, bundle, "absent-nvcc", source)
    for maker, options in {"kport": {}, "nvcc": {"needs": ["sm_80"], "left_out": NO_NVCC}}.items():
        name, label = f"absent-{maker}", f"{maker}'s code"
        describe(bundle, name, name, "shown", shape, label=label, count=4)
        yield kernel_step(bundle, label, name, kernels, **options)


def ask_nvcc(bundle, source, tolerances):
    theirs, kernels = f"{source.stem}-nvcc", dialect.kernels_in(source)
    compile_by_nvcc(bundle, theirs, source)
    blob = bundle.path(f"blobs/{theirs}.kpb")
    said = bundle.output(RUN_KERNELS, blob, *dialect.SHAPE, *kernels, env=INTERPRETER | dialect.SHARED)
    found = dict(line.split(":") for line in said.splitlines())
    expected = {kernel: [*map(int, found[kernel].split())] for kernel in kernels}
    for name, judge in {theirs: "nvccs_words", source.stem: "as_nvcc"}.items():
        details = {"source": source.name, "tolerances": tolerances, "expected": expected}
        describe(bundle, name, name, judge, dialect.SHAPE, **details)


def cuda(bundle):
    """the tests of CUDA sources, against nvcc's code"""
    env = {name: str(value) for name, value in dialect.SHARED.items()}
    for file, tolerances in dialect.SOURCES.items():
        source = TOOLS / "cuda" / file
        kernels, options = dialect.kernels_in(source), {"env": env, "left_out": NO_NVCC, "patience": 40}
        if NVCC:
            bundle.later(ask_nvcc, bundle, source, tolerances)
            compile_blob(bundle, source.stem, source)
        yield kernel_step(bundle, f"{file} by nvcc", f"{source.stem}-nvcc", kernels, ["sm_80"], **options)
        yield kernel_step(bundle, file, source.stem, kernels, **options)
    compile_blob(bundle, "half_casts", TOOLS / "cuda/half_casts.cu", dialect.HALVES_FLAG)
    words = as_words(dialect.HALF_CASTS)
    yield expect_words(bundle, "half_casts.cu", "half_casts", {"k": words}, len(dialect.HALVES), len(words))


def as_words(longs):
    return [*struct.unpack(f"{2 * len(longs)}i", struct.pack(f"{len(longs)}q", *longs))]


def ordinary(bundle):
    """ordinary C, and the results that the manual defines"""
    t, folder = test_ordinary, TOOLS / "ordinary"
    for name, expected in {"integers": t.INTEGERS, "memory": t.MEMORY, "floats": t.FLOATS}.items():
        compile_blob(bundle, name, folder / f"{name}.c")
        yield expect_words(bundle, f"{name}.c", name, expected, 1, 128, 32)
    compile_blob(bundle, "meetings", folder / "meetings.c")
    narrow = {name: words for name, words in t.MEETINGS.items() if name in t.NEED_32_LANES}
    others = {name: words for name, words in t.MEETINGS.items() if name not in narrow}
    yield expect_words(bundle, "meetings.c", "meetings", others, 64, 128)
    yield expect_words(
        bundle, "meetings.c by warps", "meetings", narrow, 64, 128, needs=["image", "32 lanes"]
    )

    t = test_defined
    compile_blob(bundle, "arithmetic", HEADER + t.ARITHMETIC)
    rows = {
        name: as_words([t.wrapped(value, 64, True) for _, right in rows for value in right])
        for name, rows in t.ROWS.items()
    }
    yield expect_words(bundle, "casts and divisions", "arithmetic", rows, t.THREADS, 8192)
    compile_blob(bundle, "unset", folder / "unset.c")
    yield expect_words(bundle, "unset.c", "unset", t.UNSET_WORDS, t.THREADS, 3 * t.THREADS, t.THREADS)
    compile_blob(bundle, "aliases", folder / "aliases.c")
    yield expect_words(bundle, "aliases.c", "aliases", t.ALIASES | t.OWN_ALIASES, 1, 128)
    source = compile_blob(bundle, "last_halves", folder / "last_halves.cu")
    counted = dict.fromkeys(dialect.kernels_in(source), [64] * 64)
    yield expect_words(bundle, source.name, "last_halves", counted, 64, 65, env={"SHARED_BYTES": "6"})

    t = test_quirks
    compile_blob(bundle, "quirks", t.as_one_file(t.JOINED))
    with_cases = [test for test in t.JOINED if test.cases]
    plain = [
        *(test.path for test in with_cases),
        t.FOLDER / "compare.c",
        "-I",
        SOURCE / "include",
        "-L",
        BUILD,
    ]
    bundle.later(bundle.output, "gcc", *plain, "-lkport", "-lm", "-o", bundle.path("libexec/quirks"))
    cases = [case for test in with_cases for case in test.cases]
    yield Step("quirks", ["{bundle}/libexec/quirks", "{bundle}/blobs/quirks.kpb"], cases, needs=["image"])
    for test in t.JOINED:
        for kernel, (threads, words) in test.gives.items():
            yield expect_words(
                bundle, f"quirks/{kernel}", "quirks", {kernel: words}, threads, t.WORDS, len(words)
            )


def together(bundle):
    """threads that wait for each other, and lanes that count on their warp"""
    t = test_together
    sets = {
        "warps.cu": t.WARPS | t.FAULTY_WARPS,
        "apart.cu": t.APART | t.WHOLE,
        "branches.hip": t.BRANCHES,
        "retries.cu": t.RETRIES,
        "waits.c": t.WAITS,
    }
    for file, expected in sets.items():
        compile_blob(bundle, f"together-{file}", t.FOLDER / file)
        yield expect_words(bundle, f"together/{file}", f"together-{file}", expected, 64, 160, 64, patience=10)
    yield expect_words(bundle, "a partial warp", "together-warps.cu", {"partial": t.OF_40_LANES}, 40, 160, 64)


def ask_gcc(bundle, name, source, kernels):
    with tempfile.TemporaryDirectory() as scratch:
        bundle.output(*trials.plain_command(None, source, f"{scratch}/k.so"))
        said = bundle.output(BUILD / "tests/runtime/reference-run", f"{scratch}/k.so", *kernels).splitlines()
    expected = {kernel: [line for line in said if line.startswith(kernel + ",")] for kernel in kernels}
    describe(bundle, name, name, "digests", expected=expected)


def generated(bundle):
    """generated kernels, against what gcc's code gives on a CPU"""
    kinds, grids = (5, 1) if bundle.is_small else (10, 2)
    batches = programs.batches(0, programs.BATCH * kinds)
    for batch in batches + programs.batches(programs.FIRST_GRID, programs.BATCH * grids):
        batch = batch.only(batch.programs[:2]) if bundle.is_small else batch
        name = f"generated-{batch.programs[0].seed}"
        source = bundle.path(f"blobs/{name}").with_suffix(pathlib.Path(batch.file).suffix)
        source.write_text(batch.source())
        compile_blob(bundle, name, source, *batch.flags)
        if not batch.language:
            bundle.later(ask_gcc, bundle, name, source, batch.names)
            yield kernel_step(bundle, name, name, batch.names, patience=60)
            continue
        bundle.later(bundle.output, *trials.plain_command(batch.language, source, source.with_suffix(".so")))
        files = [f"{{bundle}}/blobs/{name}.{suffix}" for suffix in ("kpb", "so")]
        yield Step(name, [bundle.take(trials.COMPARE, "libexec"), *files], batch.names, needs=["image"])


def take_pytest(bundle):
    """As an archive that Python imports from, with the licences."""
    archive = bundle.path("python/pytest.zip")
    if not archive.exists():
        with zipfile.ZipFile(archive, "w", zipfile.ZIP_DEFLATED) as packed:
            for package in "pytest", "iniconfig", "packaging", "pluggy", "pygments":
                for file in importlib.metadata.files(package):
                    if file.parts[0] != ".." and file.suffix != ".pyc":
                        packed.write(file.locate(), file)


def python_tests(bundle, module, *needs):
    package = BUILD / "src/python/kport"
    if not (package / "_core.abi3.so").exists():
        return Step(module, left_out="the Python package needs the headers of Python")
    take_pytest(bundle)
    for file in [*package.glob("*.py"), package / "_core.abi3.so"]:
        bundle.take(file, "python/kport")
    # support.py takes the folder two above its own for the source tree.
    for file in [*(SOURCE / "tests/python").glob("*.*"), TOOLS / "support.py", HERE / "python_tests.py"]:
        bundle.take(file, "tests/python")
    env = INTERPRETER | {"PYTHONPATH": package.parent, "PYTHONDONTWRITEBYTECODE": 1}
    script = "tests/python/python_tests.py"
    tests = bundle.output(
        sys.executable, bundle.path(script), "--record", bundle.targets, module, env=env
    ).split()
    env = {
        "PYTHONPATH": "{bundle}/python:{bundle}/python/pytest.zip",
        "KPORT_BUILD": "{bundle}",
        "XDG_CACHE_HOME": "{scratch}",
    }
    command = ["{python}", "{bundle}/" + script, module]
    return Step(module, command, tests, env=env, needs=["numpy", "image", *needs], patience=120)


def python(bundle):
    """the Python package"""
    for topic in "arrays", "layouts", "failures":
        yield python_tests(bundle, f"test_{topic}")
    yield python_tests(bundle, "test_streams", "streams")


def libraries(bundle):
    """the Python package with CuPy and PyTorch, where they are installed"""
    yield python_tests(bundle, "test_with_libraries")


def benchmark(bundle, contenders):
    """One that was not built is the benchmark's to report."""
    for name, file in contenders.items():
        if (BUILD / "tests/bench" / file).exists():
            bundle.take(f"tests/bench/{file}", "bin", name)
    return [bundle.take("tests/bench/kport-bench", "bin"), "--patience", "30"]


def speed(bundle):
    """the benchmark against CUDA by hand and CUB; it writes speed.json and speed.svg"""
    contenders = ["kport", "cuda"] + ["algorithms", "cub", "real-c", "real-cuda", "real-nvcc"] * (
        not bundle.is_small
    )
    files = ["by_hand.kpb", *(f"kport-bench-{name}" for name in contenders)]
    command = benchmark(bundle, {file: file for file in files})
    command += ["--device", "cuda", "--rounds", "3", "--out", "."]
    small = ["--rounds", "1", "cuLaunchKernel"]
    yield Step("benchmark", command, needs=["cuda"], if_simulated=small, patience=120, left_out=NO_NVCC)


def general(bundle):
    """the conformance suite through the general entries"""
    yield conformance(bundle, "general entries", env={"KPORT_GENERAL_ENTRIES": "1"})


def stress(bundle):
    """the largest arrays, and sixteen threads that mix the host's calls"""
    usual = bundle.output(SELFTEST, "--list").split()
    for case in bundle.output(SELFTEST, "--list", "--long").split():
        if case not in usual:
            command = [bundle.take(SELFTEST, "libexec"), "--long", "--only", case]
            yield Step(case, command, needs=["hardware"], patience=90)
    operations = {"KPORT_STRESS_OPERATIONS": "10000"}
    yield Step("mixed calls", [bundle.take("tests/runtime/stress", "libexec")], env=operations)


def demo(bundle):
    """the demo, which writes heat.bmp, and the self-test's timings"""
    command = [bundle.take("docs/examples/kport-demo", "bin"), "heat.bmp"]
    yield Step("kport-demo", command, if_simulated=["--simulated"])
    yield Step("kport selftest", ["{bundle}/bin/kport", "selftest"], needs=["hardware"], patience=180)


def cpu(bundle):
    """the pthreads backend against OpenMP, at 1 to 16 workers"""
    files = {f"kport-bench-{name}": f"kport-bench-{name}" for name in ("kport", "probe")}
    files |= {f"kport-bench-{name}": f"kport-bench-{name}-portable" for name in ("gcc", "clang")}
    command = [*benchmark(bundle, files), "--device", "pthreads", "--rounds", "1" if bundle.is_small else "3"]
    rows = ["async", "two queues", "triad, 2^14", "5-point stencil", "n-body step", "sparse matrix"]
    command += ["blocking launch", *rows * (not bundle.is_small)]
    # The baselines are built for that level.
    env = {"KPORT_CPU_LEVEL": "x86-64-v3"} if platform.machine() == "x86_64" else {}
    for count in 1, 2, 4, 8, 16:
        yield Step(
            f"workers: {count}", [*command, "--workers", str(count)], env=env, cores=count, patience=120
        )


PARTS = [
    selftest,
    shuffle,
    cuda,
    ordinary,
    together,
    python,
    libraries,
    speed,
    generated,
    general,
    stress,
    demo,
    cpu,
]
