"""The code of a module, on each device that uses it."""

from __future__ import annotations

from . import _core
from ._device import Device


class Code:
    """Loads a blob on each device when it is first used there."""

    def __init__(self, blob: bytes) -> None:
        # It describes every kernel and variable, but may lack the images for some devices.
        self.description = blob
        self.variables: list[object] = []
        self.loaded: dict[Device, _core.Handle] = {}

    def whole_blob(self) -> bytes:
        """What is saved or pickled. It may have to run the compiler."""
        return self.description

    def on(self, device: Device) -> _core.Handle:
        """It may have to run the compiler, so hold no lock."""
        return self.loaded.get(device) or self.loaded.setdefault(device, self._load(device))

    def _load(self, device: Device) -> _core.Handle:
        return _core.load_module(device._handle, self.description)
