"""Takes arrays from other libraries."""

from __future__ import annotations

import ctypes
import functools
import sys
from typing import Any

import numpy as np
from numpy.typing import DTypeLike

from . import _core, _streams
from ._array import DLPACK_BFLOAT, DLPACK_CPU, DLPACK_DEVICES, DLPACK_KINDS, Array, upload
from ._device import Device, Queue, device_for
from ._layout import HostArray, address_of, laid_over
from ._types import DType, bfloat16, converted, dtype_of

# Pinned memory counts as the host's, and CUDA's managed memory as the card's.
ON_HOST = (DLPACK_CPU, 3, 11)
# For cuPointerGetAttribute.
MEMORY_TYPE, IS_MANAGED, DEVICE_ORDINAL, DEVICE_MEMORY = 2, 8, 9, 2
BACKENDS = {DLPACK_DEVICES["cuda"]: "cuda", 13: "cuda", DLPACK_DEVICES["hip"]: "hip"}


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


def dtype_in_dlpack(code: int, bits: int, lanes: int) -> DType:
    if (code, bits, lanes) == (DLPACK_BFLOAT, 16, 1):
        return bfloat16()
    name = next((f"{letter}{bits // 8}" for letter, known in DLPACK_KINDS.items() if known == code), None)
    if not name or lanes != 1 or bits % 8 or name in ("c4", "f1"):
        raise BufferError(f"NumPy has no type for DLPack's code {code}, of {bits} bits and {lanes} lanes")
    return np.dtype(name)


def plain_tensor(array: Any) -> Any:
    torch = sys.modules.get("torch")
    if not torch or not isinstance(array, torch.Tensor):
        return array
    # PyTorch would hand it over without its sign.
    if array.is_neg():
        raise BufferError("the tensor's memory holds the negatives of its values; pass its resolve_neg()")
    # As within an autograd.Function, where no gradient can be lost.
    return array if torch.is_grad_enabled() else array.detach()


def described_by_dlpack(array: Any, is_read_only_by_default: bool, **stream: int) -> HostArray:
    """It keeps the memory, which need not be the host's."""
    array = plain_tensor(array)
    try:
        capsule = array.__dlpack__(max_version=(1, 0), **stream)
    except TypeError:
        capsule = array.__dlpack__(**stream)
    address, element, lengths, steps, is_read_only, owner = _core.from_dlpack(capsule)
    dtype = dtype_in_dlpack(*element)
    strides = tuple(step * dtype.itemsize for step in memoryview(steps).cast("q")) or None
    is_read_only = is_read_only_by_default if is_read_only is None else is_read_only
    return laid_over(address, tuple(memoryview(lengths).cast("q")), dtype, strides, owner, is_read_only)


def shared(device: Device, described: HostArray, *kept: object) -> Array:
    address = address_of(described) if described.size else 0
    strides = None if described.flags.c_contiguous else described.strides
    is_read_only = not described.flags.writeable
    array = Array(
        device, address, described.shape, described.dtype, (described.base, *kept), is_read_only, strides
    )
    if device._shares_streams:
        _streams.share(array, _streams.DEFAULT_STREAM)
    return array


def from_dlpack(array: Any, /, *, device: Device | None = None) -> Array:
    """Shares the memory of another library's array. One in the host's memory needs a CPU backend."""
    if isinstance(array, Array) and device in (None, array.device):
        return array
    place = array.__dlpack_device__()
    device = device_of(place, device)
    # The producer has the default stream wait for its own work.
    stream = (
        {} if place[0] in ON_HOST else {"stream": _streams.DEFAULT_STREAM if device.backend == "cuda" else 0}
    )
    return shared(device, described_by_dlpack(array, False, **stream))


def card_of(address: int) -> int | None:
    """The one card that can reach this memory, if the driver names one. The interface does not."""

    def ask(attribute: int) -> int:
        value = ctypes.c_int(0)
        cuda_driver().cuPointerGetAttribute(ctypes.byref(value), attribute, ctypes.c_uint64(address))
        return value.value

    return ask(DEVICE_ORDINAL) if ask(MEMORY_TYPE) == DEVICE_MEMORY and not ask(IS_MANAGED) else None


@functools.cache
def cuda_driver() -> Any:
    return ctypes.CDLL("libcuda.so.1")


def from_cuda_interface(array: Any, device: Device) -> Array:
    told = array.__cuda_array_interface__
    if device.backend != "cuda" or told.get("mask") is not None:
        raise BufferError("an array with only __cuda_array_interface__ needs the cuda backend, and no mask")
    dtype = np.dtype(told["typestr"])
    if (
        dtype.kind == "V"
        and isinstance(own := getattr(array, "dtype", None), np.dtype)
        and own.itemsize == dtype.itemsize
    ):
        dtype = own
    address, is_read_only = told["data"]
    if (card := card_of(address)) not in (None, device.index):
        device = Device(f"cuda:{card}")
    strides = tuple(told.get("strides") or ()) or None
    described = laid_over(address, tuple(told["shape"]), dtype, strides, _core.guard(array), is_read_only)
    stream = _streams.handle_of(told.get("stream"))
    if stream == _streams.DEFAULT_STREAM:
        return shared(device, described)
    # By the interface's rules the stream lasts as long as the array.
    result = shared(device, described, device._on_stream.get(stream) or Queue._on(device, stream, array))
    _streams.share(result, stream)
    return result


def shared_view(value: Any, device: Device) -> Array | HostArray | None:
    """The same memory, or None if the value is no array."""
    if "numpy.ma" in sys.modules and isinstance(value, np.ma.MaskedArray):
        raise BufferError("a kernel would not see a masked array's mask; pass its filled() or its data")
    if isinstance(value, Array | np.ndarray):
        return value
    if isinstance(value, np.generic):
        return None
    if hasattr(value, "__dlpack_device__"):
        if value.__dlpack_device__()[0] not in ON_HOST:
            return from_dlpack(value)
        # Before version 1, DLPack could not say so. A library without `+=` takes its arrays to be constant.
        return described_by_dlpack(value, not hasattr(value, "__iadd__"))
    if hasattr(value, "__cuda_array_interface__"):
        return from_cuda_interface(value, device)
    try:
        return np.asarray(memoryview(value))
    except TypeError:
        return None


def asarray(values: Any, dtype: DTypeLike | None = None, *, device: Device | None = None) -> Array:
    """The values on `device`, or else on that of the current queue. The host's are copied.

    An array that is there already, kport's or another library's, keeps its memory if it has the dtype.
    In a capture, each replay gives a copy the values that it starts with now."""
    device = device_for(device)
    view = shared_view(values, device)
    if isinstance(view, Array) and view.device is device and (dtype is None or view.dtype == dtype_of(dtype)):
        return view
    return upload(converted(values if view is None else view, dtype), device)
