"""Reduce, scan, compaction and sort. Each takes its arrays as flat, and runs where kport's arrays among them are."""

from __future__ import annotations

from typing import Any, Literal

import numpy as np

from . import _core
from ._array import Array, empty
from ._device import Queue, queue_for
from ._transfer import Use, use_of, within_reach

TYPES = {np.dtype(name): number for number, name in enumerate(("i4", "u4", "i8", "u8", "f4", "f8"), 1)}
REDUCTIONS = {"sum": 1, "min": 2, "max": 3}


def queue_of(queue: Queue | None, *values: object) -> Queue:
    return queue_for(queue, next((value.device for value in values if isinstance(value, Array)), None))


def numbers_in(value: object, queue: Queue, is_written: bool, what: str) -> tuple[Use, int]:
    use = use_of(value, queue, is_written, what)
    if use.array.dtype not in TYPES:
        raise TypeError(f"{what} takes an array of {', '.join(map(str, TYPES))}, not of {use.array.dtype}")
    return use, TYPES[use.array.dtype]


def require_same_size(first: Use, second: Use, what: str) -> None:
    if first.array.size != second.array.size:
        raise ValueError(f"{what} has {second.array.size} elements, and needs {first.array.size}")


def reduce(
    values: object, operation: Literal["sum", "min", "max"] = "sum", *, queue: Queue | None = None
) -> Any:
    """Waits, and gives the sum, the least or the greatest, in the array's dtype. Integers wrap, and a NaN loses."""
    if operation not in REDUCTIONS:
        raise ValueError(f"the operation is {operation!r}; give sum, min or max")
    queue = queue_of(queue, values)
    queue._refuse_capture("reduce")
    source, kind = numbers_in(values, queue, False, "reduce: values")
    result = empty((), source.array.dtype, device=queue.device)
    with within_reach(queue, [source]) as (address,):
        _core.reduce(queue, REDUCTIONS[operation], kind, result.address, address, source.array.size)
    return result.numpy(queue)[()]


def scan(values: object, *, inclusive: bool = True, out: Any = None, queue: Queue | None = None) -> Any:
    """The prefix sums, in `out`, which may be `values`. Without it they are a new array: kport's for one of kport's, else NumPy's."""
    queue = queue_of(queue, values, out)
    source, kind = numbers_in(values, queue, False, "scan: values")
    shape, dtype = source.array.shape, source.array.dtype
    if out is None:
        out = np.empty(shape, dtype) if source.is_foreign else empty(shape, dtype, device=queue.device)
    result, result_kind = numbers_in(out, queue, True, "scan: out")
    require_same_size(source, result, "scan: out")
    if result_kind != kind:
        raise TypeError(f"scan: out takes an array of {dtype}, not of {result.array.dtype}")
    with within_reach(queue, [result, source]) as (to, address):
        _core.scan(queue, inclusive, kind, to, address, source.array.size)
    return out


def compact(values: object, keep: object, *, queue: Queue | None = None) -> Any:
    """Waits, and gives the elements whose bool or byte in `keep` is not 0, in order: as kport's array for one of kport's, else as NumPy's."""
    queue = queue_of(queue, values, keep)
    queue._refuse_capture("compact")
    source, kind = numbers_in(values, queue, False, "compact: values")
    flags = use_of(keep, queue, False, "compact: keep")
    if flags.array.dtype not in (np.bool_, np.uint8, np.int8):
        raise TypeError(f"compact: keep takes an array of bool or uint8, not of {flags.array.dtype}")
    require_same_size(source, flags, "compact: keep")
    result, count = (
        empty(source.array.size, source.array.dtype, device=queue.device),
        empty((), np.int64, device=queue.device),
    )
    with within_reach(queue, [source, flags]) as (address, flags_address):
        _core.compact(queue, kind, result.address, count.address, address, flags_address, result.size)
    kept = result[: int(count.numpy(queue))]
    return kept.numpy(queue) if source.is_foreign else kept


def sort(keys: object, values: object = None, *, queue: Queue | None = None) -> None:
    """Sorts upwards, in place and stably, and moves each value with its key. NaNs come last."""
    queue = queue_of(queue, keys, values)
    key_use, key_kind = numbers_in(keys, queue, True, "sort: keys")
    if values is None:
        with within_reach(queue, [key_use]) as (address,):
            _core.sort(queue, key_use.array.size, key_kind, address)
        return
    value_use, value_kind = numbers_in(values, queue, True, "sort: values")
    require_same_size(key_use, value_use, "sort: values")
    with within_reach(queue, [key_use, value_use]) as (address, values_address):
        _core.sort(queue, key_use.array.size, key_kind, address, value_kind, values_address)
