"""The commands that pip installs."""

import os
import sys

from ._compiler import find_compiler
from ._errors import Error


def run_kport() -> None:
    program = os.path.join(os.path.dirname(__file__), "bin", "kport")
    os.execv(program, [program, *sys.argv[1:]])


def run_kportcc() -> None:
    try:
        program = find_compiler()
    except Error as error:
        sys.exit(f"kportcc: {error}")
    os.execv(program, [program, *sys.argv[1:]])
