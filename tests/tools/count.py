"""Usage: count.py quick|all|long BUILD... Adds up, case by case, what `./dev test` ran at that extent.

What it left out counts as skipped. In CI any other skip fails the run, unless its reason calls it optional."""

import collections
import json
import os
import pathlib
import re
import sys
from collections.abc import Iterator
from typing import Any, NamedTuple
from xml.etree import ElementTree

EXTENTS = ["quick", "all", "long"]
# The options that have pytest and lit write their cases to a file.
JUNIT_OPTIONS = ("--junitxml=", "--xunit-xml-output=")


class Result(NamedTuple):
    verdict: str
    name: str
    reason: str = ""


def tap_cases(output: str) -> Iterator[Result]:
    for negation, name, skip in re.findall(r"^(not )?ok \d+(?: -)? *(.*?) *(# SKIP.*)?$", output, re.M):
        verdict = "failed" if negation else "skipped" if skip else "passed"
        yield Result(verdict, name, skip.removeprefix("# SKIP").strip())


def junit_cases(path: pathlib.Path) -> Iterator[Result]:
    """Each failed subtest is a failure of its own."""
    for case in ElementTree.parse(path).iter("testcase") if path.exists() else ():
        name = f"{case.get('classname')}.{case.get('name')}"
        failures = [Result("failed", name) for part in case if part.tag in ("failure", "error")]
        skips = [Result("skipped", name, part.get("message", "")) for part in case.iter("skipped")]
        yield from failures + skips or [Result("passed", name)]


def cases_of(run: dict[str, Any]) -> list[Result]:
    junit = [word.partition("=")[2] for word in run["command"] if word.startswith(JUNIT_OPTIONS)]
    cases = list(junit_cases(pathlib.Path(junit[0])) if junit else tap_cases(run["stdout"]))
    if any(case.verdict == "failed" for case in cases):
        return cases
    if run["result"] not in ("OK", "SKIP"):
        return [*cases, Result("failed", f"it ended as {run['result']}")]
    if run["returncode"] == 77:
        return [Result("skipped", "", "it gave no reason")]
    # meson calls a program that should speak TAP, and says nothing, a skip.
    is_empty = junit or run["result"] == "SKIP"
    return cases or [Result("failed", "it has no case") if is_empty else Result("passed", "")]


def extent_of(test: dict[str, Any]) -> str:
    suites = [suite.partition(":")[2] for suite in test["suite"]]
    return "long" if "long" in suites else "quick" if "quick" in suites else "all"


def results_of(build: pathlib.Path, extent: str) -> Iterator[Result]:
    tests = json.loads((build / "meson-info/intro-tests.json").read_text())
    left_out = [test for test in tests if EXTENTS.index(extent_of(test)) > EXTENTS.index(extent)]
    for test in left_out:
        yield Result("skipped", f"{build}: {test['name']}", reason_for(extent_of(test)))
    logs = sorted(build.glob("meson-logs/dev-*.json"))
    runs = [json.loads(line) for log in logs for line in log.read_text().splitlines()]
    for run in runs:
        for case in cases_of(run):
            yield case._replace(name=f"{build}: {run['name']}: {case.name}")
    if not runs or len(runs) != len(tests) - len(left_out):
        yield Result("failed", f"{build}: meson ran {len(runs)} tests of {len(tests) - len(left_out)}")


def reason_for(extent: str) -> str:
    return f"{extent}: ./dev test --{extent} runs it"


def main(extent: str, builds: list[pathlib.Path]) -> bool:
    made = builds[:1] if extent == "quick" else builds
    results = [result for build in made for result in results_of(build, extent)]
    results += [Result("skipped", str(build), reason_for("all")) for build in builds[len(made) :]]
    excuses = ["optional", *EXTENTS[EXTENTS.index(extent) + 1 :]]
    skips = [result for result in results if result.verdict == "skipped"]
    kinds = collections.Counter(skip.reason.partition(":")[0] for skip in skips)
    for kind in filter(kinds.get, excuses):
        print(f"{kinds[kind]} skipped as {reason_for(kind) if kind in EXTENTS else kind}")
    unexcused = [skip for skip in skips if skip.reason.partition(":")[0] not in excuses]
    for skip in unexcused:
        print(f"skipped {skip.name}: {skip.reason}")
    for result in results:
        if result.verdict == "failed":
            print(f"FAILED {result.name}")
    counts = collections.Counter(result.verdict for result in results)
    print(f"{counts['passed']} passed, {counts['failed']} failed, {counts['skipped']} skipped")
    return counts["failed"] > 0 or bool(os.environ.get("CI") and unexcused)


if __name__ == "__main__":
    sys.exit(main(sys.argv[1], [*map(pathlib.Path, sys.argv[2:])]))
