"""Usage: kernels.py SET.json SCRATCH KERNEL... Runs kernels as that file says, and judges them in TAP."""

import json
import pathlib
import subprocess
import sys

import dialect

PROGRAMS = pathlib.Path(__file__).parent


def numbers(line):
    return [int(word) for word in line.split(":")[1].split()]


def words(spec, name, lines, scratch):
    for at, (found, right) in enumerate(zip(numbers(lines[0]), spec["expected"][name], strict=False)):
        if found != right:
            return f"word {at} is {found}, and should be {right}"


def digests(spec, name, lines, scratch):
    for found, right in zip(lines, spec["expected"][name], strict=True):
        if found != right:
            return f"{found}, and gcc gives {right.split()[-1]}"


def nvccs_words(spec, name, lines, scratch):
    """What the device makes of nvcc's code also tests the interpreter, which all other backends are held to."""
    (scratch / f"{spec['source']}-{name}").write_text(lines[0])
    tolerance = spec["tolerances"].get(name)
    wrong = dialect.first_difference(numbers(lines[0]), spec["expected"][name], tolerance)
    return wrong and f"{wrong} on the interpreter"


def as_nvcc(spec, name, lines, scratch):
    kept = scratch / f"{spec['source']}-{name}"
    right = numbers(kept.read_text()) if kept.exists() else spec["expected"][name]
    wrong = dialect.first_difference(numbers(lines[0]), right, spec["tolerances"].get(name))
    return wrong and f"{wrong} on {'this device' if kept.exists() else 'the interpreter'}"


def shown(spec, name, lines, scratch):
    print(f"{spec['label']}, {name}:", *numbers(lines[0])[: spec["count"]])


JUDGES = {judge.__name__: judge for judge in (words, digests, nvccs_words, as_nvcc, shown)}


def main(path, scratch, names):
    spec = json.loads(path.read_text())
    judge, lines, number = JUDGES[spec["judge"]], [], 0
    program = PROGRAMS / ("digests" if judge is digests else "run-kernels")
    command = [program, path.with_name(spec["blob"]), *map(str, spec["shape"]), *names]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        for line in map(str.rstrip, process.stdout):
            name = line.split(":")[0].split(",")[0]
            if name not in names:
                continue
            lines.append(line)
            if judge is digests and len(lines) < len(spec["expected"][name]):
                continue
            wrong = line.partition(": error: ")[2] or judge(spec, name, lines, scratch)
            lines, number = [], number + 1
            print(f"not ok {number} - {name}\n# {wrong}" if wrong else f"ok {number} - {name}", flush=True)
    return process.returncode and f"{program.name} ended with status {process.returncode}"


if __name__ == "__main__":
    sys.exit(main(pathlib.Path(sys.argv[1]), pathlib.Path(sys.argv[2]), sys.argv[3:]))
