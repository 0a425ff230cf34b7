"""Runs kportcc, as often as needed, on the sources as it first read them."""

from __future__ import annotations

import os
import pathlib
import stat
import sys
import warnings

from . import _cache, _core
from ._errors import CompileError, CompileWarning
from ._inputs import PATH, PROGRAM, WORKING_FOLDER, Answer, Inputs, ask, pack, unpack

# Text is a file in kportcc's record alone. No disk can have this folder, so nothing is found by way of it.
TEXT_FOLDER = "/proc/kport"
# Those that kportcc and clang obey, and those that choose their libraries.
VARIABLES = (
    "CPATH",
    "C_INCLUDE_PATH",
    "CPLUS_INCLUDE_PATH",
    "SOURCE_DATE_EPOCH",
    "LD_LIBRARY_PATH",
    "LD_PRELOAD",
)
NO_FOLDER = "the working folder was deleted"


def warn(message: str) -> None:
    """At the caller's line, which may be a launch."""
    level, frame = 1, sys._getframe()
    while frame.f_back and frame.f_globals.get("__package__") == __package__:
        level, frame = level + 1, frame.f_back
    warnings.warn(message, CompileWarning, stacklevel=level)


class Build:
    def __init__(self, compiler: str, flags: list[str], uses_cache: bool) -> None:
        self._compiler, self._arguments, self._uses_cache = compiler, flags, uses_cache
        # Huge pages spare kportcc most of its page faults.
        self._environment = {"GLIBC_TUNABLES": "glibc.malloc.hugetlb=1", **os.environ}
        working_folder = ask(WORKING_FOLDER, b"")
        self._folder = os.fsdecode(working_folder.content)
        self._inputs: Inputs = {(WORKING_FOLDER, b""): working_folder}
        self._texts: list[str] = []
        self._said: set[str] = set()

    def add_file(self, path: str) -> None:
        if not self._folder and not os.path.isabs(path):
            raise CompileError(f"cannot read {path}: {NO_FOLDER}")
        # os.path.abspath would misread `..` after a link.
        self._arguments.append(os.path.join(self._folder, path))

    def add_text(self, name: str, text: str) -> None:
        if not self._texts:
            self._invent(TEXT_FOLDER, stat.S_IFDIR, "")
            self._arguments[:0] = ["-iquote", self._folder] if self._folder else []
        self._invent(f"{TEXT_FOLDER}/{name}", stat.S_IFREG, text)
        self._arguments.append(f"{TEXT_FOLDER}/{name}")
        self._texts.append(text)

    def blob(self, target: str | None = None) -> bytes:
        """With only the images that a device of that target takes, if there is one."""
        arguments = [*self._arguments, *(["--only", target] if target else [])]
        # It may be a script, which kportcc knows nothing of.
        stamp = ask(PROGRAM, os.fsencode(self._compiler)).content.decode()
        variables = [self._environment.get(name) for name in VARIABLES]
        key = [_core.version, self._compiler, stamp, arguments, self._texts, self._folder, variables]
        found = _cache.find(key, self._inputs) if self._uses_cache else None
        blob, said, inputs = found or self._run(arguments)
        if self._uses_cache and not found:
            _cache.store(key, blob, said, inputs)
        self._inputs = self._inputs | inputs
        news = "\n".join(line for line in said.splitlines() if line not in self._said)
        self._said.update(said.splitlines())
        if news and "--report" in arguments:
            print(news)
        elif news:
            warn(news)
        return blob

    def _invent(self, path: str, kind: int, content: str) -> None:
        name = os.fsencode(path)
        self._inputs[PATH, name] = Answer(kind, 0, len(self._inputs), 0, name, os.fsencode(content))

    def _run(self, arguments: list[str]) -> tuple[bytes, str, Inputs]:
        import shutil
        import subprocess
        import tempfile

        # A TemporaryDirectory would also go when a forked process ends, and a pipe would stay open until then.
        scratch = pathlib.Path(tempfile.mkdtemp(prefix="kport-"))
        record, log, blob = scratch / "inputs", scratch / "log", scratch / "module.kpb"
        try:
            record.write_bytes(pack(self._inputs))
            with log.open("wb") as output:
                process = subprocess.Popen(
                    [self._compiler, f"--inputs={record}", *arguments, "-o", str(blob)],
                    stdin=subprocess.DEVNULL,
                    stdout=output,
                    stderr=output,
                    env=self._environment | {"TMPDIR": str(scratch)},
                )
            try:
                process.wait()
            finally:
                process.terminate()
                process.wait()
            said = os.fsdecode(log.read_bytes()).replace(f"{TEXT_FOLDER}/", "").rstrip()
            if process.returncode or not blob.exists():
                said = said or f"kportcc ended with status {process.returncode}"
                raise CompileError(said if self._folder else f"{said}\nNote that {NO_FOLDER}")
            return blob.read_bytes(), said, unpack(record.read_bytes())
        finally:
            shutil.rmtree(scratch, ignore_errors=True)
