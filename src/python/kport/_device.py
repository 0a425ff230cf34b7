"""Devices, and what orders their work."""

from __future__ import annotations

import contextlib
import os
import threading
import weakref
from collections.abc import Iterator
from typing import Literal, Self, cast

from . import _core
from ._errors import Error

FEATURES = ("double", "atomic64", "warp", "managed", "cooperative")

_opened: dict[tuple[str, int], Device] = {}
_lock = threading.RLock()
_entered = threading.local()


def _renew_lock() -> None:
    global _lock
    _lock = threading.RLock()


os.register_at_fork(after_in_child=_renew_lock)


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
    """Its default queue. `with device.queue:` makes this the device that a thread uses."""
    _handle: _core.Handle
    _features: int
    _uses_host_memory: bool
    _queues: list[weakref.ref[Queue]]
    _own_queue: Queue
    _heir: Queue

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
                self._handle, self._queues = handle, []
                # Checking refuses host memory, as a GPU would.
                self._uses_host_memory = self.backend in ("pthreads", "omp") and not is_checking()
                self.queue = Queue(self)
                # New arrays get their values here, so they wait for no other work, and are ready for every queue.
                self._own_queue = Queue(self)
                self._heir = Queue(self)
                _opened[info[:2]] = self
            return _opened[info[:2]]

    def __repr__(self) -> str:
        return f'kport.Device("{self}")'

    def __str__(self) -> str:
        return f"{self.backend}:{self.index}"

    def __reduce__(self) -> tuple[type[Device], tuple[str]]:
        return Device, (str(self),)

    def supports(self, feature: Literal["double", "atomic64", "warp", "managed", "cooperative"]) -> bool:
        """Whether it has an optional feature."""
        if feature not in FEATURES:
            raise ValueError(f"{feature!r} is no feature; they are {', '.join(FEATURES)}")
        return bool(self._features >> FEATURES.index(feature) & 1)

    def wait(self) -> None:
        """Waits for each of its queues, and raises the first error."""
        with _lock:
            queues = [queue for known in self._queues if (queue := known())]
            self._queues = [weakref.ref(queue) for queue in queues]
        for queue in queues:
            if not queue._graph or queue is _core.current_queue():
                queue.wait()


class Queue(_core.Queue):
    """Runs work in order, on `device` or else on that of the current queue.

    Within `with queue:` it is this thread's current queue, which all work goes to unless it has `queue=`."""

    device: Device
    """Where its work runs."""

    def __init__(self, device: Device | None = None) -> None:
        self.device = device_for(device)
        super().__init__(self.device._handle, self.device._uses_host_memory)
        self._graph: Graph | None = None
        self._needs_heir = True
        with _lock:
            self.device._queues.append(weakref.ref(self))

    def __del__(self) -> None:
        # Whoever reads an array waits for the device's queues, so another takes this one's work over.
        if not getattr(self, "_needs_heir", False) or self._graph or _core.is_idle(self):
            return
        with contextlib.suppress(Error):
            _core.enqueue_wait(self.device._heir, _core.record_event(self))

    def __enter__(self) -> Self:
        vars(_entered).setdefault("outer", []).append(_core.choose_queue(self))
        return self

    def __exit__(self, *exception: object) -> None:
        _core.choose_queue(_entered.outer.pop())

    def __repr__(self) -> str:
        return f"<kport.Queue on {self.device}>"

    @property
    def is_idle(self) -> bool:
        """Whether all its work has finished."""
        return _core.is_idle(self)

    @property
    def native(self) -> int:
        """The address of its CUDA or HIP stream, or of its OpenCL queue."""
        return _core.native_stream(self)

    def wait(self) -> None:
        """Waits for its work, and raises the first error since the last wait. Ctrl-C ends the wait, but not the work."""
        _core.wait(self)

    def record(self) -> Event:
        """An event that is done when the work so far is."""
        return Event(self)

    def wait_for(self, event: Event) -> None:
        """Has its later work wait for an event of any device. With an event of a capture, it joins that."""
        _core.enqueue_wait(self, event._handle)
        if event._graph and not self._graph:
            event._graph._join(self)

    @contextlib.contextmanager
    def capture(self) -> Iterator[Graph]:
        """Within `with queue.capture() as graph:` the queue is the current one, and records its work in `graph`."""
        _core.begin_capture(self)
        graph = Graph(self)
        try:
            with self:
                yield graph
        except BaseException:
            with contextlib.suppress(Error):
                graph._end()
            graph._handle = None
            raise
        graph._end()

    def _keep(self, *needed: object) -> None:
        if self._graph:
            self._graph._kept += needed

    def _refuse_capture(self, what: str) -> None:
        if self._graph:
            raise Error(
                f"{what} has to wait for the device, which a capture cannot; use kport's arrays, or do it outside"
            )


class Event:
    """The present position of `queue`, or of the current one."""

    def __init__(self, queue: Queue | None = None) -> None:
        queue = queue_for(queue)
        self._device, self._graph = queue.device, queue._graph
        self._handle = _core.record_event(queue)

    @property
    def is_done(self) -> bool:
        """Whether the work before it has finished."""
        return _core.is_done(self._handle)

    def wait(self) -> None:
        """Waits for the work before it, and raises that work's error."""
        if self._graph:
            raise Error("the event belongs to a capture, so only a queue can wait for it, and only there")
        waiter = Queue(self._device)
        waiter._needs_heir = False
        waiter.wait_for(self)
        waiter.wait()

    def seconds_since(self, start: Event) -> float:
        """Waits for both events, and gives the time between them on their device."""
        start.wait()
        self.wait()
        return _core.elapsed(start._handle, self._handle)


class Graph:
    """Work that `Queue.capture` recorded. It keeps the arrays that the work uses."""

    def __init__(self, queue: Queue) -> None:
        self._device = queue.device
        self._handle: _core.Handle | None = None
        self._kept: list[object] = []
        self._queues: list[Queue] = []
        self._join(queue)

    def launch(self, queue: Queue | None = None) -> None:
        """Enqueues a replay."""
        if self._handle is None:
            raise Error("the graph's capture has failed, or has not ended")
        queue = queue_for(queue, self._device)
        queue._keep(self)
        _core.enqueue_graph(queue, self._handle)

    def _join(self, queue: Queue) -> None:
        self._queues.append(queue)
        queue._graph = self
        _core.set_capturing(queue, True)

    def _end(self) -> None:
        try:
            self._handle = _core.end_capture(self._queues[0])
        finally:
            for queue in self._queues:
                queue._graph = None
                _core.set_capturing(queue, False)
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
    current = cast(Queue | None, _core.current_queue())
    if queue or not device:
        return queue or current_queue()
    return current if current and current.device is device else device.queue
