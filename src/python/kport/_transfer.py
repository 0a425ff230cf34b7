"""Brings the arrays of one piece of work within its device's reach."""

from __future__ import annotations

import contextlib
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from . import _core
from ._array import Array, HostArray, address_of
from ._device import Queue
from ._exchange import shared_view

ALIGNMENT = 256


class Use(NamedTuple):
    array: Array | HostArray
    is_written: bool
    is_foreign: bool
    """Its library knows nothing of kport's queues, so the work is done before the call returns."""

    @property
    def address(self) -> int:
        return self.array.address if isinstance(self.array, Array) else address_of(self.array)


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
    if not isinstance(array, Array) and not array.flags.c_contiguous:
        raise ValueError(f"{what} is not contiguous in C's order; pass numpy.ascontiguousarray of it")
    if is_written and (array._is_read_only if isinstance(array, Array) else not array.flags.writeable):
        raise ValueError(f"{what} is read-only, and may be written; pass a copy, or make the pointer const")
    return Use(array, is_written, not isinstance(value, Array))


def overlapping(uses: Sequence[Use]) -> list[tuple[int, int]]:
    """The ranges of addresses that they cover. Arrays that share memory on the host do so on the device too."""
    ranges: list[tuple[int, int]] = []
    for start, end in sorted((use.address, use.address + use.array.nbytes) for use in uses):
        if ranges and start <= ranges[-1][1]:
            ranges[-1] = ranges[-1][0], max(end, ranges[-1][1])
        else:
            ranges.append((start, end))
    return ranges


@contextlib.contextmanager
def within_reach(queue: Queue, uses: Sequence[Use]) -> Iterator[list[int]]:
    """Gives each array's address for the work. Afterwards it copies back, and waits, where that is needed."""
    if not any(use.is_foreign for use in uses):
        queue._keep(*uses)
        yield [use.address for use in uses]
        return
    queue._refuse_capture("work on another library's array")
    guard = _core.guard(uses)
    copied = {
        index: use
        for index, use in enumerate(uses)
        if not isinstance(use.array, Array) and not queue.device._uses_host_memory
    }
    addresses, memory = [use.address for use in uses], []
    if copied:
        # A copy from pageable memory would wait in the driver, where Ctrl-C does not reach.
        queue.wait()
    for start, end in overlapping(list(copied.values())):
        inside = [index for index, use in copied.items() if start <= use.address <= end]
        # Several keep their alignments. A lone array fills its allocation, so checking sees an overrun.
        gap = start % ALIGNMENT if len(inside) > 1 else 0
        base, owner = _core.allocate(queue.device._handle, gap + end - start)
        base += gap
        memory.append(owner)
        _core.copy(queue, base, start, end - start)
        for index in inside:
            addresses[index] += base - start
    yield addresses
    queue.wait()
    for index, use in copied.items():
        if use.is_written:
            _core.copy(queue, use.address, addresses[index], use.array.nbytes)
    queue.wait()
    del guard
