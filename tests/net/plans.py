"""What compare.c needs to know of a kernel, as plan.h has it."""

import enum
import pathlib
from dataclasses import dataclass

from .scalars import Scalar

PRELUDE = pathlib.Path(__file__).with_name("prelude.h").read_text()
NUMBERS = "i64 n, i64 width, unsigned any"
MOST_ELEMENTS, MOST_WIDTH = 256, 72


class Division(enum.Enum):
    """The launches that a kernel is right for."""

    THREAD_EACH = enum.auto()
    ANY_THREADS = enum.auto()
    ANY_ELEMENTS = enum.auto()
    ONE_THREAD = enum.auto()
    ONE_THREAD_OF_ELEMENTS = enum.auto()
    # The rest are for grids.py.
    COVERED_BOX = enum.auto()
    WRITTEN_BLOCKS = enum.auto()
    COVERED_LINE = enum.auto()
    STRIDING = enum.auto()
    BLOCK_A_ROW = enum.auto()
    OVER_LINE = enum.auto()
    OVER_BOX = enum.auto()


@dataclass
class Array:
    """It has `each` entries for each element, and `more`. A record's type is its name."""

    name: str
    type: Scalar | str
    each: int = 1
    more: int = 0
    overlaps: "Array | None" = None
    content: str = ""  # ZEROS or INEXACT, where the type does not tell
    is_shared: bool = False  # threads hand values over in it, so it is never `restrict`

    def __str__(self) -> str:
        return self.name


def plan(kernel: str, division: Division, arrays: list[Array], has_acc: bool = True) -> str:
    def describe(array: Array) -> str:
        content = (
            "RECORDS" if isinstance(array.type, str) else "FLOATS" if array.type.kind == "f" else "INTEGERS"
        )
        content = array.content or content
        overlaps = arrays.index(array.overlaps) if array.overlaps else "APART"
        return f'{{"{array}", {content}, sizeof({array.type}), {array.each}, {array.more}, {overlaps}}}'

    pointers = "".join(f", ({array.type} *)arrays[{at}]" for at, array in enumerate(arrays))
    return f"""#ifndef __KPORTCC__
static void call_{kernel}(int64_t n, int64_t width, unsigned any, void **arrays) {{
    {kernel}({"&here, " * has_acc}n, width, any{pointers});
}}
plan plan_of_{kernel} = {{call_{kernel}, {division.name}, {len(arrays)}, {{{", ".join(map(describe, arrays))}}}}};
#endif
"""
