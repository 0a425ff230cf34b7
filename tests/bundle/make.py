"""Gathers and compiles what tests and times a machine that has no compiler. parts.py says what that is."""

import argparse
import concurrent.futures
import dataclasses
import json
import os
import pathlib
import re
import shutil
import subprocess
import sys

MOST_BYTES = 55 << 20
HERE = pathlib.Path(__file__).resolve().parent


class Bundle:
    def __init__(self, build, folder, targets, is_small):
        self.build, self.folder, self.targets, self.is_small = build, folder, targets, is_small
        self.pool = concurrent.futures.ThreadPoolExecutor(len(os.sched_getaffinity(0)))
        self.jobs = []

    def path(self, place):
        (self.folder / place).parent.mkdir(parents=True, exist_ok=True)
        return self.folder / place

    def take(self, file, folder, name=None):
        """Copies a file of the build, or one with a whole path. Returns what a step calls it."""
        place = f"{folder}/{name or pathlib.Path(file).name}"
        if not self.path(place).exists():
            shutil.copy(self.build / file, self.path(place))
        return "{bundle}/" + place

    def output(self, *command, env=None):
        variables = {**os.environ, **{name: str(value) for name, value in (env or {}).items()}}
        done = subprocess.run([*map(str, command)], env=variables, capture_output=True, text=True)
        if done.returncode:
            sys.exit(f"{' '.join(done.args)}\n{done.stdout}{done.stderr}")
        return done.stdout

    def later(self, work, *arguments):
        self.jobs.append(self.pool.submit(work, *arguments))

    def take_libraries(self):
        for library in ["libkport.so.1", "src/algorithms/libkport_algorithms.so.1"]:
            self.take(library, "lib")
        for plugin in self.build.glob("libkport-*.so"):
            self.take(plugin, "lib")
        binaries = [
            path
            for path in self.folder.rglob("*")
            if path.is_file() and path.read_bytes().startswith(b"\x7fELF")
        ]
        self.output("strip", "--strip-debug", *binaries)
        needed = self.output("ldd", *binaries)
        for library in set(re.findall(r"/\S*/lib(?:hwloc|udev|cap|gomp|omp|cmocka)\.so\S*", needed)):
            self.take(library, "lib")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("build", type=pathlib.Path)
    parser.add_argument("folder", type=pathlib.Path)
    parser.add_argument("targets", nargs="*", help="the tests' kernels are for cuda, and for these")
    parser.add_argument(
        "--small", action="store_true", help="with few generated kernels and few rows, for the tests"
    )
    options = parser.parse_args()
    os.environ["KPORT_BUILD"] = str(options.build.resolve())
    sys.path += [str(HERE.parent / "tools"), str(HERE.parent)]
    from parts import PARTS

    targets = list(dict.fromkeys(",".join(["cuda", *options.targets]).split(",")))
    bundle = Bundle(options.build.resolve(), options.folder.resolve(), ",".join(targets), options.small)
    bundle.folder.mkdir(parents=True)
    bundle.take(HERE / "run.py", ".", "run")
    bundle.take("kport", "bin")
    try:
        steps = {part: list(part(bundle)) for part in PARTS}
        for job in bundle.jobs:
            job.result()
    finally:
        bundle.pool.shutdown(cancel_futures=True)
    bundle.take_libraries()
    parts = {
        part.__name__: {"about": part.__doc__, "steps": [*map(dataclasses.asdict, steps[part])]}
        for part in PARTS
    }
    bundle.path("plan.json").write_text(json.dumps({"targets": targets, "parts": parts}, indent=1))
    for reason in {step.left_out for part in PARTS for step in steps[part]} - {""}:
        print(f"some steps are left out: {reason}")
    size = sum(path.stat().st_size for path in bundle.folder.rglob("*"))
    print(f"the bundle has {size / 2**20:.1f} MiB")
    if size >= MOST_BYTES:
        sys.exit(f"it must stay under {MOST_BYTES >> 20} MiB; name fewer targets")


if __name__ == "__main__":
    main()
