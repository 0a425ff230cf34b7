"""Takes arrays from other libraries."""

from __future__ import annotations

import math
import sys
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import DTypeLike

from . import _core
from ._array import DLPACK_CPU, DLPACK_DEVICES, DLPACK_KINDS, Array, HostArray, upload
from ._device import Device, device_for

# Pinned memory counts as the host's, and CUDA's managed memory as the card's.
ON_HOST = (DLPACK_CPU, 3, 11)
BACKENDS = {DLPACK_DEVICES["cuda"]: "cuda", 13: "cuda", DLPACK_DEVICES["hip"]: "hip"}


def require_no_gaps(shape: Sequence[int], strides: Sequence[int], element: int) -> None:
    for axis, stride in enumerate(strides):
        if shape[axis] > 1 and 0 not in shape and stride != element * math.prod(shape[axis + 1 :]):
            raise BufferError("the array is not contiguous in C's order; make a copy that is")


def device_of(place: tuple[int, int], wanted: Device | None) -> Device:
    if place[0] in ON_HOST:
        device = device_for(wanted)
        if not device._uses_host_memory:
            raise BufferError(f"kernels on {device} cannot use the host's memory; kport.asarray copies it")
        return device
    if place[0] not in BACKENDS:
        raise BufferError(f"kport has no backend for DLPack's device type {int(place[0])}")
    device = Device(f"{BACKENDS[place[0]]}:{place[1]}")
    if wanted and wanted is not device:
        raise BufferError(f"the array is on {device}, not {wanted}; kport.asarray copies it")
    return device


def from_dlpack(array: Any, /, *, device: Device | None = None) -> Array:
    """Shares the memory of another library's array. One in the host's memory needs a CPU backend."""
    place = array.__dlpack_device__()
    device = device_of(place, device)
    # The producer has that stream wait for its own work.
    stream = {} if place[0] in ON_HOST else {"stream": device._own_queue.native}
    try:
        capsule = array.__dlpack__(max_version=(1, 0), **stream)
    except TypeError:
        capsule = array.__dlpack__(**stream)
    address, (code, bits, lanes), lengths, strides, is_read_only, owner = _core.from_dlpack(capsule)
    kind = next((letter for letter, known in DLPACK_KINDS.items() if known == code), None)
    if not kind or lanes != 1 or bits % 8:
        raise BufferError(f"NumPy has no type for DLPack's code {code}, of {bits} bits and {lanes} lanes")
    shape = tuple(memoryview(lengths).cast("q"))
    require_no_gaps(shape, memoryview(strides).cast("q"), 1)
    if stream:
        device._own_queue.wait()
    return Array(device, address, shape, np.dtype(f"{kind}{bits // 8}"), owner, is_read_only)


def from_cuda_interface(array: Any, device: Device) -> Array:
    described = array.__cuda_array_interface__
    if device.backend != "cuda" or described.get("mask") is not None:
        raise BufferError("an array with only __cuda_array_interface__ needs the cuda backend, and no mask")
    if described.get("stream") is not None:
        raise BufferError(
            "the array has work pending in a stream of its own; wait for that, or pass it by DLPack"
        )
    dtype, shape = np.dtype(described["typestr"]), tuple(described["shape"])
    require_no_gaps(shape, described.get("strides") or (), dtype.itemsize)
    address, is_read_only = described["data"]
    return Array(device, address, shape, dtype, _core.guard(array), is_read_only)


def shared_view(value: Any, device: Device) -> Array | HostArray | None:
    """The same memory, or None if the value is no array."""
    if "numpy.ma" in sys.modules and isinstance(value, np.ma.MaskedArray):
        raise BufferError("a kernel would not see a masked array's mask; pass its filled() or its data")
    if isinstance(value, Array | np.ndarray):
        return value
    if isinstance(value, np.generic):
        return None
    if hasattr(value, "__dlpack_device__"):
        return np.from_dlpack(value) if value.__dlpack_device__()[0] in ON_HOST else from_dlpack(value)
    if hasattr(value, "__cuda_array_interface__"):
        return from_cuda_interface(value, device)
    try:
        return np.asarray(memoryview(value))
    except TypeError:
        return None


def asarray(values: Any, dtype: DTypeLike | None = None, *, device: Device | None = None) -> Array:
    """The values on `device`, or else on that of the current queue. The host's are copied.

    An array that is there already, kport's or another library's, keeps its memory if it has the dtype."""
    device = device_for(device)
    view = shared_view(values, device)
    if isinstance(view, Array) and view.device is device and (dtype is None or view.dtype == np.dtype(dtype)):
        return view
    return upload(np.asarray(values if view is None else view, dtype), device)
