"""Adds up meson's test logs, case by case. In CI a skip is a failure, unless its reason calls it optional."""

import json
import os
import re
import sys


def count(paths: list[str]) -> tuple[int, int, list[str]]:
    passed = failed = 0
    skipped: list[str] = []
    for path in paths:
        with open(path, encoding="utf-8") as log:
            tests = [json.loads(line) for line in log]
        for test in tests:
            cases = re.findall(r"^(?:not )?ok \d+.*", test["stdout"], re.M)
            skips = [case for case in cases if "# SKIP" in case] or [test["name"]] * (
                test["result"] == "SKIP"
            )
            failures = [case for case in cases if case.startswith("not")] or [test["result"]] * (
                test["result"] not in ("OK", "SKIP")
            )
            for line in [skip for skip in skips if "SKIP optional" not in skip] + failures:
                print(f"{path}: {test['name']}: {line}")
            passed += (
                sum(case.startswith("ok") and "# SKIP" not in case for case in cases)
                or test["result"] == "OK"
            )
            failed += len(failures)
            skipped += skips
    return passed, failed, skipped


def main() -> bool:
    passed, failed, skipped = count(sys.argv[1:])
    print(f"{passed} passed, {failed} failed, {len(skipped)} skipped")
    return failed > 0 or (bool(os.environ.get("CI")) and any("SKIP optional" not in line for line in skipped))


if __name__ == "__main__":
    sys.exit(main())
