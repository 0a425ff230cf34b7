"""Reduce, scan, compaction and sort. Each takes its arrays as flat, and runs where kport's arrays among them are."""

from __future__ import annotations

from collections.abc import Collection
from typing import Any, Literal

import numpy as np

from . import _core
from ._array import Array, allocate
from ._core import at_once
from ._device import Queue, queue_for
from ._transfer import Use, run, use_of
from ._types import DType

TYPES = {np.dtype(name): number for number, name in enumerate(("i4", "u4", "i8", "u8", "f4", "f8"), 1)}
FLAG_TYPES = {np.dtype(name) for name in ("?", "u1", "i1")}
REDUCTIONS = {"sum": 1, "min": 2, "max": 3}
REDUCE, SCAN, COMPACT, SORT = range(4)

_core.describe_types(TYPES, FLAG_TYPES)


def queue_of(queue: Queue | None, *values: object) -> Queue:
    return queue_for(queue, next((value.device for value in values if isinstance(value, Array)), None))


def queue_for_result(queue: Queue | None, what: str, *values: object) -> Queue:
    """As `numpy()` does, it waits for what other queues write, unless it is told a queue."""
    chosen = queue_of(queue, *values)
    chosen._refuse_capture(what)
    for value in values if queue is None else ():
        if isinstance(value, Array) and value._whole._writing_queue not in (0, id(chosen)):
            value._whole._writing_queue = 0
            value._device._wait(value)
    return chosen


def flat_use(
    value: object, queue: Queue, is_written: bool, what: str, dtypes: Collection[DType] = TYPES
) -> Use:
    use = use_of(value, queue, is_written, what)
    if use.array.dtype not in dtypes:
        raise TypeError(
            f"{what} takes an array of {', '.join(sorted(map(str, dtypes)))}, not of {use.array.dtype}"
        )
    use.require_contiguous()
    use.require_aligned(use.array.dtype.itemsize)
    return use


def result_like(values: Any, is_flat: bool) -> Any:
    """For the arrays that the extension takes by itself, and else None."""
    if type(values) is np.ndarray:
        return np.empty(values.size if is_flat else values.shape, values.dtype)
    if type(values) is Array:
        return allocate(values._device, (values.size,) if is_flat else values._shape, values._dtype)
    return None


def enqueue(queue: Queue, algorithm: int, option: int, *uses: Use, result: Array | None = None) -> None:
    """With a `result`, it waits."""
    first = uses[0].array
    for use in uses[1:]:
        if use.array.size != first.size:
            raise ValueError(f"{use.what} has {use.array.size} elements, and needs {first.size}")
    second = uses[1].array.dtype if len(uses) > 1 else None

    def call(queue: Queue, addresses: list[int]) -> None:
        place = 0 if result is None else result._address
        _core.enqueue_algorithm(queue, algorithm, option, first.size, first.dtype, second, place, *addresses)

    run(queue, uses, call, waits=result is not None)


def reduce(
    values: object, operation: Literal["sum", "min", "max"] = "sum", *, queue: Queue | None = None
) -> Any:
    """Waits, and gives the sum, the least or the greatest, in the array's dtype. Integers wrap, and a NaN loses."""
    if operation not in REDUCTIONS:
        raise ValueError(f"the operation is {operation!r}; give sum, min or max")
    if (found := at_once(queue, REDUCE, REDUCTIONS[operation], values)) is not None:
        return found
    queue = queue_for_result(queue, "reduce", values)
    source = flat_use(values, queue, False, "reduce: values")
    result = allocate(queue.device, (), source.array.dtype)
    enqueue(queue, REDUCE, REDUCTIONS[operation], source, result=result)
    return result.numpy(queue)[()]


def scan(values: object, *, inclusive: bool = True, out: Any = None, queue: Queue | None = None) -> Any:
    """The prefix sums, in `out`, which may be `values`. Without it they are a new array: kport's for one of kport's, else NumPy's."""
    if out is None:
        out = result_like(values, False)
    if at_once(queue, SCAN, bool(inclusive), out, values) is not None:
        return out
    queue = queue_of(queue, values, out)
    source = flat_use(values, queue, False, "scan: values")
    if out is None:
        out = np.empty(source.array.shape, source.array.dtype)
    result = flat_use(out, queue, True, "scan: out", [source.array.dtype])
    if result.array.size != source.array.size:
        raise ValueError(f"scan: out has {result.array.size} elements, and needs {source.array.size}")
    enqueue(queue, SCAN, bool(inclusive), result, source)
    return out


def compact(values: object, keep: object, *, queue: Queue | None = None) -> Any:
    """Waits, and gives the elements whose bool or byte in `keep` is not 0, in order: as kport's array for one of kport's, else as NumPy's."""
    kept = result_like(values, True)
    count = at_once(queue, COMPACT, 0, kept, values, keep)
    if count is None:
        queue = queue_for_result(queue, "compact", values, keep)
        source = flat_use(values, queue, False, "compact: values")
        flags = flat_use(keep, queue, False, "compact: keep", FLAG_TYPES)
        if source.is_foreign:
            kept = allocate(queue.device, (source.array.size,), source.array.dtype)
        counted = allocate(queue.device, (), np.dtype(np.int64))
        enqueue(queue, COMPACT, 0, Use(kept, True, False, "its result"), source, flags, result=counted)
        count = int(counted.numpy(queue))
        if source.is_foreign:
            return kept[:count].numpy(queue)
    if type(kept) is Array:
        return Array(kept._device, kept._address, (count,), kept._dtype, kept)
    kept.resize(count, refcheck=False)
    return kept


def sort(keys: object, values: object = None, *, queue: Queue | None = None) -> None:
    """Sorts upwards, in place and stably, and moves each value with its key. NaNs come last."""
    arrays = (keys,) if values is None else (keys, values)
    if at_once(queue, SORT, 0, *arrays) is None:
        queue = queue_of(queue, *arrays)
        names = "sort: keys", "sort: values"
        enqueue(
            queue,
            SORT,
            0,
            *(flat_use(array, queue, True, name) for array, name in zip(arrays, names, strict=False)),
        )
