"""Blobs on disk. An entry lists all that kportcc asked, and serves only while the answers are the same."""

from __future__ import annotations

import contextlib
import hashlib
import json
import os
import pathlib

from ._inputs import TIME, TIME_IN_SOURCE, Inputs, ask, fingerprint

MOST_BYTES = 256 << 20
SEAL_BYTES = hashlib.sha256().digest_size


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


def find(key: object, known: Inputs) -> tuple[bytes, str, Inputs] | None:
    """The blob, what the compiler said, and its inputs. Those that are known hold, whatever is on disk."""
    try:
        path = entry_for(key)
        content = path.read_bytes()
    except OSError:
        return None
    if hashlib.sha256(content[SEAL_BYTES:]).digest() != content[:SEAL_BYTES]:
        return None
    head, blob = content[SEAL_BYTES:].split(b"\n", 1)
    listed, expected, diagnostics = json.loads(head)
    questions = [(what, os.fsencode(name)) for what, name in listed]
    inputs = {question: known.get(question) or ask(*question) for question in questions}
    if fingerprint(inputs) != expected:
        return None
    with contextlib.suppress(OSError):
        os.utime(path)
    return blob, diagnostics, inputs


def store(key: object, blob: bytes, diagnostics: str, inputs: Inputs) -> None:
    if (TIME_IN_SOURCE, b"") in inputs:
        return
    lasting = {question: answer for question, answer in inputs.items() if question[0] != TIME}
    listed = [(what, os.fsdecode(name)) for what, name in lasting]
    content = json.dumps([listed, fingerprint(lasting), diagnostics]).encode() + b"\n" + blob
    with contextlib.suppress(OSError):
        path = entry_for(key)
        draft = path.with_name(os.urandom(16).hex())
        try:
            with open(os.open(draft, os.O_WRONLY | os.O_CREAT, 0o600), "wb") as file:
                file.write(hashlib.sha256(content).digest() + content)
            draft.replace(path)
        finally:
            draft.unlink(missing_ok=True)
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
