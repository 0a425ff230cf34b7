"""Devices, and what orders their work."""

from __future__ import annotations

import atexit
import contextlib
import itertools
import os
import sys
import threading
import time
import weakref
from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING, Any, Literal, Self, cast

from . import _core, _streams
from ._errors import Error, unpickled
from ._failures import Failures
from ._turns import SharedQueue

if TYPE_CHECKING:
    from ._array import Array

FEATURES = ("double", "atomic64", "warp", "managed", "cooperative")
SECONDS_OF_GRACE = 0.2

_opened: dict[tuple[str, int], Device] = {}
_lock = threading.RLock()
_queue_numbers = itertools.count()


def _renew_in_child() -> None:
    """The locks may be held by threads that the child lacks, and the errors are the parent's."""
    global _lock
    _lock = threading.RLock()
    atexit.unregister(_print_unraised_errors)
    for device in _opened.values():
        for queue in device._live_queues():
            queue._lock = threading.RLock()


@atexit.register
def _print_unraised_errors() -> None:
    """Work that is about to end gets a moment for it. The rest is abandoned."""
    end = time.monotonic() + SECONDS_OF_GRACE
    for device in list(_opened.values()):
        # Another library's stream may be gone by now.
        queues = [queue for queue in device._live_queues() if not queue._is_wrapped]
        while not (device._failures.are_done and all(map(_core.is_idle, queues))) and time.monotonic() < end:
            time.sleep(0.0002)
        for queue in filter(_core.is_idle, queues):
            queue._settle()
        for claim, error in device._failures.failed():
            if not claim.was_shown and error.status != "KP_ERR_DEVICE_LOST":
                print(f"kport: no wait raised this error on {device}: {error}", file=sys.stderr)


os.register_at_fork(after_in_child=_renew_in_child)


def is_checking() -> bool:
    return os.environ.get("KPORT_CHECK", "").strip() not in ("", "0")


class Device:
    """The first device that the selector can have, such as "cuda:1,pthreads". None stands for `KPORT_BACKEND`.

    A device stays open, and opening it again gives the same object."""

    backend: str
    """cuda, hip, opencl, omp, pthreads or a plugin's name."""
    index: int
    """Its number within the backend."""
    name: str
    """The maker's name for it."""
    target: str
    """The target of `compile` that suits it best."""
    is_gpu: bool
    """Whether it is a GPU."""
    memory_bytes: int
    """All its memory."""
    queue: Queue
    """Its default queue, which on cuda and hip is the default stream. `with device.queue:` makes this the device
    that a thread uses."""
    _handle: _core.Handle
    _features: int
    _uses_host_memory: bool
    _shares_streams: bool
    _queues: dict[int, weakref.ref[Queue]]
    _on_stream: weakref.WeakValueDictionary[int, Queue]
    _failures: Failures
    _own_queue: _core.Queue

    def __new__(cls, selector: str | None = None) -> Device:
        handle, info = _core.open_device(selector)
        with _lock:
            if info[:2] not in _opened:
                self = super().__new__(cls)
                (
                    self.backend,
                    self.index,
                    self.name,
                    self.target,
                    self.is_gpu,
                    self._features,
                    self.memory_bytes,
                ) = info
                self._handle, self._failures = handle, Failures(handle)
                self._queues, self._on_stream = {}, weakref.WeakValueDictionary()
                # Checking refuses host memory, as a GPU would.
                self._uses_host_memory = self.backend in ("pthreads", "omp") and not is_checking()
                self._shares_streams = self.backend in ("cuda", "hip")
                self.queue = Queue._on(self, _streams.DEFAULT_STREAM if self._shares_streams else 0)
                # It blocks. New arrays get their values here, so they wait for no other work, and are ready for every queue.
                self._own_queue = _core.Queue(handle, self._uses_host_memory, True)
                _opened[info[:2]] = self
            return _opened[info[:2]]

    def __repr__(self) -> str:
        return f'kport.Device("{self}")'

    def __str__(self) -> str:
        return f"{self.backend}:{self.index}"

    def __reduce__(self) -> tuple[Any, ...]:
        return unpickled, (Device, str(self))

    def supports(self, feature: Literal["double", "atomic64", "warp", "managed", "cooperative"]) -> bool:
        """Whether it has an optional feature."""
        if feature not in FEATURES:
            raise ValueError(f"{feature!r} is no feature; they are {', '.join(FEATURES)}")
        return bool(self._features >> FEATURES.index(feature) & 1)

    def wait(self) -> None:
        """Waits for each of its queues, and raises the first error of this thread's work."""
        self._wait()

    def _wait(self, *read: Array) -> None:
        current = _core.current_queue()
        if isinstance(current, Queue) and current.device is self and current._graph:
            current.wait()
        for queue in self._live_queues():
            queue._settle()
        self._failures.reach()
        if error := self._failures.take(None, [array._whole._writer for array in read]):
            raise error

    def _live_queues(self) -> list[Queue]:
        return [queue for known in list(self._queues.values()) if (queue := known())]


class Queue(SharedQueue):
    """Runs work in order, on `device` or else on that of the current queue.

    Within `with queue:` it is this thread's current queue, which all work goes to unless it has `queue=`."""

    device: Device
    """Where its work runs."""

    def __init__(self, device: Device | None = None) -> None:
        self._start(device_for(device))

    @classmethod
    def wrap(cls, device: Device, stream: Any) -> Self:
        """A queue on another library's CUDA or HIP stream, or OpenCL queue. 0 is the default stream.

        A stream of PyTorch, CuPy, Numba or PyCUDA is kept alive. If you give a handle, the stream must outlive the queue."""
        device, handle = device_for(device), _streams.handle_of(stream)
        if handle == _streams.DEFAULT_STREAM and device.backend == "opencl":
            raise ValueError("opencl has no default stream; give the handle of a command queue")
        return cls._on(device, handle, stream)

    @classmethod
    def _on(cls, device: Device, stream: int, owner: object = None) -> Self:
        self = cls.__new__(cls)
        self._start(device, stream, owner)
        return self

    def _start(self, device: Device, stream: int = 0, owner: object = None) -> None:
        super().__init__(device._handle, device._uses_host_memory, False, stream, owner)
        self.device, self._number, self._lock = device, next(_queue_numbers), threading.RLock()
        self._is_wrapped = stream not in (0, _streams.DEFAULT_STREAM)
        device._queues[self._number] = weakref.ref(self)
        if stream:
            device._on_stream.setdefault(stream, self)

    def __del__(self, is_finalizing: Callable[[], bool] = sys.is_finalizing) -> None:
        if "device" in vars(self) and not is_finalizing():
            # Whoever waits for the device then waits for this work too, and gets its error.
            with contextlib.suppress(Error):
                self._hand_over()
            self.device._queues.pop(self._number, None)

    def __repr__(self) -> str:
        return f"<kport.Queue on {self.device}>"

    @property
    def is_idle(self) -> bool:
        """Whether all its work has finished."""
        return _core.is_idle(self)

    @property
    def native(self) -> int:
        """The address of its CUDA or HIP stream, or of its OpenCL queue."""
        _core.wait_for_backlog(self, 0)
        stream = _core.native_stream(self)
        if not self._stream:
            self._stream = stream
            self.device._on_stream.setdefault(stream, self)
        return stream

    def wait(self) -> None:
        """Waits for its work, and raises the first error of this thread's since the last wait.

        Ctrl-C ends the wait, but not the work."""
        self._wait()

    def record(self) -> Event:
        """An event that is done when the work so far is."""
        return Event(self)

    def wait_for(self, event: Event) -> None:
        """Has its later work wait for an event of any device. With an event of a capture, it joins that."""
        if event._graph and not self._graph:
            event._graph._join(self, _core.enqueue_wait, event._handle)
        else:
            self._enqueue(_core.enqueue_wait, event._handle)

    @contextlib.contextmanager
    def capture(self) -> Iterator[Graph]:
        """Within `with queue.capture() as graph:` the queue is the current one, and records its work in `graph`."""
        graph = Graph(self.device)
        try:
            graph._join(self, _core.begin_capture)
            with self:
                yield graph
            graph._end()
        except BaseException:
            with contextlib.suppress(Error):
                graph._end()
            graph._handle = None
            raise


class Event:
    """The present position of `queue`, or of the current one."""

    def __init__(self, queue: Queue | None = None) -> None:
        queue = queue_for(queue)
        self._device, self._graph = queue.device, queue._graph
        self._queue, self._queue_number, self._user = weakref.ref(queue), queue._number, _core.thread_number()
        self._handle, self._claims_before = queue._enqueue(
            lambda queue: (_core.record_event(queue), queue._claims_made)
        )

    @property
    def is_done(self) -> bool:
        """Whether the work before it has finished."""
        return _core.is_done(self._handle)

    def wait(self) -> None:
        """Waits for the work before it, and raises that work's error, which no later wait of this thread repeats."""
        if self._graph:
            raise Error("the event belongs to a capture, so only a queue can wait for it, and only there")
        own, failures = _core.wait_event(self._device._handle, self._handle), self._device._failures
        error = failures.peek(self._queue_number, self._user, self._claims_before) or own
        if not error:
            return
        if own and (queue := self._queue()):
            # Unless the next claim has taken it, the queue still holds that error.
            with queue._lock:
                if queue._claims_made == self._claims_before:
                    queue._hand_over()
        failures.forget(self._queue_number, self._claims_before + bool(own))
        raise error

    def seconds_since(self, start: Event) -> float:
        """Waits for both events, and gives the time between them on their device."""
        start.wait()
        self.wait()
        return _core.elapsed(start._handle, self._handle)


class Graph:
    """Work that `Queue.capture` recorded. It keeps the arrays that the work uses."""

    def __init__(self, device: Device) -> None:
        self._device = device
        self._handle: _core.Handle | None = None
        self._read: set[Array] = set()
        self._written: set[Array] = set()
        self._kept: set[object] = set()
        self._queues: list[Queue] = []

    def launch(self, queue: Queue | None = None) -> None:
        """Enqueues a replay."""
        if self._handle is None:
            raise Error("the graph's capture has failed, or has not ended")
        queue = queue_for(queue, self._device)
        if queue._graph:
            queue._graph._kept.add(self)
        with queue._using(self._read, self._written):
            queue._enqueue(_core.enqueue_graph, self._handle)

    def _join(self, queue: Queue, start: Callable[..., None], *arguments: object) -> None:
        with queue._lock:
            if queue._graph:
                raise Error("the queue is capturing already")
            # Meanwhile the queue cannot be waited for, but a claim on its earlier work can.
            queue._take_turn()
            queue._hand_over()
            self._queues.append(queue)
            queue._graph, queue._is_capturing = self, True
            try:
                start(queue, *arguments)
            except Error:
                queue._graph, queue._is_capturing = None, False
                self._queues.pop()
                raise

    def _end(self) -> None:
        """After Ctrl-C at any point, a second call does what is left."""
        try:
            if self._queues:
                self._handle = _core.end_capture(self._queues[0])
        finally:
            for queue in self._queues:
                queue._graph, queue._is_capturing = None, False
            self._queues.clear()


def current_queue() -> Queue:
    """The queue of the innermost `with` on this thread, or else the default queue of the device that `KPORT_BACKEND` picks."""
    if not _core.current_queue():
        _core.set_default_queue(Device().queue)
    return cast(Queue, _core.current_queue())


def device_for(device: Device | None) -> Device:
    if device is not None and not isinstance(device, Device):
        raise TypeError(f"expected a kport.Device, not {device!r}")
    return device or current_queue().device


def queue_for(queue: Queue | None, device: Device | None = None) -> Queue:
    """Work on another device's array goes to that device's default queue."""
    if queue is not None and not isinstance(queue, Queue):
        raise TypeError(f"expected a kport.Queue, not {queue!r}")
    if queue or not device:
        return queue or current_queue()
    current = cast(Queue | None, _core.current_queue())
    if current and current.device is device:
        return current
    refuse_other_capture(device)
    return device.queue


def refuse_other_capture(device: Device) -> None:
    current = cast(Queue | None, _core.current_queue())
    if current and current._graph and current.device is not device:
        raise Error(f"a capture on {current.device} cannot replay work on {device}; do it outside")
