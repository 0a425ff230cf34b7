"""Blobs on disk. An entry lists the files that it was made from, and serves only while they are the same."""

from __future__ import annotations

import contextlib
import hashlib
import json
import os
import pathlib
from collections.abc import Iterable

MOST_BYTES = 256 << 20
SEAL_BYTES = hashlib.sha256().digest_size


def digest_of(path: str) -> str | None:
    try:
        with open(path, "rb") as file:
            return hashlib.sha256(file.read()).hexdigest()
    except OSError:
        return None


def folder() -> pathlib.Path:
    """A blob is native code, so nobody else may be able to write here."""
    home = os.environ.get("XDG_CACHE_HOME", "")
    path = pathlib.Path(home if os.path.isabs(home) else os.path.expanduser("~/.cache"), "kport", "python")
    for each in (path.parent, path):
        if each.is_absolute():
            each.mkdir(0o700, parents=True, exist_ok=True)
        status = each.stat()
        if status.st_uid != os.geteuid() or status.st_mode & 0o022:
            raise PermissionError(each)
    return path


def entry_for(key: object) -> pathlib.Path:
    return folder() / hashlib.sha256(json.dumps(key).encode()).hexdigest()


def find(key: object) -> tuple[bytes, str] | None:
    """The blob, and what the compiler said."""
    try:
        path = entry_for(key)
        content = path.read_bytes()
    except OSError:
        return None
    if hashlib.sha256(content[SEAL_BYTES:]).digest() != content[:SEAL_BYTES]:
        return None
    head, blob = content[SEAL_BYTES:].split(b"\n", 1)
    files, diagnostics = json.loads(head)
    if any(digest_of(name) != digest for name, digest in files.items()):
        return None
    with contextlib.suppress(OSError):
        os.utime(path)
    return blob, diagnostics


def store(key: object, files: Iterable[str], blob: bytes, diagnostics: str) -> None:
    import tempfile

    content = json.dumps([{name: digest_of(name) for name in files}, diagnostics]).encode() + b"\n" + blob
    with contextlib.suppress(OSError):
        path = entry_for(key)
        with tempfile.NamedTemporaryFile(dir=path.parent, delete=False) as file:
            file.write(hashlib.sha256(content).digest() + content)
        os.replace(file.name, path)
        trim(path.parent)


def trim(cache: pathlib.Path) -> None:
    """Those that were used last stay."""
    total = 0
    for status, path in sorted(
        ((path.stat(), path) for path in cache.iterdir()), key=lambda pair: -pair[0].st_mtime
    ):
        total += status.st_size
        if total > MOST_BYTES:
            path.unlink()
