"""Arrays in a device's memory."""

from __future__ import annotations

import functools
import math
import operator
from collections.abc import Iterator, Sequence
from types import EllipsisType
from typing import Any, SupportsIndex

import numpy as np
from numpy.typing import DTypeLike

from . import _core, _streams
from ._device import Device, Queue, device_for, queue_for, refuse_other_capture
from ._errors import unpickled
from ._layout import (
    HostArray,
    address_of,
    contiguous,
    dense_strides,
    is_contiguous,
    laid_over,
    raw,
    rows_of,
    span_of,
)
from ._types import DType, converted, dtype_of, is_bfloat16

Index = SupportsIndex | slice | EllipsisType | None
Shape = SupportsIndex | Sequence[SupportsIndex]

# DLPack's numbers. Its OpenCL arrays are buffers, and kport's are not.
DLPACK_CPU = 1
DLPACK_DEVICES = {"pthreads": DLPACK_CPU, "omp": DLPACK_CPU, "cuda": 2, "hip": 10}
DLPACK_OTHER = 12
DLPACK_KINDS = {"i": 0, "u": 1, "f": 2, "c": 5, "b": 6}
DLPACK_BFLOAT = 4
MOST_PATTERN_BYTES = 128


class Array(_core.Array):
    """An array on a device, from `asarray`, `empty`, `zeros` or `from_dlpack`.

    Its memory lasts until the work that uses it is done. Indices and slices give views, as in NumPy.
    `array[index] = values` enqueues a fill or a copy, and waits if the values are an array of the host's."""

    _streams: frozenset[int] = frozenset()

    def __init__(
        self,
        device: Device,
        address: int,
        shape: tuple[int, ...],
        dtype: DType,
        owner: object,
        is_read_only: bool = False,
        strides: tuple[int, ...] | None = None,
    ) -> None:
        """The owner of a view is the whole array. Only an array that is not contiguous has `strides`."""
        size = math.prod(shape) * dtype.itemsize
        whole = owner if type(owner) is Array else self
        _core.Array.__init__(self, address, size, device._handle, dtype, shape, strides, is_read_only, whole)
        self._device, self._address, self._shape, self._dtype = device, address, shape, dtype
        self._owner, self._is_read_only, self._strides = owner, is_read_only, strides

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
    def strides(self) -> tuple[int, ...]:
        """The bytes from one element to the next, along each axis."""
        return self._strides or dense_strides(self._shape, self._dtype.itemsize)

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
        """How many bytes its elements have."""
        return self.size * self._dtype.itemsize

    @property
    def T(self) -> Array:
        """A view with the axes reversed."""
        return self.transpose()

    def transpose(self, *axes: Any) -> Array:
        """A view with the axes in that order."""
        return self._view(self._stand_in.transpose(*axes))

    def reshape(self, *shape: Any) -> Array:
        """A view of another shape. One length may be -1."""
        if self._strides:
            raise ValueError("the array is not contiguous in C's order; reshape its copy()")
        return self._view(self._stand_in.reshape(*shape))

    def numpy(self, queue: Queue | None = None) -> HostArray:
        """Waits for `queue`, or else for each queue of the device, and gives a copy on the host."""
        chosen = queue_for(queue, self._device)
        chosen._refuse_capture("reading an array")
        (queue or self._device)._wait(self)
        if not self._strides:
            return download(chosen, self, self._address, np.empty(self._shape, self._dtype))
        if self._device._uses_host_memory and chosen.device is self._device:
            packed = allocate(self._device, self._shape, self._dtype)
            copy_elements(chosen, packed, self)
            return packed.numpy(chosen)
        start, end = span_of(self)
        span = download(chosen, self, start, np.empty(end - start, np.uint8))
        return contiguous(np.ndarray(self._shape, self._dtype, span, self._address - start, self._strides))

    def copy(self) -> Array:
        """Enqueues a copy on the same device, which is contiguous."""
        result = allocate(self._device, self._shape, self._dtype)
        result[...] = self
        return result

    def __len__(self) -> int:
        if not self._shape:
            raise TypeError("an array without axes has no length")
        return self._shape[0]

    def __iter__(self) -> Iterator[Array]:
        return (self[index] for index in range(len(self)))

    def __bool__(self) -> bool:
        return bool(self.numpy())

    def __float__(self) -> float:
        return float(self.numpy())

    def __int__(self) -> int:
        return int(self.numpy())

    def __eq__(self, other: object) -> bool:
        raise TypeError("a kport array has no comparisons; compare its numpy()")

    __hash__ = object.__hash__

    def __repr__(self) -> str:
        return f"<kport.Array of {self._dtype}, shape {self._shape}, on {self._device}>"

    def __reduce__(self) -> tuple[Any, ...]:
        return unpickled, (upload, self.numpy(), self._device)

    def __getitem__(self, index: Index | tuple[Index, ...]) -> Array:
        if index is ... or (type(index) is slice and index == slice(None) and self._shape):
            return self
        parts: tuple[Any, ...] = index if isinstance(index, tuple) else (index,)
        if any(
            type(part) is bool or not isinstance(part, int | np.integer | slice | EllipsisType | None)
            for part in parts
        ):
            raise TypeError("a kport array takes integers and slices; index its numpy() for more")
        # Without the ellipsis, NumPy would read a single element.
        return self._view(self._stand_in[parts if ... in parts else (*parts, ...)])

    def __setitem__(self, index: Index | tuple[Index, ...], values: Any) -> None:
        part, queue = self[index], queue_for(None, self._device)
        if self._is_read_only:
            raise ValueError("the array is read-only")
        if hasattr(values, "__dlpack__") and not isinstance(values, Array | np.ndarray):
            from ._exchange import shared_view

            values = shared_view(values, self._device)
            values = values if values.dtype == self._dtype else np.asarray(values)
        if isinstance(values, Array):
            if values.dtype != part.dtype:
                raise ValueError(
                    f"a copy converts nothing, and this is from {values.dtype} to {part.dtype}; use kport.asarray"
                )
            if values._device is self._device:
                (start, end), (other_start, other_end) = span_of(part), span_of(values)
                overlaps = start < other_end and other_start < end
                values = values.copy() if overlaps else values
                if values._shape != part._shape:
                    values = values._view(np.broadcast_to(values._stand_in, part._shape))
                copy_elements(queue, part, values)
                return
            queue._refuse_capture("a copy from another device")
            values = values.numpy()
        host = converted(values, self._dtype)
        if host.ndim == 0 and host.nbytes <= MOST_PATTERN_BYTES:
            with queue._using((), [part]):
                for to, _, size, rows, pitch, _ in rows_of(part, part):
                    queue._transfer(part.nbytes, _core.fill, to, host.tobytes(), size, rows, pitch)
            return
        queue._refuse_capture("a copy from the host")
        host = np.broadcast_to(host, part.shape)
        if part._strides:
            # Laid out as the target is, the values move in the fewest rows.
            forward = tuple(slice(None, None, -1 if stride < 0 else 1) for stride in part._strides)
            order = sorted(range(part.ndim), key=lambda axis: -abs(part.strides[axis]))
            part, host = part[forward].transpose(order), host[forward].transpose(order)
        host = contiguous(host)
        guard = _core.guard(host)
        copy_elements(queue, part, host)
        queue.wait()
        del guard

    def __array__(self, dtype: DTypeLike | None = None, copy: bool | None = None) -> HostArray:
        if copy is False:
            raise ValueError(
                "NumPy gets a copy of a kport array; on a CPU, numpy.from_dlpack shares its memory"
            )
        return converted(self.numpy(), dtype)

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
        code = DLPACK_BFLOAT if is_bfloat16(self._dtype) else DLPACK_KINDS.get(self._dtype.kind)
        if code is None:
            raise BufferError(f"DLPack has no type for {self._dtype}")
        shared = self.copy() if copy else self
        if shared._is_read_only and not has_version:
            raise BufferError("the array is read-only, which DLPack can say only from version 1 on")
        size = self._dtype.itemsize
        if any(stride % size for stride in shared.strides):
            raise BufferError("DLPack has no strides that are not whole elements; share a copy()")
        shared._lend(_streams.handle_of(stream))
        strides = tuple(stride // size for stride in shared.strides)
        return _core.to_dlpack(
            shared,
            shared._address,
            place,
            (code, 8 * size),
            self._shape,
            strides,
            has_version,
            shared._is_read_only,
            bool(copy),
        )

    @property
    def __cuda_array_interface__(self) -> dict[str, object]:
        if self._device.backend != "cuda":
            raise AttributeError(f"an array on {self._device.backend} has no __cuda_array_interface__")
        self._lend(_streams.DEFAULT_STREAM)
        return {
            "version": 3,
            "shape": self._shape,
            "typestr": self._dtype.str,
            "descr": self._dtype.descr,
            "data": (self._address if self.size else 0, self._is_read_only),
            "strides": self._strides,
            "stream": None,
        }

    @property
    def _whole(self) -> Array:
        return self._owner if type(self._owner) is Array else self

    @functools.cached_property
    def _stand_in(self) -> HostArray:
        """Has the layout and the address, for NumPy to reckon with. Only on an idle CPU may it be touched."""
        return laid_over(self._address, self._shape, self._dtype, self._strides, None, False)

    def _view(self, stand_in: HostArray) -> Array:
        address = address_of(stand_in) if stand_in.size else self._address
        strides = None if stand_in.flags.c_contiguous else stand_in.strides
        return Array(
            self._device, address, stand_in.shape, self._dtype, self._whole, self._is_read_only, strides
        )

    def _lend(self, stream: int) -> None:
        """To another library, which will use it in that stream."""
        self._device._wait(self)
        if self._device._shares_streams:
            if self._whole._streams - {stream, _streams.DEFAULT_STREAM}:
                _core.wait_native(self._device._handle)
            _streams.share(self, stream)


def copy_elements(queue: Queue, to: Array, source: Array | HostArray) -> None:
    with queue._using([source] if isinstance(source, Array) else (), [to]):
        # Rows of one element each are slow.
        if not (is_contiguous(to) and is_contiguous(source)) and queue._at_once(
            to.nbytes,
            np.copyto,
            raw(to._stand_in),
            raw(source._stand_in if isinstance(source, Array) else source),
        ):
            return
        for rows in rows_of(to, source):
            queue._transfer(to.nbytes, _core.copy, *rows)


def download(queue: Queue, array: Array, start: int, host: HostArray) -> HostArray:
    """Fills `host` from that address in the array, in the queue's order."""
    guard = _core.guard(host)
    with queue._using([array], ()):
        queue._transfer(host.nbytes, _core.copy, address_of(host), start, host.nbytes)
    queue._wait(array)
    del guard
    return host


def allocate(device: Device, shape: tuple[int, ...], dtype: DType) -> Array:
    address, owner = _core.allocate(device._handle, math.prod(shape) * dtype.itemsize)
    return Array(device, address, shape, dtype, owner)


def is_replayed_on(device: Device) -> bool:
    """Whether this thread is capturing, and so each replay has to give a new array its values."""
    refuse_other_capture(device)
    current = _core.current_queue()
    return isinstance(current, Queue) and bool(current._graph)


def empty(shape: Shape, dtype: DTypeLike = np.float64, *, device: Device | None = None) -> Array:
    """An array without values, on `device` or else on that of the current queue."""
    element, device = dtype_of(dtype), device_for(device)
    lengths = (
        *(map(operator.index, shape) if isinstance(shape, Sequence) else [operator.index(shape)]),
        *element.shape,
    )
    if element.hasobject or not element.isnative or not element.itemsize:
        raise TypeError(f"a device cannot hold {element}")
    if any(length < 0 for length in lengths):
        raise ValueError(f"the shape {lengths} is negative")
    return allocate(device, lengths, element.base)


def zeros(shape: Shape, dtype: DTypeLike = np.float64, *, device: Device | None = None) -> Array:
    """As `empty`, with each byte 0. In a capture, each replay clears it again."""
    array = empty(shape, dtype, device=device)
    _core.fill(array._device._own_queue, array._address, b"\0", array.nbytes)
    if is_replayed_on(array._device):
        queue = queue_for(None)
        with queue._using((), [array]):
            queue._enqueue(_core.fill, array._address, b"\0", array.nbytes)
    return array


def upload(host: HostArray, device: Device) -> Array:
    host = contiguous(host if host.dtype.isnative else host.astype(host.dtype.newbyteorder("=")))
    array = empty(host.shape, host.dtype, device=device)
    _core.copy(device._own_queue, array._address, address_of(host), host.nbytes)
    if is_replayed_on(device):
        first_values = allocate(device, array._shape, array._dtype)
        _core.copy(device._own_queue, first_values._address, array._address, array.nbytes)
        array[...] = first_values
    return array
