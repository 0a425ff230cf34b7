"""C's types as a blob describes them, and NumPy's for them."""

from __future__ import annotations

import functools
import itertools
import operator
from typing import Any, NamedTuple, cast

import numpy as np
from numpy.typing import DTypeLike, NDArray

from . import _core

DType = np.dtype[Any]
LETTERS = {"bool": "b", "int": "i", "uint": "u", "float": "f", "complex": "c"}

BFLOAT16_BITS = np.dtype([("bfloat16", "V2")])


@functools.cache
def bfloat16() -> DType:
    """NumPy has none. Without the package that adds it, its arrays can still go from a library to a kernel."""
    try:
        import ml_dtypes  # type: ignore[import-not-found,unused-ignore]
    except ImportError:
        return BFLOAT16_BITS
    return cast(DType, np.dtype(ml_dtypes.bfloat16))


def is_bfloat16(dtype: DType) -> bool:
    return dtype.kind == "V" and (dtype.type.__name__ == "bfloat16" or dtype == BFLOAT16_BITS)


def dtype_of(dtype: DTypeLike) -> DType:
    return bfloat16() if isinstance(dtype, str) and dtype == "bfloat16" else np.dtype(dtype)


def converted(values: object, dtype: DTypeLike | None) -> NDArray[Any]:
    """As `numpy.asarray`, which would take the bits of a bfloat16 for its value."""
    wanted, given = None if dtype is None else dtype_of(dtype), getattr(values, "dtype", None)
    if wanted is not None and (wanted == BFLOAT16_BITS) != (
        isinstance(given, np.dtype) and given == BFLOAT16_BITS
    ):
        raise TypeError("to convert to or from bfloat16, install the package ml_dtypes")
    return np.asarray(values, wanted)


class Field(NamedTuple):
    """A kernel's parameter, or a member of a struct or a union."""

    name: str
    """Its name, or "" if it has none."""
    spelling: str
    """Its type, as the source writes it."""
    type: Type
    """Its type, for a program."""
    offset: int
    """Where it starts, in bytes."""
    size: int
    """Its bytes, also where the type is opaque."""
    first_bit: int
    """Where a bit-field starts in its first byte."""
    bit_count: int
    """The width of a bit-field, or else 0."""


class Types:
    """One blob's. Each is read when it is first wanted, since they may lead in circles."""

    def __init__(self, *owners: object) -> None:
        self._owners = owners
        self._known: dict[int, Type] = {}

    def at(self, address: int) -> Type:
        return self._known.get(address) or self._known.setdefault(address, Type(self, address))

    def fields(self, rows: list[_core.FieldRow]) -> tuple[Field, ...]:
        return tuple(Field(row[0], row[1], self.at(row[2]), *row[3:]) for row in rows)


class Type:
    """The type of a parameter, a field or a device variable."""

    kind: str
    """opaque, bool, int, uint, float, bfloat, complex, pointer, array, struct or union."""
    name: str
    """As C or C++ spells it."""
    size: int
    """In bytes; 0 if it is not known."""
    alignment: int
    """In bytes."""
    points_to_const: bool
    """Whether a pointer's target is `const`."""

    def __init__(self, types: Types, address: int) -> None:
        self._types = types
        row = _core.describe_type(address)
        self.kind, self.name, self.size, self.alignment, self._target, self.points_to_const, self._fields = (
            row
        )

    def __repr__(self) -> str:
        return f"<kport.Type {self.name or self.kind}>"

    @property
    def target(self) -> Type:
        """What a pointer points to, or an array holds."""
        if not self._target:
            raise AttributeError(f"{self.name} is no pointer and no array")
        return self._types.at(self._target)

    @functools.cached_property
    def fields(self) -> tuple[Field, ...]:
        """The members of a struct or a union."""
        return self._types.fields(self._fields)

    @functools.cached_property
    def dtype(self) -> DType:
        """NumPy's type of the same layout. A pointer is a uint64, a bfloat16 its bits, and a bit-field a gap."""
        if self.kind in LETTERS:
            return np.dtype(f"{LETTERS[self.kind]}{self.size}")
        if self.kind in ("pointer", "bfloat"):
            return np.dtype(f"u{self.size}")
        if self.kind == "array":
            element = self.target.dtype
            return np.dtype((element.base, (self.size // self.target.size, *element.shape)))
        if self.kind == "opaque":
            return np.dtype(f"V{self.size}")
        members = self._named_members()
        return np.dtype(
            {
                "names": list(members),
                "formats": [field.type.dtype for field in members.values()],
                "offsets": [field.offset for field in members.values()],
                "itemsize": self.size,
            }
        )

    def _named_members(self) -> dict[str, Field]:
        members: dict[str, Field] = {}
        for field in self.fields:
            inner = {field.name: field._replace(offset=0)} if field.name else field.type._named_members()
            members |= {
                name: each._replace(offset=field.offset + each.offset) for name, each in inner.items()
            }
        return {name: field for name, field in members.items() if not field.bit_count}

    @functools.cached_property
    def _uniform(self) -> tuple[DType, int] | None:
        """Where it is nothing but numbers of one type, as float4 is: that type, and how many."""
        if self.kind not in ("array", "struct"):
            return (self.dtype, 1) if self.kind not in ("union", "opaque") else None
        inner = [self.target] if self.kind == "array" else [field.type for field in self.fields]
        parts = [each._uniform for each in inner]
        if not parts or any(field.bit_count for field in self.fields):
            return None
        first = parts[0]
        if not first or any(not part or part[0] != first[0] for part in parts):
            return None
        is_dense = self.kind == "array" or sum(each.size for each in inner) == self.size
        return (first[0], self.size // first[0].itemsize) if is_dense else None

    @property
    def _first_kind(self) -> str:
        """Of the first number in it."""
        inner = self.target if self.kind == "array" else self.fields[0].type if self.fields else None
        return inner._first_kind if inner else self.kind

    def _is_held_by(self, dtype: DType, shape: tuple[int, ...]) -> bool:
        """Whether such an array is a row of these."""
        if self.kind == "opaque":
            return not dtype.hasobject and dtype.isnative
        if is_bfloat16(dtype):
            return self._first_kind == "bfloat" and self._is_held_by(np.dtype("u2"), shape)
        if self.name == "char" and dtype.kind in "iuS":
            return dtype.itemsize == 1 or dtype.kind == "S"
        if dtype == self.dtype:
            return True
        if self.kind == "array" and self.dtype.base == dtype:
            return shape[-len(self.dtype.shape) :] == self.dtype.shape
        if not self._uniform or self.kind not in ("array", "struct"):
            return False
        part, count = self._uniform
        if part.kind == "f" and count == 2 and dtype.kind == "c":
            return dtype.isnative and dtype.itemsize == self.size
        return dtype == part and count in (1, *itertools.accumulate(reversed(shape), operator.mul))
