"""How work gets into a queue that threads share, such that each gets the errors of its own."""

from __future__ import annotations

import contextlib
import threading
from collections.abc import Callable, Collection
from typing import TYPE_CHECKING, Any, cast

from . import _core, _streams
from ._errors import Error
from ._failures import Claim

if TYPE_CHECKING:
    from ._array import Array
    from ._device import Device, Graph

MOST_BYTES_AT_ONCE = 64 << 20


class SharedQueue(_core.Queue):
    """It works for one thread at a time, its user. When another comes, the error so far is set aside as a claim."""

    device: Device
    _number: int
    _lock: threading.RLock
    _thread: threading.Thread
    _graph: Graph | None = None
    _claims_made = 0

    def _enqueue(self, call: Callable[..., Any], *arguments: object) -> Any:
        """Calls `call(self, *arguments)`, as this thread's work."""
        _core.wait_for_backlog(self)
        with self._lock:
            self._take_turn()
            return call(self, *arguments)

    def _at_once(self, size: int, call: Callable[..., object], *arguments: object) -> bool:
        """On an idle CPU it makes the call, which spares the way to the queue's thread and back."""
        if not self.device._uses_host_memory or size > MOST_BYTES_AT_ONCE:
            return False
        with self._lock:
            self._take_turn()
            if self._graph or not _core.is_idle(self):
                return False
            call(*arguments)
            return True

    def _transfer(self, size: int, call: Callable[..., None], *arguments: object) -> None:
        """As `_enqueue`, for a copy or a fill of that size."""
        if not self._at_once(size, call, self.device._own_queue, *arguments):
            self._enqueue(call, *arguments)

    def _using(
        self, read: Collection[Array], written: Collection[Array]
    ) -> contextlib.AbstractContextManager[None]:
        """Stands around the calls that enqueue work on these arrays."""
        wholes = [array._whole for array in (*read, *written)]
        if self._graph:
            self._graph._read.update(wholes)
            self._graph._written.update(wholes[len(read) :])
            return contextlib.nullcontext()
        for whole in wholes[len(read) :]:
            whole._writer, whole._writing_queue = _core.thread_number(), id(self)
        shared = [whole for whole in wholes if whole._stream]
        return _streams.ordered(self, shared) if shared else contextlib.nullcontext()

    def _take_turn(self) -> None:
        """Under the lock."""
        me = _core.thread_number()
        if self._user == me:
            return
        if not self._graph:
            self._hand_over(me)
            self._thread = threading.current_thread()
        elif self is self.device.queue:
            raise Error("another thread is capturing the default queue; capture a kport.Queue() instead")

    def _hand_over(self, next_user: int = 0) -> None:
        """Under the lock. Sets the error of the work so far aside for its thread, which stays the user unless another is given."""
        # The extension's launches take no lock, and look only at the user.
        user, self._user = self._user, 0
        try:
            if user and not self._is_capturing:
                self._claim(user, _core.record_event(self, True))
            user = next_user or user
        finally:
            self._user = user

    def _claim(self, user: int, outcome: Error | _core.Handle) -> None:
        self._has_claims = True
        self.device._failures.add(Claim(user, self._thread, self._number, self._claims_made, outcome))
        self._claims_made += 1

    def _position_without_error(self) -> _core.Handle:
        with self._lock:
            self._hand_over()
            return _core.record_event(self)

    def _settle(self) -> None:
        """Waits for the work so far. Its errors go to the device's failures."""
        me = _core.thread_number()
        if self._user != me:
            with self._lock:
                if not self._graph:
                    self._take_turn()
        _core.reach(self)
        with self._lock:
            if self._user == me and not self._graph and (error := _core.settle(self)):
                self._claim(me, error)

    def _wait(self, *read: Array) -> None:
        if self._graph and (self is not self.device.queue or self._user == _core.thread_number()):
            # The library refuses this, and fails the capture.
            raise cast(Error, _core.settle(self))
        self._settle()
        if not self._has_claims:
            return
        failures = self.device._failures
        failures.reach(self._number)
        error = failures.take(self._number, [array._whole._writer for array in read])
        with self._lock:
            self._has_claims = failures.has(self._number)
        if error:
            raise error

    def _refuse_capture(self, what: str) -> None:
        if self._graph:
            raise Error(
                f"{what} has to wait for the device, which a capture cannot; use kport's arrays, or do it outside"
            )
