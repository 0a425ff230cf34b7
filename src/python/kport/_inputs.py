"""kportcc's record of all that it has read or looked for, as in its base/inputs.h."""

from __future__ import annotations

import errno
import functools
import hashlib
import os
import stat
import struct
from typing import NamedTuple

PATH = 0
LISTING = 1
PROGRAM = 2
WORKING_FOLDER = 3
TIME = 4
TIME_IN_SOURCE = 5
HEAD = struct.Struct("=IiQQqQQQ")


class Answer(NamedTuple):
    kind: int = 0  # the S_IFMT of its mode, or minus the errno
    device: int = 0
    inode: int = 0
    seconds: int = 0
    real_path: bytes = b""
    content: bytes = b""


Question = tuple[int, bytes]
Inputs = dict[Question, Answer]


@functools.lru_cache(maxsize=2048)
def shared(content: bytes) -> bytes:
    """Most modules read the same headers, and each keeps them."""
    return content


def pack(inputs: Inputs) -> bytes:
    return b"".join(
        HEAD.pack(what, *answer[:4], len(path), len(answer.real_path), len(answer.content))
        + b"\0".join((path, answer.real_path, answer.content, b""))
        for (what, path), answer in inputs.items()
    )


def unpack(record: bytes) -> Inputs:
    inputs, at = {}, 0
    while at < len(record):
        what, kind, device, inode, seconds, *sizes = HEAD.unpack_from(record, at)
        at += HEAD.size
        texts = []
        for size in sizes:
            texts.append(record[at : at + size])
            at += size + 1
        inputs[what, texts[0]] = Answer(kind, device, inode, seconds, texts[1], shared(texts[2]))
    return inputs


def look_at(path: bytes) -> Answer:
    mode = os.stat(path).st_mode
    if stat.S_ISFIFO(mode):
        # Only kportcc may take what is in it, so this matches no record.
        return Answer(-errno.ESPIPE)
    file = os.open(path, os.O_RDONLY if stat.S_ISREG(mode) else os.O_PATH)
    try:
        status = os.fstat(file)
        content = shared(os.read(file, status.st_size)) if stat.S_ISREG(mode) else b""
        # Many times as quick as os.path.realpath.
        real_path = os.readlink(b"/proc/self/fd/%d" % file)
    finally:
        os.close(file)
    return Answer(stat.S_IFMT(mode), status.st_dev, status.st_ino, int(status.st_mtime), real_path, content)


def ask(what: int, path: bytes) -> Answer:
    """The answer that kportcc would get now."""
    try:
        if what == PATH:
            return look_at(path)
        if what == LISTING:
            return Answer(content=b"".join(name + b"/" for name in sorted(os.listdir(path))))
        if what == PROGRAM:
            status = os.stat(path)
            seconds, rest = divmod(status.st_mtime_ns, 10**9)
            return Answer(content=b"%d %d.%09d %d" % (status.st_size, seconds, rest, status.st_ino))
        return Answer(content=os.getcwdb())
    except OSError as error:
        return Answer(-(error.errno or errno.EIO))


def fingerprint(inputs: Inputs) -> str:
    """Of a file's identity it has only which other paths lead to it, as `#pragma once` asks."""
    digest, identities = hashlib.sha256(), dict[tuple[int, int], int]()
    for answer in inputs.values():
        identity = identities.setdefault((answer.device, answer.inode), len(identities))
        digest.update(b"%d %d %d %s\0" % (answer.kind, identity, len(answer.content), answer.real_path))
        digest.update(answer.content)
    return digest.hexdigest()
