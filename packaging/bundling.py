"""Copies what kport's binaries need from conda-forge's packages and from Debian's, with the licences."""

import json
import os
import pathlib
import re
import shutil
import subprocess
import sys
from collections.abc import Iterable

from versions import make_private

Path = pathlib.Path
GLIBC = re.compile(r"(ld-linux[\w-]*|lib(c|m|dl|rt|pthread|util))\.so")


def run(*command: object) -> str:
    done = subprocess.run([str(word) for word in command], stdout=subprocess.PIPE, text=True, check=False)
    if done.returncode:
        sys.exit(f"{done.stdout}dist: this failed: {' '.join(map(str, command))}")
    return done.stdout


def is_elf(path: Path) -> bool:
    if path.is_symlink() or not path.is_file():
        return False
    with path.open("rb") as file:
        return file.read(4) == b"\x7fELF"


def copy(source: Path, to: Path) -> Path:
    to.parent.mkdir(parents=True, exist_ok=True)
    shutil.copy(source, to)
    return to


class Bundle:
    """Gathers into one tree, and notes each package that it takes from under `licences`."""

    def __init__(self, environment: Path, licences: Path) -> None:
        self.environment, self.licences = environment, licences
        packages = [json.loads(path.read_text()) for path in environment.glob("conda-meta/*.json")]
        self.package_of = {file: package for package in packages for file in package["files"]}

    def note(self, name: str, origin: str, notices: Iterable[Path]) -> None:
        if (self.licences / name).exists():
            return
        if not [copy(path, self.licences / name / path.name) for path in notices if path.is_file()]:
            raise FileNotFoundError(f"{name} has no licence file on this machine")
        (self.licences / name / "ORIGIN").write_text(origin + "\n")

    def credit(self, name: str) -> Path:
        """Gives the file as its package has it, since the installed one may hold this machine's paths."""
        file = str((self.environment / name).resolve().relative_to(self.environment.resolve()))
        package = self.package_of[file]
        unpacked = Path(package["link"]["source"])
        origin = f"conda-forge's {package['name']} {package['version']}, build {package['build']}: {package['license']}."
        # gcc's libraries have only the exception to their licence.
        notices = [*unpacked.glob("info/licenses/**/*"), *unpacked.glob("share/licenses/**/*")]
        notices += [Path("/usr/share/common-licenses/GPL-3")] * ("GPL-3" in package["license"])
        self.note(
            package["name"], origin + " Its feedstock at github.com/conda-forge names the source.", notices
        )
        return unpacked / file

    def take(self, name: str, to: Path) -> Path:
        return copy(self.credit(name), to)

    def take_from_debian(self, package: str, pattern: str, folder: Path) -> None:
        """The files that match, each under the name that the pattern's last group gives."""
        for line in run("dpkg", "--listfiles", package).splitlines():
            if (found := re.fullmatch(pattern, line)) and Path(line).is_file():
                copy(Path(line), folder / found.groups()[-1])
        version = run("dpkg-query", "--show", "--showformat=${Version}", package)
        notice = Path("/usr/share/doc", package, "copyright")
        texts = re.findall(r"/usr/share/common-licenses/[\w.-]*\w", notice.read_text())
        self.note(
            package,
            f"Debian's {package} {version}. snapshot.debian.org has the source.",
            [notice, *map(Path, texts)],
        )

    def link(self, binary: Path, folder: Path, own: Path | None = None, keep: str = "") -> None:
        """Has the binary find all but glibc in `folder`, or in `own`, where kport's libraries are.

        Each library but `keep` gets a name of its own, so that it never stands in for another one in a process."""
        for needed in run("patchelf", "--print-needed", binary).split():
            if GLIBC.match(needed) or "kport" in needed:
                continue
            name = needed if needed == keep else needed.replace(".so", "-kport.so", 1)
            if not (folder / name).exists():
                run("patchelf", "--set-soname", name, self.take(f"lib/{needed}", folder / name))
                self.link(folder / name, folder)
            run("patchelf", "--replace-needed", needed, name, binary)
        make_private(binary)
        places = [os.path.relpath(each, binary.parent) for each in (own, folder) if each]
        run("patchelf", "--set-rpath", ":".join(f"$ORIGIN/{place}" for place in places), binary)
        # The search path that this replaced may still lie in the file, unused.
        old = os.fsencode(self.environment / "lib")
        binary.write_bytes(binary.read_bytes().replace(old, b"X" * len(old)))
