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
