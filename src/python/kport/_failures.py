"""Errors that have left their queues, and wait for the threads whose work they come from."""

from __future__ import annotations

import copy
import threading
from collections.abc import Collection

from . import _core
from ._errors import Error

LEAST_SIFTED = 16


class Claim:
    """A thread's work in one queue. The outcome is its error, or an event that will have it.

    A queue numbers its claims from 0."""

    def __init__(
        self, user: int, thread: threading.Thread, queue: int, number: int, outcome: Error | _core.Handle
    ) -> None:
        self.user, self.thread, self.queue, self.number, self.outcome = user, thread, queue, number, outcome
        self.was_shown = False

    @property
    def is_done(self) -> bool:
        return isinstance(self.outcome, Error) or _core.is_done(self.outcome)


class Failures:
    """One device's. It takes no lock, since a finalizer may come in at any point: who removes a claim has it."""

    def __init__(self, device: _core.Handle) -> None:
        self._device = device
        self._claims: dict[Claim, bool] = {}
        self._sifts_at = LEAST_SIFTED

    def add(self, claim: Claim) -> None:
        self._claims[claim] = True
        if len(self._claims) >= self._sifts_at:
            self.failed()
            self._sifts_at = LEAST_SIFTED + 2 * len(self._claims)

    @property
    def are_done(self) -> bool:
        return all(claim.is_done for claim in list(self._claims))

    def has(self, queue: int) -> bool:
        return any(claim.queue == queue for claim in list(self._claims))

    def reach(self, queue: int | None = None) -> None:
        """Waits for this thread's claims on that queue, or else for every claim."""
        for claim in list(self._claims):
            if queue is None or (claim.queue, claim.user) == (queue, _core.thread_number()):
                self._error_of(claim)

    def failed(self) -> list[tuple[Claim, Error]]:
        """Each thread's first error in each queue. It forgets the other claims that are done."""
        first: dict[tuple[int, int], tuple[Claim, Error]] = {}
        for claim in list(self._claims):
            if not claim.is_done:
                continue
            error, key = self._error_of(claim), (claim.user, claim.queue)
            if error and key not in first and not (claim.was_shown and not claim.thread.is_alive()):
                first[key] = claim, error
            else:
                self._claims.pop(claim, None)
        return list(first.values())

    def take(self, queue: int | None, writers: Collection[int]) -> Error | None:
        """This thread's error, or else that of one that has ended. Whoever reads what a failed thread wrote gets a copy."""
        if not self._claims:
            return None
        me = _core.thread_number()
        for claim, error in sorted(self.failed(), key=lambda pair: pair[0].user != me):
            if queue is not None and claim.queue != queue:
                continue
            if claim.user == me or not claim.thread.is_alive():
                if self._claims.pop(claim, None):
                    return error
            elif claim.user in writers and not claim.was_shown:
                claim.was_shown = True
                return error
        return None

    def peek(self, queue: int, user: int, before: int) -> Error | None:
        """What an event that this user recorded would hold, had no other thread come between."""
        for claim, error in self.failed():
            if (
                claim.queue == queue
                and claim.number < before
                and (claim.user == user or not claim.thread.is_alive())
            ):
                return error
        return None

    def forget(self, queue: int, before: int) -> None:
        """An event has raised what these claims of this thread hold."""
        for claim in list(self._claims):
            if (claim.queue, claim.user) == (queue, _core.thread_number()) and claim.number < before:
                self._claims.pop(claim, None)

    def _error_of(self, claim: Claim) -> Error | None:
        if isinstance(claim.outcome, Error):
            return copy.copy(claim.outcome)
        return _core.wait_event(self._device, claim.outcome)
