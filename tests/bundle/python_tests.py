"""Usage: python_tests.py MODULE TEST... Has pytest run tests of tests/python where there is no compiler.

With `--record TARGETS MODULE` it runs them all, keeps what they compile for that, and prints their names."""

import contextlib
import hashlib
import os
import pathlib
import sys

import kport
import pytest
import support

BLOBS = support.SOURCE / "blobs"
HERE = pathlib.Path(__file__).resolve().parent


def blob_of(sources, language=None, *, flags=(), instantiate=None, targets=None, cache=True):
    listed = [sources] if isinstance(sources, str | os.PathLike) else sources
    request = repr([[*map(os.fspath, listed)], language, [*map(os.fspath, flags)], instantiate])
    digest = hashlib.sha256(request.replace(str(support.SOURCE), "").encode()).hexdigest()
    return BLOBS / f"python-{digest[:16]}.kpb"


def load(*arguments, **options):
    blob = blob_of(*arguments, **options)
    if not blob.exists():
        pytest.skip("it needs a compiler")
    return kport.load(blob)


class Verdicts:
    """A plugin for pytest that gives each test's result as it ends, in TAP, as every step of the bundle does."""

    def __init__(self):
        self.names, self.reports = [], []

    def pytest_collectreport(self, report):
        if report.failed:
            print(report.longreprtext)

    def pytest_runtest_logreport(self, report):
        self.reports.append(report)

    def pytest_runtest_logfinish(self, nodeid):
        self.names.append(nodeid.partition("::")[2])
        failures = [report.longreprtext for report in self.reports if report.failed]
        skips = [report.longrepr[2].removeprefix("Skipped: ") for report in self.reports if report.skipped]
        line = f"ok {len(self.names)} - {self.names[-1]}"
        print("\n".join(["not " + line, *failures]) if failures else " # SKIP ".join([line, *skips[:1]]))
        sys.stdout.flush()
        self.reports = []


def run_pytest(module, tests):
    verdicts, file = Verdicts(), HERE / f"{module}.py"
    os.environ["PYTEST_DISABLE_PLUGIN_AUTOLOAD"] = "1"
    options = [
        "-c",
        os.devnull,
        f"--confcutdir={HERE}",
        "-pno:cacheprovider",
        "-pno:terminal",
        "--capture=no",
    ]
    status = pytest.main([*options, *([f"{file}::{test}" for test in tests] or [str(file)])], [verdicts])
    if status not in (pytest.ExitCode.OK, pytest.ExitCode.TESTS_FAILED):
        sys.exit(f"pytest ended with status {status}")
    return verdicts.names


def record(targets, module):
    compile = kport.compile

    def keep(*arguments, **options):
        blob = blob_of(*arguments, **options)
        if not blob.exists():
            compile(*arguments, **options | {"targets": targets, "cache": False}).save(blob)
        return kport.load(blob)

    kport.compile = keep
    with contextlib.redirect_stdout(sys.stderr):
        names = run_pytest(module, [])
    print(*names)


if __name__ == "__main__":
    if sys.argv[1] == "--record":
        record(*sys.argv[2:])
    else:
        kport.compile = load
        run_pytest(sys.argv[1], sys.argv[2:])
