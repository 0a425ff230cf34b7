"""The code of a module, on each device that uses it."""

from __future__ import annotations

import os
import threading
import weakref
from typing import Any

from . import _core
from ._build import Build
from ._device import Device
from ._errors import Error
from ._guess import NVIDIA, likely_target

_pickled: weakref.WeakValueDictionary[bytes, Code] = weakref.WeakValueDictionary()


def revived(name: bytes, blob: bytes) -> Code:
    """A process has each module once, so that all its kernels see the same device variables."""
    return _pickled.get(name) or _pickled.setdefault(name, Code(blob, name))


class Code:
    """Loads a blob on each device when it is first used there."""

    def __init__(self, blob: bytes, name: bytes | None = None) -> None:
        self._name = name or os.urandom(16)
        # It describes every kernel and variable, but may lack the images for some devices.
        self.description = blob
        # By device and variable. A variable may hold the only reference to an array that the kernels use.
        self.arrays: dict[tuple[Device, str], object] = {}
        self.loaded: dict[Device, _core.Handle] = {}

    def __reduce__(self) -> tuple[Any, ...]:
        _pickled[self._name] = self
        return revived, (self._name, self.whole_blob())

    def whole_blob(self) -> bytes:
        """What is saved or pickled. It may have to run the compiler."""
        return self.description

    def on(self, device: Device) -> _core.Handle:
        """It may have to run the compiler, so hold no lock."""
        return self.loaded.get(device) or self.loaded.setdefault(device, self._load(device))

    def _load(self, device: Device) -> _core.Handle:
        return _core.load_module(device._handle, self.description)


class GrowingCode(Code):
    """Starts with the images for the likely device, and builds the others when they are needed."""

    def __init__(self, build: Build) -> None:
        self._build = build
        # By the target that each is for. None has them all.
        self._blobs: dict[str | None, bytes] = {}
        # By process, since a fork may come while another thread builds.
        self._locks: dict[int, threading.RLock] = {}
        super().__init__(self._blob_for(likely_target()))

    def whole_blob(self) -> bytes:
        return self._blob_for(None)

    def _blob_for(self, target: str | None) -> bytes:
        target = NVIDIA if target and target.startswith("sm_") else target
        if blob := self._blobs.get(target) or self._blobs.get(None):
            return blob
        with self._locks.setdefault(os.getpid(), threading.RLock()):
            return self._blobs.get(target) or self._blobs.setdefault(target, self._build.blob(target))

    def _load(self, device: Device) -> _core.Handle:
        try:
            return _core.load_module(device._handle, self._blob_for(device.target))
        except Error as error:
            # A plugin's device may take any image. If it takes none, the error lists them all.
            if error.status != "KP_ERR_NO_IMAGE":
                raise
        return _core.load_module(device._handle, self.whole_blob())
