"""Brings the arrays of one piece of work within its device's reach."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import NamedTuple, cast

import numpy as np

from . import _core
from ._array import Array
from ._device import Queue
from ._exchange import shared_view
from ._layout import HostArray, address_of, is_contiguous, raw, span_of

ALIGNMENT = 256


class Use(NamedTuple):
    array: Array | HostArray
    is_written: bool
    is_foreign: bool
    """Its library knows nothing of kport's queues, so the work is done before the call returns."""
    what: str

    def require_contiguous(self) -> None:
        if not is_contiguous(self.array):
            is_in_columns = is_contiguous(self.array.T)
            advice = (
                f"it lies by columns, so pass its .T if the kernel expects that. Else {self.advice}"
                if is_in_columns
                else self.advice
            )
            raise ValueError(f"{self.what} is not contiguous in C's order; {advice}")

    def require_aligned(self, alignment: int) -> None:
        if self.array.size and address_of(self.array) % alignment:
            raise ValueError(
                f"{self.what} needs an array that is aligned to {alignment} bytes; {self.advice}"
            )

    @property
    def advice(self) -> str:
        if self.is_written:
            return "since it may be written, pass a contiguous copy, and afterwards assign that back: `array[...] = copy`"
        return "pass a contiguous copy"


def use_of(value: object, queue: Queue, is_written: bool, what: str) -> Use:
    try:
        array = shared_view(value, queue.device)
    except BufferError as error:
        raise ValueError(f"{what}: {error}") from None
    if array is None:
        raise TypeError(f"{what} takes an array, not {type(value).__name__}")
    if isinstance(array, Array) and array.device is not queue.device:
        raise ValueError(
            f"{what} is on {array.device}, and the work goes to {queue.device}; use that device's queue, or kport.asarray"
        )
    if is_written and (array._is_read_only if isinstance(array, Array) else not array.flags.writeable):
        raise ValueError(
            f"{what} is read-only, and may be written; pass a copy, or make its elements const in the kernel"
        )
    return Use(array, is_written, not isinstance(value, Array), what)


def overlapping(uses: Sequence[Use]) -> list[tuple[int, int]]:
    """The ranges of addresses that they cover. Arrays that share memory on the host do so on the device too."""
    ranges: list[tuple[int, int]] = []
    for start, end in sorted(span_of(use.array) for use in uses):
        if ranges and start <= ranges[-1][1]:
            ranges[-1] = ranges[-1][0], max(end, ranges[-1][1])
        else:
            ranges.append((start, end))
    return ranges


def copy_in(queue: Queue, copied: dict[int, Use], addresses: list[int]) -> list[object]:
    """Moves their addresses to the device, and gives the owners of the memory there."""
    owners: list[object] = []
    # The copies wait in the driver, where Ctrl-C does not reach, and might do so for this queue's work.
    _core.reach(queue)
    for start, end in overlapping(list(copied.values())):
        inside = [index for index, use in copied.items() if start <= address_of(use.array) <= end]
        # Several keep their alignments. A lone array fills its allocation, so checking sees an overrun.
        gap = start % ALIGNMENT if len(inside) > 1 else 0
        base, owner = _core.allocate(queue.device._handle, gap + end - start)
        owners.append(owner)
        _core.copy(queue.device._own_queue, base + gap, start, end - start)
        for index in inside:
            addresses[index] += base + gap - start
    return owners


def copy_back(queue: Queue, array: HostArray, address: int) -> None:
    """It leaves the gaps between the elements alone, which another thread may be writing."""
    if array.flags.c_contiguous:
        _core.copy(queue.device._own_queue, address_of(array), address, array.nbytes)
        return
    start, end = span_of(array)
    span, offset = np.empty(end - start, np.uint8), address_of(array) - start
    _core.copy(queue.device._own_queue, address_of(span), address - offset, end - start)
    raw(array)[...] = raw(np.ndarray(array.shape, array.dtype, span, offset, array.strides))


def run(
    queue: Queue, uses: Sequence[Use], enqueue: Callable[[Queue, list[int]], None], waits: bool = False
) -> None:
    """Calls `enqueue` with each array's address for the work. Afterwards it copies back, and waits, where that is needed."""
    addresses = [address_of(use.array) for use in uses]
    read = [use.array for use in uses if isinstance(use.array, Array)]
    written = [use.array for use in uses if isinstance(use.array, Array) and use.is_written]
    if not waits and not any(use.is_foreign for use in uses):
        with queue._using(read, written):
            queue._enqueue(enqueue, addresses)
        return
    queue._refuse_capture("work on another library's array")
    guard = _core.guard(uses)
    copied = {
        index: use
        for index, use in enumerate(uses)
        if not isinstance(use.array, Array) and not queue.device._uses_host_memory
    }
    owners = copy_in(queue, copied, addresses) if copied else None
    with queue._using(read, written):
        queue._enqueue(enqueue, addresses)
    if copied:
        # This comes before the error, since on a CPU the arrays have what a failed kernel wrote.
        _core.reach(queue)
        for index, use in copied.items():
            if use.is_written:
                copy_back(queue, cast(HostArray, use.array), addresses[index])
    queue._wait(*read)
    del guard, owners
