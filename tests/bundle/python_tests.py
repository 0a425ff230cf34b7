"""Usage: python_tests.py MODULE TEST... Runs tests of tests/python where there is no compiler.

With `--record TARGETS MODULE` it runs them all, keeps what they compile for that, and prints their names."""

import contextlib
import hashlib
import os
import sys
import unittest

import kport
import support

BLOBS = support.SOURCE / "blobs"


def blob_of(sources, language=None, *, flags=(), instantiate=None, targets=None, cache=True):
    listed = [sources] if isinstance(sources, str | os.PathLike) else sources
    request = repr([[*map(os.fspath, listed)], language, [*map(os.fspath, flags)], instantiate])
    digest = hashlib.sha256(request.replace(str(support.SOURCE), "").encode()).hexdigest()
    return BLOBS / f"python-{digest[:16]}.kpb"


def load(*arguments, **options):
    blob = blob_of(*arguments, **options)
    if not blob.exists():
        raise unittest.SkipTest("it needs a compiler")
    return kport.load(blob)


def record(targets, name):
    compile = kport.compile

    def keep(*arguments, **options):
        blob = blob_of(*arguments, **options)
        if not blob.exists():
            compile(*arguments, **options | {"targets": targets, "cache": False}).save(blob)
        return kport.load(blob)

    kport.compile = keep
    with contextlib.redirect_stdout(sys.stderr):
        tests = support.tests_of(name)
        support.report(tests)
    print(*tests)


def run(name, chosen):
    kport.compile = load
    tests = support.tests_of(name)
    support.report({each: tests[each] for each in chosen})


if __name__ == "__main__":
    if sys.argv[1] == "--record":
        record(*sys.argv[2:])
    else:
        run(sys.argv[1], sys.argv[2:])
