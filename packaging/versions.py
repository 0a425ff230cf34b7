"""Gives the symbol versions of a bundled libstdc++ and libgcc names of their own, in lower case.

auditwheel judges by a version's name alone, so it takes any GLIBCXX for a demand on the system's library."""

import pathlib
import re
import struct
from collections.abc import Iterator

from elftools.elf.elffile import ELFFile  # type: ignore[import-not-found,unused-ignore]
from elftools.elf.hash import ELFHashTable  # type: ignore[import-not-found,unused-ignore]

PRIVATE = re.compile(rb"(GLIBCXX|CXXABI|GCC)_[^\0]*")


def word(data: bytearray, at: int) -> int:
    return int(struct.unpack_from("<I", data, at)[0])


def chain(data: bytearray, at: int, link: int) -> Iterator[int]:
    """Each record has the distance to the next at `link`."""
    yield at
    while step := word(data, at + link):
        at += step
        yield at


def versions_in(data: bytearray, needed: int | None, defined: int | None) -> Iterator[tuple[int, int]]:
    """Where each has its hash, and the offset of its name."""
    for library in chain(data, needed, 12) if needed else ():
        yield from ((at, at + 8) for at in chain(data, library + word(data, library + 8), 12))
    for at in chain(data, defined, 16) if defined else ():
        yield at + 8, at + word(data, at + 12)


def make_private(binary: pathlib.Path) -> None:
    with binary.open("rb") as file:
        starts = {section.name: section["sh_offset"] for section in ELFFile(file).iter_sections()}
    before = bytearray(binary.read_bytes())
    after = before.copy()
    for hash_at, name_at in versions_in(before, starts.get(".gnu.version_r"), starts.get(".gnu.version_d")):
        if found := PRIVATE.match(before, starts[".dynstr"] + word(before, name_at)):
            after[found.start() : found.end()] = found[0].lower()
            struct.pack_into("<I", after, hash_at, ELFHashTable.elf_hash(bytes(found[0].lower())))
    binary.write_bytes(after)
