"""Checks Python's values against C's types, and turns them into bytes."""

from __future__ import annotations

import math
import numbers
import struct
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from . import _core
from ._device import Queue
from ._layout import share_an_element, span_of
from ._transfer import Use, use_of
from ._types import Field, Type, bfloat16, is_bfloat16

# Each is a pointer, the extents, and the strides in elements.
VIEWS = ("kp::view<", "at::GenericPackedTensorAccessor<")
FLOAT_FORMATS = {2: "<e", 4: "<f", 8: "<d"}


def plain_parameter(field: Field, is_restrict: bool) -> _core.PlainParameter:
    """What the extension can take without this file."""
    kind, pointer, axes, index_size = field.type.kind, field.type, 0, 0
    if kind in ("bool", "int", "uint", "float") and field.size <= 8:
        return kind[0], field.offset, field.size
    if field.type.name.startswith(VIEWS) and kind == "struct":
        data, extents, _ = field.type.fields
        pointer, index_size = data.type, extents.type.target.size
        axes = extents.size // index_size
    if pointer.kind != "pointer" or not pointer.target.size:
        return "?", field.offset, field.size
    target = pointer.target
    element = bfloat16() if target.kind == "bfloat" else target.dtype, target.size, target.alignment
    is_written = not pointer.points_to_const
    return "v" if axes else "*", field.offset, field.size, *element, axes, index_size, is_written, is_restrict


def require_apart(restricted: Use, others: Sequence[Use]) -> None:
    for other in others:
        if (
            other is not restricted
            and (restricted.is_written or other.is_written)
            and share_an_element(restricted.array, other.array)
        ):
            name = other.what.partition(": ")[2]
            raise ValueError(
                f"{restricted.what} is restrict, and shares memory with {name}; pass a copy, or drop that word"
            )


def refusal(what: str, wanted: str, value: object) -> TypeError:
    return TypeError(f"{what} takes {wanted}, not {type(value).__name__}")


def integer_bits(value: Any, kind: str, bits: int, what: str) -> int:
    if not isinstance(value, numbers.Integral | np.bool_):
        raise refusal(what, "an integer", value)
    low, high = (
        (-(1 << bits - 1), 1 << bits - 1) if kind == "int" else (0, 2 if kind == "bool" else 1 << bits)
    )
    if not low <= int(value) < high:
        raise OverflowError(f"{what} takes {low} to {high - 1}, not {value}")
    return int(value) % (1 << bits)


def real_bytes(value: Any, kind: str, size: int, what: str) -> bytes:
    if not isinstance(value, numbers.Real) and not (
        isinstance(value, np.generic) and is_bfloat16(value.dtype)
    ):
        raise refusal(what, "a real number", value)
    try:
        real = float(value)
        if kind != "bfloat":
            return struct.pack(FLOAT_FORMATS[size], real)
        # Its 8 bits of mantissa, with a float's least exponent.
        step = 2.0 ** max(math.frexp(real)[1] - 8, -133)
        return struct.pack(
            "<f", math.copysign(round(real / step) * step, real) if math.isfinite(real) else real
        )[2:]
    except OverflowError:
        raise OverflowError(f"{what} cannot hold {value}") from None


def unwrapped(value: Any, wanted: Type) -> Any:
    """CuPy's users give a struct as an array of one record, and make a record of each member that is no struct."""
    takes_array = wanted.kind in ("pointer", "array") or wanted.name.startswith(VIEWS)
    if (
        isinstance(value, np.ndarray)
        and not takes_array
        and (value.ndim == 0 or (value.size == 1 and value.dtype.names))
    ):
        value = value.flat[0]
    if (
        not isinstance(value, np.void)
        or not value.dtype.names
        or wanted.kind in ("struct", "union", "opaque")
    ):
        return value
    items = [value[name] for name in value.dtype.names]
    return items[0] if len(items) == 1 and wanted.kind != "array" else items


class Packer:
    """One value's bytes. Its pointers stay open in `places` until their arrays are within the device's reach."""

    def __init__(self, queue: Queue, size: int) -> None:
        self.queue = queue
        self.bytes = bytearray(size)
        self.places: list[tuple[int, Use]] = []

    def put(self, value: Any, wanted: Type, offset: int, size: int, what: str) -> None:
        value = unwrapped(value, wanted)
        if wanted.kind == "pointer":
            self.put_pointer(value, wanted, offset, what)
        elif wanted.kind == "array":
            self.put_array(value, wanted, offset, what)
        elif wanted.name.startswith(VIEWS) and not isinstance(value, tuple | Mapping | np.void):
            self.put_view(value, wanted, offset, what)
        elif wanted.kind in ("struct", "union"):
            self.put_struct(value, wanted, offset, what)
        else:
            self.bytes[offset : offset + size] = self.scalar(value, wanted.kind, size, what)

    @staticmethod
    def scalar(value: Any, kind: str, size: int, what: str) -> bytes:
        if kind in ("bool", "int", "uint"):
            return integer_bits(value, kind, 8 * size, what).to_bytes(size, "little")
        if kind in ("float", "bfloat"):
            return real_bytes(value, kind, size, what)
        if kind == "complex":
            if not isinstance(value, numbers.Complex):
                raise refusal(what, "a number", value)
            return b"".join(real_bytes(part, "float", size // 2, what) for part in (value.real, value.imag))
        raw = value.tobytes() if isinstance(value, np.generic | np.ndarray) else value
        if not isinstance(raw, bytes) or len(raw) != size:
            raise TypeError(
                f"the blob gives only the size of {what}, so it takes a NumPy value or bytes of size {size}"
            )
        return raw

    def put_pointer(self, value: Any, wanted: Type, offset: int, what: str) -> None:
        if value is None:
            return
        use = self.use_for(value, wanted, what)
        use.require_contiguous()
        self.places.append((offset, use))

    def use_for(self, value: Any, pointer: Type, what: str) -> Use:
        target = pointer.target
        use = use_of(value, self.queue, not pointer.points_to_const, what)
        dtype = use.array.dtype
        is_flags = dtype == np.bool_ and target.dtype == np.uint8 and pointer.points_to_const
        if not is_flags and not target._is_held_by(dtype, use.array.shape):
            wanted, given = (
                "bfloat16" if target.kind == "bfloat" else target.dtype,
                "bfloat16" if is_bfloat16(dtype) else dtype,
            )
            raise TypeError(f"{what} takes an array of {wanted}, not of {given} with shape {use.array.shape}")
        use.require_aligned(target.alignment)
        return use

    def put_array(self, value: Any, wanted: Type, offset: int, what: str) -> None:
        element, count = wanted.target, wanted.size // wanted.target.size
        if isinstance(value, np.ndarray) and (value.dtype, value.shape) == (
            wanted.dtype.base,
            wanted.dtype.shape,
        ):
            self.bytes[offset : offset + wanted.size] = value.tobytes()
            return
        if not isinstance(value, Sequence | np.ndarray):
            raise refusal(what, f"{count} values", value)
        if len(value) != count:
            raise ValueError(f"{what} takes {count} values, not {len(value)}")
        for index, item in enumerate(value):
            self.put(item, element, offset + index * element.size, element.size, f"{what}[{index}]")

    def put_view(self, value: Any, wanted: Type, offset: int, what: str) -> None:
        data, extents, steps = wanted.fields
        use, size = self.use_for(value, data.type, what), data.type.target.size
        shape, strides = list(use.array.shape), list(use.array.strides)
        # The last axes of an array of numbers may make up each element, as of a float4.
        held = use.array.dtype.itemsize
        while held < size and shape:
            if strides.pop() != held and shape[-1] > 1 and use.array.size:
                raise ValueError(f"{what} has gaps within each {data.type.target.name}; {use.advice}")
            held *= shape.pop()
        index = extents.type.target
        if len(shape) != extents.size // index.size:
            raise ValueError(
                f"{what} takes an array of {extents.size // index.size} axes, not of {len(shape)}"
            )
        if any(stride % size for length, stride in zip(shape, strides, strict=True) if length > 1):
            raise ValueError(f"{what} has strides that are not whole elements; {use.advice}")
        start, end = span_of(use.array)
        if max(math.prod(shape), (end - start) // size) >> 8 * index.size - 1:
            raise OverflowError(f"{what} is too large for indices of {8 * index.size} bits")
        self.places.append((offset + data.offset, use))
        for field, values in ((extents, shape), (steps, [stride // size for stride in strides])):
            start = offset + field.offset
            self.bytes[start : start + field.size] = np.array(values, index.dtype).tobytes()

    def put_struct(self, value: Any, wanted: Type, offset: int, what: str) -> None:
        if isinstance(value, np.void) and value.dtype == wanted.dtype:
            self.bytes[offset : offset + wanted.size] = value.tobytes()
            return
        for field, item in members(value, wanted, what):
            start, inner = offset + field.offset, f"{what}.{field.name}" if field.name else what
            if not field.bit_count:
                self.put(item, field.type, start, field.size, inner)
                continue
            bits = integer_bits(item, field.type.kind, field.bit_count, inner) << field.first_bit
            for index in range((field.first_bit + field.bit_count + 7) // 8):
                self.bytes[start + index] |= bits >> 8 * index & 255


def names_in(field: Field) -> list[str]:
    """A member without a name goes by those of its own members."""
    return [field.name] if field.name else [name for inner in field.type.fields for name in names_in(inner)]


def members(value: Any, wanted: Type, what: str) -> list[tuple[Field, Any]]:
    fields = wanted.fields
    if isinstance(value, np.void) and value.dtype.names:
        value = {name: value[name] for name in value.dtype.names}
    elif isinstance(value, tuple) and hasattr(value, "_asdict"):
        value = value._asdict()
    names = [name for field in fields for name in names_in(field)]
    if isinstance(value, tuple | list) and wanted.kind == "struct":
        if len(value) != len(fields):
            raise ValueError(f"{what} takes {len(fields)} values ({', '.join(names)}), not {len(value)}")
        return list(zip(fields, value, strict=True))
    if not isinstance(value, Mapping):
        raise refusal(
            what, "a dict" if wanted.kind == "union" else "a tuple, a dict or a NumPy record", value
        )
    given = [field for field in fields if any(name in value for name in names_in(field))]
    if not set(value) <= set(names) or len(given) != (1 if wanted.kind == "union" else len(fields)):
        raise ValueError(
            f"{what} takes {'one' if wanted.kind == 'union' else 'each'} of {', '.join(names)}, not {', '.join(map(str, value))}"
        )
    return [
        (
            field,
            value[field.name]
            if field.name
            else {name: value[name] for name in names_in(field) if name in value},
        )
        for field in given
    ]
