"""Orders work on an array with the streams in which other libraries use it."""

from __future__ import annotations

import contextlib
from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING, Any

from . import _core

if TYPE_CHECKING:
    from ._array import Array
    from ._turns import SharedQueue

DEFAULT_STREAM = 1
SEVERAL_STREAMS = -1
# DLPack's "no order", NULL, and a thread's own default stream, which the legacy one is ordered with.
LIKE_THE_DEFAULT = (None, -1, 0, 2)


def handle_of(stream: Any) -> int:
    """Of a number, a `ctypes` pointer, or a stream of PyTorch, CuPy, Numba or PyCUDA."""
    if hasattr(stream, "__cuda_stream__"):
        stream = stream.__cuda_stream__()[1]
    for name in ("cuda_stream", "ptr", "handle", "value"):
        stream = getattr(stream, name, stream)
    if stream is not None and (not hasattr(stream, "__index__") or int(stream) < -1):
        raise TypeError(f"expected a stream or its handle, not {stream!r}")
    return DEFAULT_STREAM if stream in LIKE_THE_DEFAULT else int(stream)


def share(array: Array, stream: int) -> None:
    """From now on, another library may use the array's memory in that stream."""
    whole = array._whole
    whole._streams |= {stream}
    whole._stream = stream if len(whole._streams) == 1 else SEVERAL_STREAMS


def follow(queue: SharedQueue, leader: SharedQueue) -> None:
    queue._enqueue(_core.enqueue_wait, leader._position_without_error())


@contextlib.contextmanager
def ordered(queue: SharedQueue, arrays: Iterable[Array]) -> Iterator[None]:
    """The queue's work within comes after what those streams have now, and before what they get later."""
    streams = {stream for array in arrays for stream in array._streams} - {queue._stream}
    others = [
        other for stream in streams if (other := queue.device._on_stream.get(stream)) and not other._graph
    ]
    if len(others) < len(streams):
        # Nothing says that such a stream still exists, so no call may name it.
        _core.wait_native(queue.device._handle)
        yield
        _core.reach(queue)
        return
    for other in others:
        follow(queue, other)
    yield
    for other in others:
        follow(other, queue)
    for each in (queue, *others):
        _core.wait_for_backlog(each, 0)
