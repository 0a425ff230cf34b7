"""Runs kportcc."""

from __future__ import annotations

import os
import pathlib
import re
import sys
import time
import warnings
from collections.abc import Iterator, Mapping, Sequence
from typing import Literal

from . import _cache, _core
from ._device import is_checking
from ._errors import CompileError, CompileWarning, Error
from ._module import Module

Source = str | os.PathLike[str]

SUFFIXES = {"c": ".c", "c++": ".cpp", "cuda": ".cu", "hip": ".hip"}
SEARCH_FLAGS = ("-I", "-isystem", "-iquote")
SEARCH_VARIABLES = ("CPATH", "C_INCLUDE_PATH", "CPLUS_INCLUDE_PATH")


def places_for_compiler(chosen: str | None) -> Iterator[str]:
    if chosen and os.sep in chosen:
        yield chosen
    elif chosen:
        yield from (os.path.join(folder, chosen) for folder in os.get_exec_path())
    else:
        yield os.path.join(os.path.dirname(__file__), "bin", "kportcc")
        for folder in filter(os.path.isabs, sys.path):
            yield os.path.join(folder, "kport_compiler", "bin", "kportcc")
        # This package's own command of that name would only come back here.
        yield from filter(is_binary, (os.path.join(folder, "kportcc") for folder in os.get_exec_path()))


def find_compiler() -> str:
    chosen = os.environ.get("KPORT_COMPILER")
    for place in places_for_compiler(chosen):
        if os.path.isfile(place) and os.access(place, os.X_OK):
            return os.path.abspath(place)
    if chosen:
        raise Error(f"KPORT_COMPILER is '{chosen}', which is no program")
    raise Error(
        "compiling needs kportcc; install the wheel kport-compiler, or name the program in KPORT_COMPILER"
    )


def is_binary(path: str) -> bool:
    try:
        with open(path, "rb") as file:
            return file.read(2) != b"#!"
    except OSError:
        return False


def is_text(source: Source) -> bool:
    return (
        isinstance(source, str)
        and (not source.strip() or any(mark in source for mark in "\n;{"))
        and not os.path.isfile(source)
    )


def named_files(rules: str) -> set[str]:
    """Those that the rules of a Makefile depend on."""
    words = re.findall(r"(?:\\[ #]|\S)+", rules.replace("\\\n", " "))
    return {
        os.path.abspath(re.sub(r"\\([ #])", r"\1", word).replace("$$", "$"))
        for word in words
        if word != "blob:"
    }


def with_rivals(files: set[str], flags: Sequence[str], includers: set[str]) -> set[str]:
    """Adds the places where a new file would be found before one of these."""
    folders = set(includers)
    for flag, following in zip(flags, [*flags, ""][1:], strict=True):
        folders |= {
            os.path.abspath(flag.removeprefix(name) or following)
            for name in SEARCH_FLAGS
            if flag.startswith(name)
        }
    names = {
        os.path.relpath(file, folder)
        for file in files
        for folder in folders
        if file.startswith(folder + os.sep)
    }
    return files | {os.path.join(folder, name) for folder in folders for name in names}


def run_compiler(
    compiler: str, sources: Sequence[Source], suffix: str | None, flags: list[str]
) -> tuple[bytes, str, set[str]]:
    """The blob, the diagnostics, and the files that were read."""
    import subprocess
    import tempfile

    with tempfile.TemporaryDirectory(prefix="kport-") as scratch:
        paths, folders = [], []
        for number, source in enumerate(sources, 1):
            stem = os.path.join(scratch, f"source{number if len(sources) > 1 else ''}")
            if is_text(source):
                paths.append(stem + (suffix or ".c"))
                pathlib.Path(paths[-1]).write_bytes(os.fsencode(source))
                folders += ["-iquote", os.getcwd()]
            elif suffix and not os.fspath(source).lower().endswith(suffix):
                # kportcc goes by the name.
                paths.append(os.path.join(scratch, f"{number}-{os.path.basename(source)}{suffix}"))
                pathlib.Path(paths[-1]).write_bytes(pathlib.Path(source).read_bytes())
                folders += ["-iquote", os.path.dirname(os.path.abspath(source))]
            else:
                paths.append(os.path.abspath(source))
        blob, rules = pathlib.Path(scratch, "module.kpb"), pathlib.Path(scratch, "module.d")
        command = [
            compiler,
            *folders,
            *flags,
            *paths,
            "-o",
            str(blob),
            "-MD",
            "-MF",
            str(rules),
            "-MT",
            "blob",
        ]
        with subprocess.Popen(
            command, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, stderr=subprocess.STDOUT
        ) as process:
            try:
                said = os.fsdecode(process.communicate()[0]).replace(scratch + os.sep, "").rstrip()
            except BaseException:
                process.terminate()
                raise
        if process.returncode or not blob.exists():
            raise CompileError(said or f"kportcc ended with status {process.returncode}")
        files = {
            file
            for file in named_files(os.fsdecode(rules.read_bytes()))
            if not file.startswith(scratch + os.sep)
        }
        return blob.read_bytes(), said, files


def compile(
    sources: Source | Sequence[Source],
    language: Literal["c", "c++", "cuda", "hip"] | None = None,
    *,
    flags: Sequence[Source] = (),
    instantiate: Mapping[str, str] | None = None,
    targets: str | None = None,
    cache: bool = True,
) -> Module:
    """Compiles text, a path, or a list of those as one module. A str with a line break, a `;` or a `{` is text.

    Text is C unless `language` says otherwise, and a file goes by its suffix. `flags` are kportcc's, a word each.
    `instantiate` makes kernels of templates, as in `{"sum_256": "reduce<float, 256>"}`. `targets="host"` is the
    quickest. The result is kept on disk, unless `cache` is false, until a source, a header or the compiler changes."""
    listed = [sources] if isinstance(sources, str | os.PathLike) else list(sources)
    if not all(isinstance(source, str | os.PathLike) for source in listed) or isinstance(flags, str):
        raise TypeError("compile takes text or paths, and a list of flags")
    if language is not None and language.lower() not in SUFFIXES:
        raise ValueError(f"the language is {language!r}; give {', '.join(SUFFIXES)}")
    suffix = SUFFIXES[language.lower()] if language else None
    words = [
        *(os.fspath(flag) for flag in flags),
        *(["--targets", targets] if targets else []),
        *(["--check"] if is_checking() else []),
    ]
    words += [f"--instantiate={name}={template}" for name, template in (instantiate or {}).items()]
    compiler, started = find_compiler(), time.time_ns()
    status, paths = os.stat(compiler), {os.path.abspath(source) for source in listed if not is_text(source)}
    key = [
        [_core.version, compiler, status.st_size, status.st_mtime_ns],
        [source if is_text(source) else [os.path.abspath(source)] for source in listed],
        [suffix, words, os.getcwd(), [os.environ.get(name) for name in SEARCH_VARIABLES]],
    ]
    if cache and (found := _cache.find(key)):
        blob, said = found
    else:
        blob, said, files = run_compiler(compiler, listed, suffix, words)
        files |= paths
        # A file that changed meanwhile, or whose name was misread, would be taken for the one that was compiled.
        if cache and all(os.path.exists(file) and os.stat(file).st_ctime_ns < started for file in files):
            _cache.store(
                key, with_rivals(files, words, {os.getcwd(), *map(os.path.dirname, paths)}), blob, said
            )
    if said and "--report" in words:
        print(said)
    elif said:
        warnings.warn(said, CompileWarning, stacklevel=2)
    return Module(blob)
