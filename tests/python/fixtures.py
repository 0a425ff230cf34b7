"""What the tests of the Python package share."""

import threading

import kport
import numpy as np
from support import SOURCE, Case

TARGETS = "x86-64,cuda,gfx1100,spirv"
one = kport.threads(1, 1)


def compiled(name):
    return kport.compile(SOURCE / "tests/python" / name, targets=TARGETS)


def floats(*values):
    return np.array(values, np.float32)


def in_threads(*functions):
    """What each gives, or raises."""
    results = [None] * len(functions)

    def call(index):
        try:
            results[index] = functions[index]()
        except Exception as error:
            results[index] = error

    threads = [threading.Thread(target=call, args=[index]) for index in range(len(functions))]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()
    return results


class ArrayCase(Case):
    def same(self, actual, expected):
        np.testing.assert_array_equal(np.asarray(actual), expected)

    def refused(self, kind, text, kernel, *arguments):
        with self.assertRaisesRegex(kind, text):
            kernel[one](*arguments)
