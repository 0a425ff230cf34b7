import sys
from collections.abc import Callable
from typing import Any, NoReturn


class Error(RuntimeError):
    """A failure of kport, of a driver, or of a kernel while it ran."""

    __module__ = "kport"
    status: str = ""
    """The C library's name for it, such as `KP_ERR_LIMIT`, or "" if it did not come from there."""


class CompileError(Error):
    """kportcc refused the sources. The message has its diagnostics."""

    __module__ = "kport"


class CompileWarning(UserWarning):
    """What kportcc said of sources that it did compile."""

    __module__ = "kport"


class OutOfMemoryError(Error, MemoryError):
    pass


def error_for(status: str, message: str) -> Error:
    if status == "KP_ERR_FORKED":
        message += '. In Python, use multiprocessing.get_context("spawn"), or start the processes first'
    error = (OutOfMemoryError if status == "KP_ERR_NOMEM" else Error)(message)
    error.status = status
    return error


class Unusable:
    """Stands for what could not be unpickled, and raises that error when it is used."""

    def __init__(self, error: Error) -> None:
        self._error = error

    def _raise(self, *arguments: object) -> NoReturn:
        raise self._error

    __getattr__ = __getitem__ = __setitem__ = __len__ = __iter__ = __bool__ = _raise


def unpickled(make: Callable[..., Any], *arguments: object) -> Any:
    """An error while a pool's worker reads its task would end the worker, and the pool would wait for ever."""
    try:
        for argument in arguments:
            if isinstance(argument, Unusable):
                return argument
        return make(*arguments)
    except Error as error:
        pools = sys.modules.get("multiprocessing")
        if not pools or not pools.parent_process():
            raise
        return Unusable(error)
