"""Runs generated programs on kport's images, against gcc."""

import argparse
import collections
import sys

from . import bodies, grids, proof
from .images import BUILD, IMAGES, Image
from .programs import batches
from .trials import NEEDED, Quirk, faults_of


def run(first: int, count: int, images: list[Image], without: list[Quirk]) -> bool:
    """print each seed that goes wrong"""
    kinds: collections.Counter[str] = collections.Counter()
    wrong = set()
    for batch in batches(first, count):
        kinds[f"bodies in .{batch.language.value}" if batch.language else "with barriers"] += len(
            batch.programs
        )
        for fault in faults_of(batch, images, without):
            print(fault, flush=True)
            wrong.add(fault.program.seed)
    counts = ", ".join(f"{number} {kind}" for kind, number in kinds.items())
    print(
        f"{len(wrong)} of {count} programs went wrong ({counts}) on {', '.join(image.name for image in images)}"
    )
    return not wrong


def prove(first: int, count: int, images: list[Image], without: list[Quirk]) -> bool:
    """count the programs until each quirk's fault is found; 9 in 10 must be"""
    named = without or proof.quirks_for_wrong_values()
    quirks = [quirk for quirk in named if proof.image_for(quirk, images)]
    left = list(quirks)
    for quirk, fault in proof.finds(batches(first, count), images, quirks):
        print(
            f"{quirk.name}: program {fault.program.seed - first + 1}, {str(fault).splitlines()[0]}",
            flush=True,
        )
        left.remove(quirk)
    for quirk in named:
        if quirk in left or quirk not in quirks:
            print(f"{quirk.name}: {'not found' if quirk in left else 'no run on these images can show it'}")
    print(f"found {len(quirks) - len(left)} of {len(quirks)} within {count} programs")
    return 10 * len(left) <= len(quirks) > 0


def show(first: int, count: int, images: list[Image], without: list[Quirk]) -> bool:
    """print the source"""
    for batch in batches(first, count):
        print(f"// kportcc {' '.join(batch.flags)} {batch.file}\n{batch.source()}")
    return True


def shrink(first: int, count: int, images: list[Image], without: list[Quirk]) -> bool:
    """print the source of a seed that goes wrong, without the statements that it does not take for that"""
    [batch] = batches(first, 1)
    faults, kernel = faults_of(batch, images, without), batch.programs[0].kernel
    if not faults:
        sys.exit(f"seed {first} does not go wrong")
    if isinstance(kernel, bodies.Kernel | grids.Kernel):
        for statement in list(kernel.statements):
            before = kernel.statements
            kernel.statements = [other for other in before if other is not statement]
            if not (fewer := faults_of(batch, [faults[0].image], without)):
                kernel.statements = before
            faults = fewer or faults
    print(f"// kportcc {' '.join(batch.flags)} {batch.file}\n{batch.source()}/* {faults[0]} */")
    return True


def main() -> int:
    images = {image.name: image for image in IMAGES}
    parser = argparse.ArgumentParser(prog="python3 tests/net", description=__doc__)
    commands = parser.add_subparsers(required=True)
    for command, count in {run: 200, prove: 500, show: 1, shrink: 1}.items():
        sub = commands.add_parser(command.__name__, help=command.__doc__)
        sub.set_defaults(command=command)
        sub.add_argument("seed", type=int, nargs="?", default=0, help="the first")
        sub.add_argument("--programs", type=int, default=count, help=f"{count} unless given")
        sub.add_argument("--on", nargs="+", choices=images, default=[*images], help="all unless given")
        sub.add_argument("--without-quirk", nargs="+", default=[], metavar="NAME")
    options = parser.parse_args()
    if options.command != show and (missing := [str(path) for path in NEEDED if not path.exists()]):
        parser.error(f"{missing[0]} is missing; `ninja -C {BUILD}` builds it")
    known = {quirk.name: quirk for quirk in proof.quirks_for_wrong_values()} if options.without_quirk else {}
    if unknown := set(options.without_quirk) - set(known):
        parser.error(f"no quirk for a wrong value is named {unknown.pop()}")
    without = [known[name] for name in options.without_quirk]
    return not options.command(options.seed, options.programs, [images[name] for name in options.on], without)
