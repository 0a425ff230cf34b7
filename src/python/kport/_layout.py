"""Where the elements of an array lie, be it kport's or NumPy's."""

from __future__ import annotations

import itertools
import math
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from ._types import DType

if TYPE_CHECKING:
    from ._array import Array

HostArray = NDArray[Any]


class Described:
    def __init__(self, interface: dict[str, object], owner: object) -> None:
        self.__array_interface__, self.owner = interface, owner


def laid_over(
    address: int,
    shape: tuple[int, ...],
    dtype: DType,
    strides: tuple[int, ...] | None,
    owner: object,
    is_read_only: bool,
) -> HostArray:
    """NumPy's array at that address, which keeps the owner."""
    data = address or 1, is_read_only
    interface = {
        "version": 3,
        "shape": shape,
        "strides": strides,
        "typestr": f"|V{dtype.itemsize}",
        "data": data,
    }
    return np.asarray(Described(interface, owner)).view(dtype)


def raw(array: HostArray) -> HostArray:
    """NumPy copies a record field by field, which would lose its bit-fields."""
    return array.view(f"V{array.itemsize}") if array.dtype.names and not array.dtype.hasobject else array


def contiguous(array: HostArray) -> HostArray:
    return array if array.flags.c_contiguous else raw(array).copy().view(array.dtype)


def address_of(array: Array | HostArray) -> int:
    return int(array.__array_interface__["data"][0]) if isinstance(array, np.ndarray) else array._address


def is_contiguous(array: Array | HostArray) -> bool:
    return array.flags.c_contiguous if isinstance(array, np.ndarray) else not array._strides


def dense_strides(shape: tuple[int, ...], element: int) -> tuple[int, ...]:
    return tuple(element * math.prod(shape[axis + 1 :]) for axis in range(len(shape)))


def span_of(array: Array | HostArray) -> tuple[int, int]:
    """From its lowest byte to behind its highest."""
    start = address_of(array)
    if is_contiguous(array):
        return start, start + array.nbytes
    reaches = [(length - 1) * stride for length, stride in zip(array.shape, array.strides, strict=True)]
    end = start + array.dtype.itemsize
    return start + sum(min(reach, 0) for reach in reaches), end + sum(max(reach, 0) for reach in reaches)


def share_an_element(*pair: Array | HostArray) -> bool:
    first, second = (each if isinstance(each, np.ndarray) else each._stand_in for each in pair)
    return np.shares_memory(first, second)


def rows_of(to: Array, source: Array | HostArray) -> Iterator[tuple[int, int, int, int, int, int]]:
    """The 2-D copies between two arrays of one shape: both addresses, a row's bytes, the rows, and both pitches."""
    to_start, from_start, row = address_of(to), address_of(source), to.dtype.itemsize
    if is_contiguous(to) and is_contiguous(source):
        yield to_start, from_start, to.nbytes, 1, 0, 0
        return
    axes = []
    for length, to_stride, from_stride in zip(to.shape, to.strides, source.strides, strict=True):
        if to_stride < 0:
            to_start, from_start = (
                to_start + (length - 1) * to_stride,
                from_start + (length - 1) * from_stride,
            )
            to_stride, from_stride = -to_stride, -from_stride
        if length > 1:
            axes.append((to_stride, from_stride, length))
    axes.sort()
    while axes and axes[0][:2] == (row, row):
        row *= axes.pop(0)[2]
    to_pitch, from_pitch, rows = max(
        (axis for axis in axes if min(axis[:2]) >= row), key=lambda axis: axis[2], default=(0, 0, 1)
    )
    if rows > 1:
        axes.remove((to_pitch, from_pitch, rows))
    for indices in itertools.product(*(range(length) for _, _, length in axes)):
        to_offset, from_offset = (
            sum(i * axis[side] for i, axis in zip(indices, axes, strict=True)) for side in (0, 1)
        )
        yield to_start + to_offset, from_start + from_offset, row, rows, to_pitch, from_pitch
