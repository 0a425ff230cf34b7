"""How soon the generators find the fault behind each quirk for a wrong value.

All quirks whose faults are still to be found are off together. A program that then goes wrong counts for a quirk if it
also goes wrong with that one alone off, and is right with all on."""

import re
import subprocess
from collections.abc import Iterator, Sequence

from .images import SOURCE, Image
from .programs import Batch
from .trials import KPORT_OPT, Fault, Quirk, faults_of


def images_that_show(name: str) -> tuple[str, ...]:
    """As the quirk's own test says. None where that only reads the code, or must turn a second quirk off."""
    [test] = (SOURCE / "tests/quirks").glob(f"{name}.*")
    devices = re.findall(r"FAILS on (\S+): (?:wrong value|crash|hang)", text := test.read_text())
    return () if "--without-quirk" in text else tuple(device.replace("sm_75", "ptx") for device in devices)


def quirks_for_wrong_values() -> list[Quirk]:
    command = [str(KPORT_OPT), "--list-quirks"]
    rows = (line.split("\t") for line in subprocess.check_output(command, text=True).splitlines())
    return [
        Quirk(name, owner == "plugin", images_that_show(name))
        for name, fault, _, owner in rows
        if fault == "wrong value"
    ]


def image_for(quirk: Quirk, images: Sequence[Image]) -> Image | None:
    """One is enough."""
    return next((image for image in images if image.name in quirk.images), None)


def culprits(batch: Batch, image: Image, quirks: list[Quirk]) -> Iterator[tuple[Quirk, Fault]]:
    """Halves the quirks that are off, and keeps only the programs that still go wrong."""
    faults = faults_of(batch, [image], quirks)
    if not faults:
        return
    suspects, half = batch.only([fault.program for fault in faults]), len(quirks) // 2
    if half:
        yield from culprits(suspects, image, quirks[:half])
        yield from culprits(suspects, image, quirks[half:])
        return
    always_wrong = [fault.program for fault in faults_of(suspects, [image])]
    yield from [(quirks[0], fault) for fault in faults if fault.program not in always_wrong][:1]


def sets(quirks: list[Quirk]) -> list[list[Quirk]]:
    """Those that can be off together. The plugin turns off only one of its own at a time."""
    of_plugin = [[quirk] for quirk in quirks if quirk.is_in_plugin]
    of_kportcc = [quirk for quirk in quirks if not quirk.is_in_plugin]
    return [of_kportcc + sum(of_plugin[:1], []), *of_plugin[1:]] if quirks else []


def finds(
    batches: Sequence[Batch], images: Sequence[Image], quirks: Sequence[Quirk]
) -> Iterator[tuple[Quirk, Fault]]:
    """Each quirk at most once, with a program of the first batch that shows its fault."""
    left = list(quirks)
    for batch in batches:
        for image in images:
            for concerned in sets([quirk for quirk in left if image_for(quirk, images) == image]):
                for quirk, fault in culprits(batch, image, concerned):
                    left.remove(quirk)
                    yield quirk, fault
