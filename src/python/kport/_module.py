"""A blob, with its kernels and device variables."""

from __future__ import annotations

import operator
import os
import pathlib
from collections.abc import Iterator, Mapping
from types import MappingProxyType
from typing import Any

import numpy as np

from . import _core
from ._arguments import Packer, plain_parameter, require_apart
from ._code import Code
from ._device import Device, Queue, queue_for
from ._errors import Error
from ._layout import HostArray, address_of
from ._transfer import run
from ._types import DType, Field, Type, Types


class Kernel(_core.Kernel):
    """`kernel[launch](arguments..., queue=None)` runs it, and so do `kernel[blocks, threads](arguments...)` and
    `kernel[blocks, threads, queue, shared_bytes](arguments...)`, where None is the current queue.

    With kport's arrays alone the call only enqueues the work. With any other array it is done when the call returns."""

    name: str
    """As the module knows it."""
    rank: int
    """How many axes its launches have."""
    parameters: tuple[Field, ...]
    """Without the `kp_acc`."""

    def __init__(
        self,
        code: Code,
        name: str,
        source: str,
        rank: int,
        parameters: tuple[Field, ...],
        restrict_offsets: list[int],
        has_dynamic_shared: bool,
    ) -> None:
        self._are_restrict = [parameter.offset in restrict_offsets for parameter in parameters]
        self._has_dynamic_shared = has_dynamic_shared
        self._code, self.name, self.rank, self.parameters = code, name, rank, parameters
        self._handles: dict[Device, _core.Handle] = {}
        self._prepared_for: Device | None = None
        listed = ", ".join(p.spelling + " " * (not p.spelling.endswith("*")) + p.name for p in parameters)
        self._signature = f"{name}({listed})"
        self.__doc__ = f"{self._signature}\n\nA kernel of rank {rank}{source and ', from ' + source}.\n\n    {Kernel.__doc__}"

    def __repr__(self) -> str:
        return f"<kport.Kernel {self._signature}>"

    def __reduce__(self) -> tuple[Any, ...]:
        return operator.getitem, (Module(self._code), self.name)

    def __call__(self, *arguments: object, **named: object) -> None:
        raise TypeError(f"a kernel needs a launch, as in {self.name}[kport.over(n)](...)")

    def _in_order(self, arguments: tuple[object, ...], named: dict[str, object]) -> tuple[object, ...]:
        rest = [parameter.name for parameter in self.parameters[len(arguments) :]]
        if len(arguments) + len(named) != len(self.parameters):
            raise TypeError(
                f"{self._signature} takes {len(self.parameters)} arguments, not {len(arguments) + len(named)}"
            )
        if missing := [name for name in rest if name not in named]:
            raise TypeError(f"{self._signature} got no '{missing[0]}', but {', '.join(named)}")
        return (*arguments, *(named[name] for name in rest))

    def _handle_on(self, device: Device) -> _core.Handle:
        handle = self._handles.get(device) or self._handles.setdefault(
            device, _core.find_kernel(self._code.on(device), self.name)
        )
        if self._prepared_for is not device:
            plain = vars(self).setdefault(
                "_plain", tuple(map(plain_parameter, self.parameters, self._are_restrict))
            )
            self._prepare(handle, device._handle, plain, self._has_dynamic_shared)
            self._prepared_for = device
        return handle

    def _launch(
        self,
        launch: _core.Launch,
        given: Queue | None,
        arguments: tuple[object, ...],
        keywords: dict[str, Any] | None,
    ) -> None:
        named = dict(keywords or {})
        if given is not None and named.get("queue") is not None:
            raise TypeError(f"{self.name} got a queue in its brackets, and one as `queue=`")
        queue = queue_for(named.pop("queue", None) or given)
        if self._has_dynamic_shared and not launch._names_shared_bytes:
            raise ValueError(
                f"{self.name} uses dynamic shared memory; give its size, as in "
                f"{self.name}[blocks, threads, None, shared_bytes] or kport.over(n, shared_bytes=size)"
            )
        packers = [Packer(queue, parameter.size) for parameter in self.parameters]
        for number, value in enumerate(self._in_order(arguments, named)):
            parameter = self.parameters[number]
            what = f"{self.name}: {parameter.name or f'argument {number + 1}'}"
            packers[number].put(value, parameter.type, 0, parameter.size, what)
        places = [(packer, offset, use) for packer in packers for offset, use in packer.places]
        uses = [use for _, _, use in places]
        for packer, is_restrict in zip(packers, self._are_restrict, strict=True):
            if is_restrict and packer.places:
                require_apart(packer.places[0][1], uses)
        handle = self._handle_on(queue.device)

        def enqueue(queue: Queue, addresses: list[int]) -> None:
            for (packer, offset, _), address in zip(places, addresses, strict=True):
                packer.bytes[offset : offset + 8] = address.to_bytes(8, "little")
            _core.launch(queue, handle, launch, tuple(bytes(packer.bytes) for packer in packers))

        if queue._graph:
            # Its variables may hold the only references to arrays.
            queue._graph._kept.add(self._code)
        run(queue, uses, enqueue)


class Variable:
    """A `KP_DEVICE_GLOBAL` or `KP_DEVICE_CONSTANT` variable. Each device has its own."""

    name: str
    """As the module knows it."""
    type: Type
    """Its type."""

    def __init__(self, code: Code, name: str, described: Type, size: int) -> None:
        self._code, self.name, self.type, self._size = code, name, described, size

    def __repr__(self) -> str:
        return f"<kport.Variable {self.name}: {self.type.name or self._size}>"

    def __reduce__(self) -> tuple[Any, ...]:
        return operator.getitem, (Module(self._code), self.name)

    def read(self, queue: Queue | None = None) -> Any:
        """Waits for `queue`, or else for each queue of the current device, and gives the value as NumPy's."""
        chosen, host = queue_for(queue), np.empty(self._size, np.uint8)
        chosen._refuse_capture("reading a variable")
        (queue or chosen.device).wait()
        self._copy(chosen, host, False)
        return np.ndarray((), self.type.dtype, host)[()] if self.type.size == self._size else host

    def write(self, value: object, queue: Queue | None = None) -> None:
        """Sets it, in the queue's order, to what a parameter of its type would take, and waits."""
        queue = queue_for(queue)
        queue._refuse_capture("writing a variable")
        packer = Packer(queue, self._size)
        packer.put(value, self.type, 0, self._size, self.name)
        for offset, use in packer.places:
            if use.is_foreign:
                raise TypeError(f"{self.name} outlasts the call, so a pointer in it takes only a kport array")
            packer.bytes[offset : offset + 8] = address_of(use.array).to_bytes(8, "little")
        self._copy(queue, np.frombuffer(packer.bytes, np.uint8), True)
        self._code.arrays[queue.device, self.name] = packer.places

    def _copy(self, queue: Queue, host: HostArray, is_write: bool) -> None:
        guard = _core.guard(host)
        module = self._code.on(queue.device)
        queue._enqueue(_core.copy_variable, module, self.name, address_of(host), self._size, is_write)
        queue.wait()
        del guard


class Module:
    """The bytes of a `.kpb` file. Its kernels and variables are attributes, and also `module["name"]`.

    It opens no device until it is used, and it can be pickled."""

    _code: Code
    _members: dict[str, Kernel | Variable]

    def __init__(self, blob: bytes | Code) -> None:
        code = blob if isinstance(blob, Code) else Code(bytes(blob))
        handle, kernels, variables = _core.read_blob(code.description)
        types = Types(handle, code.description)
        members: dict[str, Kernel | Variable] = {
            name: Variable(code, name, types.at(address), size) for name, address, size in variables
        }
        members |= {
            name: Kernel(code, name, source, rank, types.fields(rows), offsets, has_shared)
            for name, source, rank, rows, offsets, has_shared in kernels
        }
        vars(self).update(
            members, _code=code, _members=members, __doc__="\n".join(map(repr, members.values()))
        )

    @property
    def kernels(self) -> Mapping[str, Kernel]:
        """Its kernels, by name."""
        return MappingProxyType(
            {name: each for name, each in self._members.items() if isinstance(each, Kernel)}
        )

    @property
    def variables(self) -> Mapping[str, Variable]:
        """Its device variables, by name."""
        return MappingProxyType(
            {name: each for name, each in self._members.items() if isinstance(each, Variable)}
        )

    def dtype(self, name: str) -> DType:
        """NumPy's type for a struct that a parameter or a variable leads to, by its name in C."""
        found = next(
            (each for each in self._structs() if name in (each.name, each.name.partition(" ")[2])), None
        )
        if not found:
            raise KeyError(
                f"the module has no struct '{name}'; it has: {', '.join(each.name for each in self._structs()) or 'none'}"
            )
        return found.dtype

    def save(self, path: str | os.PathLike[str]) -> None:
        """Writes the `.kpb` file, which `load` takes without a compiler."""
        pathlib.Path(path).write_bytes(self._code.whole_blob())

    def __getitem__(self, name: str) -> Any:
        return self._members[name]

    def __getattr__(self, name: str) -> Any:
        raise AttributeError(
            f"the module has no '{name}'; it has: {', '.join(vars(self).get('_members', ()))}"
        )

    def __setattr__(self, name: str, value: object) -> None:
        raise AttributeError(f"a module cannot be changed; a device variable has {name}.write(value)")

    def __repr__(self) -> str:
        return f"<kport.Module with {', '.join(self._members)}>"

    def __reduce__(self) -> tuple[type[Module], tuple[Code]]:
        return Module, (self._code,)

    def _structs(self) -> Iterator[Type]:
        found = [p.type for kernel in self.kernels.values() for p in kernel.parameters] + [
            v.type for v in self.variables.values()
        ]
        seen = set()
        for each in found:
            if each not in seen:
                seen.add(each)
                found += (
                    [each.target]
                    if each.kind in ("pointer", "array")
                    else [field.type for field in each.fields]
                )
                if each.fields:
                    yield each


def load(path: str | os.PathLike[str]) -> Module:
    """The module in a `.kpb` file. It holds native code, so trust it as you would a shared library."""
    try:
        return Module(pathlib.Path(path).read_bytes())
    except Error as error:
        error.args = (f"{os.fspath(path)}: {error}",)
        raise
