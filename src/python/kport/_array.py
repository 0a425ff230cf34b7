"""Arrays in a device's memory."""

from __future__ import annotations

import math
import operator
from collections.abc import Iterator, Sequence
from types import EllipsisType
from typing import Any, SupportsIndex

import numpy as np
from numpy.typing import ArrayLike, DTypeLike, NDArray

from . import _core
from ._device import Device, Queue, device_for, queue_for
from ._types import DType, number_of

HostArray = NDArray[Any]
Shape = SupportsIndex | Sequence[SupportsIndex]

# DLPack's numbers. Its OpenCL arrays are buffers, and kport's are not.
DLPACK_CPU = 1
DLPACK_DEVICES = {"pthreads": DLPACK_CPU, "omp": DLPACK_CPU, "cuda": 2, "hip": 10}
DLPACK_OTHER = 12
DLPACK_KINDS = {"i": 0, "u": 1, "f": 2, "c": 5, "b": 6}
MOST_PATTERN_BYTES = 128


def address_of(array: HostArray) -> int:
    return int(array.__array_interface__["data"][0])


def copy_and_wait(queue: Queue, to: int, source: int, size: int, host: HostArray) -> None:
    guard = _core.guard(host)
    _core.copy(queue, to, source, size)
    queue.wait()
    del guard


class Array(_core.Array):
    """An array on a device, in C's order and without gaps, from `asarray`, `empty`, `zeros` or `from_dlpack`.

    Its memory lasts until the work that uses it is done. An index or a slice of the first axis gives a view.
    `array[index] = values` enqueues a fill or a copy, and waits if the values are an array of the host's."""

    def __init__(
        self,
        device: Device,
        address: int,
        shape: tuple[int, ...],
        dtype: DType,
        owner: object,
        is_read_only: bool = False,
    ) -> None:
        super().__init__(address, device._handle, number_of(dtype), is_read_only)
        self._device, self._address, self._shape, self._dtype = device, address, shape, dtype
        self._owner, self._is_read_only = owner, is_read_only

    @property
    def device(self) -> Device:
        """Where it lies."""
        return self._device

    @property
    def address(self) -> int:
        """The pointer that a kernel gets."""
        return self._address

    @property
    def shape(self) -> tuple[int, ...]:
        """Its length along each axis."""
        return self._shape

    @property
    def dtype(self) -> DType:
        """The type of its elements."""
        return self._dtype

    @property
    def ndim(self) -> int:
        """How many axes it has."""
        return len(self._shape)

    @property
    def size(self) -> int:
        """How many elements it has."""
        return math.prod(self._shape)

    @property
    def nbytes(self) -> int:
        """How many bytes it has."""
        return self.size * self._dtype.itemsize

    def numpy(self, queue: Queue | None = None) -> HostArray:
        """Waits for `queue`, or else for each queue of the device, and gives a copy on the host."""
        chosen = queue_for(queue, self._device)
        chosen._refuse_capture("reading an array")
        (queue or self._device).wait()
        host = np.empty(self._shape, self._dtype)
        copy_and_wait(chosen, address_of(host), self._address, host.nbytes, host)
        return host

    def copy(self) -> Array:
        """Enqueues a copy on the same device."""
        result = empty(self._shape, self._dtype, device=self._device)
        result[...] = self
        return result

    def reshape(self, *shape: Any) -> Array:
        """A view of another shape. One length may be -1."""
        return self._view(0, self._stand_in().reshape(*shape).shape)

    def __len__(self) -> int:
        return len(self._stand_in())

    def __iter__(self) -> Iterator[Array]:
        return (self[index] for index in range(len(self)))

    def __bool__(self) -> bool:
        return bool(self.numpy())

    def __eq__(self, other: object) -> bool:
        raise TypeError("a kport array has no comparisons; compare its numpy()")

    __hash__ = object.__hash__

    def __repr__(self) -> str:
        return f"<kport.Array of {self._dtype}, shape {self._shape}, on {self._device}>"

    def __reduce__(self) -> tuple[Any, ...]:
        return upload, (self.numpy(), self._device)

    def __getitem__(self, index: SupportsIndex | slice | EllipsisType) -> Array:
        if index is ...:
            return self
        if not isinstance(index, slice | int | np.integer) or isinstance(index, bool):
            raise TypeError("a kport array takes one integer or slice; index its numpy() for more")
        rows = range(len(self))[index]
        if isinstance(rows, range) and rows.step != 1:
            raise ValueError("a slice of a kport array has no step, since the array has no gaps")
        first, count = (rows.start, (len(rows),)) if isinstance(rows, range) else (rows, ())
        return self._view(first * math.prod(self._shape[1:]), (*count, *self._shape[1:]))

    def __setitem__(self, index: SupportsIndex | slice | EllipsisType, values: Array | ArrayLike) -> None:
        part, queue = self[index], queue_for(None, self._device)
        if self._is_read_only:
            raise ValueError("the array is read-only")
        queue._keep(part, values)
        if isinstance(values, Array):
            if (values.shape, values.dtype) != (part.shape, part.dtype):
                raise ValueError(f"cannot copy {values!r} to {part!r}")
            if values.device is not self._device:
                values.device.wait()
            _core.copy(queue, part._address, values._address, part.nbytes)
            if values.device is not self._device:
                queue.wait()
            return
        host = np.asarray(values, self._dtype)
        if host.ndim == 0 and host.nbytes <= MOST_PATTERN_BYTES:
            _core.fill(queue, part._address, host.tobytes(), part.nbytes)
            return
        queue._refuse_capture("a copy from the host")
        host = np.ascontiguousarray(np.broadcast_to(host, part.shape))
        copy_and_wait(queue, part._address, address_of(host), part.nbytes, host)

    def __array__(self, dtype: DTypeLike | None = None, copy: bool | None = None) -> HostArray:
        if copy is False:
            raise ValueError(
                "NumPy gets a copy of a kport array; on a CPU, numpy.from_dlpack shares its memory"
            )
        return np.asarray(self.numpy(), dtype)

    def __dlpack_device__(self) -> tuple[int, int]:
        kind = DLPACK_DEVICES.get(self._device.backend, DLPACK_OTHER)
        return kind, 0 if kind == DLPACK_CPU else self._device.index

    def __dlpack__(
        self,
        *,
        stream: object = None,
        max_version: tuple[int, int] | None = None,
        dl_device: tuple[int, int] | None = None,
        copy: bool | None = None,
    ) -> object:
        place, has_version = self.__dlpack_device__(), bool(max_version and max_version[0] >= 1)
        if dl_device and tuple(dl_device) != place:
            if tuple(dl_device) != (DLPACK_CPU, 0) or copy is False:
                raise BufferError(f"the array is on {self._device}, and can be copied only to the host")
            return self.numpy().__dlpack__()
        if place[0] == DLPACK_OTHER:
            raise BufferError(f"DLPack cannot describe memory on {self._device.backend}; use numpy()")
        if self._dtype.kind not in DLPACK_KINDS:
            raise BufferError(f"DLPack has no type for {self._dtype}")
        shared = self.copy() if copy else self
        if shared._is_read_only and not has_version:
            raise BufferError("the array is read-only, which DLPack can say only from version 1 on")
        self._device.wait()
        dtype = DLPACK_KINDS[self._dtype.kind], 8 * self._dtype.itemsize
        return _core.to_dlpack(
            shared, shared._address, place, dtype, self._shape, has_version, shared._is_read_only, bool(copy)
        )

    @property
    def __cuda_array_interface__(self) -> dict[str, object]:
        if self._device.backend != "cuda":
            raise AttributeError(f"an array on {self._device.backend} has no __cuda_array_interface__")
        self._device.wait()
        return {
            "version": 3,
            "shape": self._shape,
            "typestr": self._dtype.str,
            "descr": self._dtype.descr,
            "data": (self._address if self.size else 0, self._is_read_only),
            "strides": None,
            "stream": None,
        }

    def _stand_in(self) -> HostArray:
        """Has the shape, and takes no memory."""
        return np.broadcast_to(np.False_, self._shape)

    def _view(self, first: int, shape: tuple[int, ...]) -> Array:
        address = self._address + (first * self._dtype.itemsize if math.prod(shape) else 0)
        return Array(self._device, address, shape, self._dtype, self._owner, self._is_read_only)


def empty(shape: Shape, dtype: DTypeLike = np.float64, *, device: Device | None = None) -> Array:
    """An array without values, on `device` or else on that of the current queue."""
    element, device = np.dtype(dtype), device_for(device)
    lengths = (
        *(map(operator.index, shape) if isinstance(shape, Sequence) else [operator.index(shape)]),
        *element.shape,
    )
    if element.hasobject or not element.isnative or not element.itemsize:
        raise TypeError(f"a device cannot hold {element}")
    if any(length < 0 for length in lengths):
        raise ValueError(f"the shape {lengths} is negative")
    address, owner = _core.allocate(device._handle, math.prod(lengths) * element.base.itemsize)
    return Array(device, address, lengths, element.base, owner)


def zeros(shape: Shape, dtype: DTypeLike = np.float64, *, device: Device | None = None) -> Array:
    """As `empty`, with each byte 0."""
    array = empty(shape, dtype, device=device)
    _core.fill(array.device._own_queue, array.address, b"\0", array.nbytes)
    array.device._own_queue.wait()
    return array


def upload(host: HostArray, device: Device) -> Array:
    host = np.asarray(host, host.dtype.newbyteorder("="), order="C")
    array = empty(host.shape, host.dtype, device=device)
    copy_and_wait(device._own_queue, array.address, address_of(host), host.nbytes, host)
    return array
