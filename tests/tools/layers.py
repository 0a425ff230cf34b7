"""Usage: layers.py ROOT. Fails on an include that leads up the layers, or out of a part that may not know another."""

import pathlib
import re
import sys

# From the bottom up. A folder may include its own files, and those of the folders before it.
LAYERS = {
    "src/core": ["base", "device", "queue", "memory", "module", "launch", "graph", "check", "watch", "open"],
    "src/kportcc": ["base", "ir", "front", "link", "analyse", "lower", "emit", "cpu", "gpu", "driver", "opt"],
}
# Neighbours that know nothing of each other.
APART = [("src/core/watch", "src/core/check"), ("src/kportcc/gpu", "src/kportcc/cpu")]
# What else each part may include, besides <kport/...> and the headers that lie directly in src and plugins.
USES: dict[str, list[str]] = {
    "src/algorithms": [],
    "src/blob": [],
    "src/cli": ["src/blob", "src/tool", "plugins/cpu"],
    "src/core": ["src/blob", "src/os"],
    "src/kportcc": ["src/blob", "src/quirks", "src/tool"],
    "src/os": [],
    "src/python": ["src/blob"],
    "src/quirks": ["src/kportcc/base", "src/kportcc/ir", "src/tool"],
    "src/selftest": [],
    "src/tool": ["src/blob"],
    "plugins/cpu": ["src/os"],
    "plugins/cuda": ["plugins/gpu"],
    "plugins/gpu": ["src/os"],
    "plugins/hip": ["plugins/gpu", "src/os"],
    "plugins/omp": ["plugins/cpu", "src/os"],
    "plugins/opencl": ["src/blob", "src/os", "src/quirks"],
    "plugins/pthreads": ["plugins/cpu", "src/os"],
}


def folder(path: pathlib.Path, depth: int) -> str:
    return "/".join(path.parent.parts[:depth])


def objection(source: pathlib.Path, header: pathlib.Path) -> str | None:
    part, other = folder(source, 2), folder(header, 2)
    if part != other:
        is_allowed = "/" not in other or any(map(header.is_relative_to, USES.get(part, ["src/os"])))
        return None if is_allowed else f"{part} may not use {other}"
    if part not in LAYERS:
        return None
    order = [f"{part}/{name}" for name in LAYERS[part]]
    own, used = folder(source, 3), folder(header, 3)
    if own not in order or used not in order:
        return f"{used if own in order else own} is no layer"
    if order.index(used) > order.index(own) or (own, used) in APART:
        return f"{used} is not below {own}"
    return None


def objections(root: pathlib.Path) -> list[str]:
    found = []
    for source in sorted(path for top in ("src", "plugins") for path in (root / top).rglob("*.[ch]*")):
        for number, line in enumerate(source.read_text(encoding="utf-8").splitlines(), 1):
            named = re.match(r'\s*#\s*include\s*["<](.+?)[">]', line)
            places = (
                [top / named[1] for top in (source.parent, root / "src", root / "plugins")] if named else []
            )
            header = next((path.resolve() for path in places if path.is_file()), None)
            if header and (reason := objection(source.relative_to(root), header.relative_to(root))):
                found.append(f"{source.relative_to(root)}:{number}: {reason}")
    return found


if __name__ == "__main__":
    sys.exit("\n".join(objections(pathlib.Path(sys.argv[1]).resolve())) or 0)
