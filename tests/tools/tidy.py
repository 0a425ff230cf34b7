"""Usage: tidy.py BUILD SOURCE... Runs clang-tidy once on each C or C++ file, also on those that meson has no command for."""

import concurrent.futures
import json
import os
import pathlib
import re
import shlex
import subprocess
import sys

ROOT = pathlib.Path(__file__).resolve().parents[2]
AS_KERNEL = [
    "-std=gnu11",
    "-D__KPORTCC__",
    "-ffreestanding",
    "-nostdlibinc",
    "-isystem",
    f"{ROOT}/include/kport/kernel/libc",
    f"-I{ROOT}/include",
]
# kport's <math.h> comes after the C++ library's, and before libc's.
CPP_FOLDERS = [*pathlib.Path("/usr/include/c++").glob("*"), ROOT / "include/kport/kernel/libc++"]
AS_CPP_KERNEL = ["-D__KPORTCC__", "-DEIGEN_DONT_VECTORIZE", *(f"-isystem{folder}" for folder in CPP_FOLDERS)]
# libstdc++ 12 trips over its own.
FOR_LIBRARIES = ["-Wno-deprecated-declarations", "-isystem/usr/include/eigen3"]
COMPILER = ("src/kportcc/", "src/quirks/")
PRECOMPILED = ROOT / "src/kportcc/ir/precompiled.hpp"
# The analyser's steps for each function; it usually takes 225000. Nested loops use up any number.
STEPS, FEWER_STEPS = 75000, 10000
WITH_FEWER_STEPS = r"^(tests|docs|src/selftest)/|/kernels/|\.cpp$"


def flags_for(source: pathlib.Path, commands: dict[pathlib.Path, list[str]]) -> list[str]:
    if source in commands:
        pattern = r"-(I|D|std|isystem|fopenmp)|/usr/.*include"
        # Only gcc builds kportcc, so this is where clang checks its types.
        pattern += "|-W(?!error)" * any(source.is_relative_to(ROOT / folder) for folder in COMPILER)
        return [word for word in commands[source] if re.match(pattern, word)] + FOR_LIBRARIES
    if source.suffix == ".cpp":
        is_kernel = "KP_KERNEL" in source.read_text(encoding="utf-8")
        return ["-std=gnu++20", f"-I{ROOT}/include", *FOR_LIBRARIES, *AS_CPP_KERNEL * is_kernel]
    if re.search("KP_KERNEL|KP_TRANSFORM_REDUCE", source.read_text(encoding="utf-8")):
        return AS_KERNEL
    folders = [f"-I{ROOT}/{name}" for name in ("include", "src", "plugins")] + [
        "-isystem/usr/local/cuda/include",
        f"-isystem{ROOT}/.deps/cuda/targets/x86_64-linux/include",
    ]
    macros = ["-D_GNU_SOURCE", '-DKP_VERSION=""']
    return ["-std=gnu11", *macros, "-fopenmp", "-Wno-gnu-folding-constant", *folders]


def main() -> bool:
    build = pathlib.Path(sys.argv[1]).resolve()
    entries = json.loads((build / "compile_commands.json").read_text(encoding="utf-8"))
    commands = {(build / entry["file"]).resolve(): shlex.split(entry["command"]) for entry in entries}

    on_llvm = flags_for(PRECOMPILED.with_name("names.cpp"), commands)
    subprocess.run(
        ["clang++-22", *on_llvm, "-D__clang_analyzer__", "-xc++-header", PRECOMPILED, "-o", "llvm.pch"],
        cwd=build,
        check=True,
    )

    def check(name: str) -> bool:
        budget = f"max-nodes={FEWER_STEPS if re.search(WITH_FEWER_STEPS, name) else STEPS}"
        flags = [*flags_for(ROOT / name, commands), "-Xclang", "-analyzer-config", "-Xclang", budget]
        if name.startswith(COMPILER) and name.endswith(".cpp"):
            flags += ["-include-pch", "llvm.pch"]
        command = ["clang-tidy-22", "--quiet", str(ROOT / name), "--", *flags]
        done = subprocess.run(command, cwd=build, capture_output=True, text=True, check=False)
        print(done.stdout, end="", flush=True)
        return done.returncode == 0

    with concurrent.futures.ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        return not all(
            list(pool.map(check, [name for name in sys.argv[2:] if name.endswith((".c", ".cpp"))]))
        )


if __name__ == "__main__":
    sys.exit(main())
