"""Kernels in C, C++, CUDA and HIP, on any of kport's backends.

Only kport makes an `Array`, a `Graph`, a `Kernel`, a `Type` or a `Variable`, and their constructors may change."""

from ._algorithms import compact, reduce, scan, sort
from ._array import Array, empty, zeros
from ._compiler import compile
from ._core import Launch, exact, frames, over, threads
from ._core import version as _version
from ._device import Device, Event, Graph, Queue, current_queue
from ._errors import CompileError, CompileWarning, Error
from ._exchange import asarray, from_dlpack
from ._module import Kernel, Module, Variable, load
from ._types import Field, Type

__version__ = _version
__all__ = [
    "Array",
    "CompileError",
    "CompileWarning",
    "Device",
    "Error",
    "Event",
    "Field",
    "Graph",
    "Kernel",
    "Launch",
    "Module",
    "Queue",
    "Type",
    "Variable",
    "asarray",
    "compact",
    "compile",
    "current_queue",
    "empty",
    "exact",
    "frames",
    "from_dlpack",
    "load",
    "over",
    "reduce",
    "scan",
    "sort",
    "threads",
    "zeros",
]
