"""Finds kportcc, and tells it what to compile."""

from __future__ import annotations

import os
import re
import sys
from collections.abc import Iterator, Mapping, Sequence
from typing import Literal

from ._build import Build
from ._code import Code, GrowingCode
from ._device import is_checking
from ._errors import CompileError, Error
from ._module import Module

Source = str | os.PathLike[str]

SUFFIXES = {"c": ".c", "c++": ".cpp", "cuda": ".cu", "hip": ".hip"}
SIGNS_OF_LANGUAGES = {
    "hip": r"<hip/|\bhip(Thread|Block|Grid)(Idx|Dim)_",
    "cuda": r"\b__(global|device|shared|constant)__\b|<cuda\w*\.h>",
    "c++": r'\.hpp\b|\b(template\s*<|namespace\s|class\s|constexpr\s|extern\s*"C")|\w::\w|include\s*<\w+>',
}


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


def advice_on(texts: list[str]) -> str:
    for language, signs in SIGNS_OF_LANGUAGES.items():
        if any(re.search(signs, text) for text in texts):
            return f'\nText is compiled as C. This looks like {language.upper()}, which needs language="{language}"'
    return ""


def compile(
    sources: Source | Sequence[Source],
    language: Literal["c", "c++", "cuda", "hip"] | None = None,
    *,
    flags: Sequence[Source] = (),
    instantiate: Mapping[str, str] | None = None,
    targets: str | Sequence[str] | None = None,
    cache: bool = True,
) -> Module:
    """Compiles text, a path, or a list of those as one module. A str with a line break, a `;` or a `{` is text.

    Text is C unless `language` says otherwise, and a file goes by its suffix. `flags` are kportcc's, a word each.
    `instantiate` makes kernels of templates, as in `{"sum_256": "reduce<float, 256>"}`. Without `targets`, the
    images for other devices than the likely one are built when they are needed. The result is kept on disk, unless
    `cache` is false, until a source, a header or the compiler changes."""
    listed = [sources] if isinstance(sources, str | os.PathLike) else list(sources)
    if not all(isinstance(source, str | os.PathLike) for source in listed) or isinstance(flags, str):
        raise TypeError("compile takes text or paths, and a list of flags")
    if language is not None and language.lower() not in SUFFIXES:
        raise ValueError(f"the language is {language!r}; give {', '.join(SUFFIXES)}")
    words = [
        *(os.fspath(flag) for flag in flags),
        *(["--targets", targets if isinstance(targets, str) else ",".join(targets)] if targets else []),
        *(["--check"] if is_checking() else []),
        *(f"--instantiate={name}={template}" for name, template in (instantiate or {}).items()),
        *(["-x", language.lower()] if language else []),
    ]
    build, texts = Build(find_compiler(), words, cache), []
    for number, source in enumerate(listed, 1):
        if is_text(source):
            texts.append(os.fspath(source))
            build.add_text(
                f"source{number if len(listed) > 1 else ''}{SUFFIXES[(language or 'c').lower()]}", texts[-1]
            )
        else:
            build.add_file(os.fspath(source))
    try:
        is_whole = any(word.startswith("--targets") for word in words)
        return Module(Code(build.blob()) if is_whole else GrowingCode(build))
    except CompileError as error:
        error.args = (f"{error}{'' if language else advice_on(texts)}",)
        raise
