"""Makes the pages of the reference, and finds the public names that have no entry there."""

import pathlib
import re
import subprocess
from xml.etree import ElementTree

Path = pathlib.Path
SOURCE = Path(__file__).resolve().parents[2]
INCLUDE = SOURCE / "include/kport"

# Each page's name, title, introduction and headers.
PAGES = [
    (
        "host",
        "Host functions",
        """These are in `<kport/kport.h>` and `<kport/algorithms.h>`. Unless its entry says otherwise, a function is
thread-safe, does not wait for a device, and borrows its arguments only during the call. One that fails returns a status, sets
`kp_last_error`, and leaves its outputs alone. One that *enqueues* returns at once on an async queue.""",
        ["kport.h", "algorithms.h"],
    ),
    ("types", "Shared types", "Host code and kernels both have these.", ["types.h"]),
    (
        "kernel",
        "Kernel functions",
        """These are in `<kport/kernel.h>`. Where a macro is shown with `...`, its entry starts with its arguments.
[Kernels](../docs/kernels.md#working-together) has the rules for barriers, atomics and warps.""",
        [
            f"kernel/{name}.h"
            for name in (
                "declare",
                "acc",
                "loops",
                "sync",
                "atomic",
                "warp",
                "block",
                "reduce",
                "report",
                "stream",
                "random",
            )
        ],
    ),
    (
        "cpp",
        "C++ kernel functions",
        "These are in `<kport/kernel.hpp>`.",
        ["kernel/ranges.hpp", "kernel/view.hpp"],
    ),
    (
        "plugin",
        "Plugin interface",
        "These are in `<kport/plugin.h>`, for [a backend of your own](../docs/plugins.md).",
        ["plugin.h", "image.h"],
    ),
]
COMMANDS = {"kportcc": "kportcc and its flags", "kport": "kport and the environment variables"}
PYTHON_PAGE = "python/kport/index"


def write_pages(folder: Path, work: Path) -> list[str]:
    headers = " ".join(f'"{header}"' for page in PAGES for header in page[3])
    settings = (
        f'{Path(__file__).with_name("Doxyfile").read_text()}INPUT = {headers}\nOUTPUT_DIRECTORY = "{work}"\n'
    )
    subprocess.run(["doxygen", "-"], input=settings, text=True, cwd=INCLUDE, check=True)
    folder.mkdir()
    for name, title, introduction, files in PAGES:
        parts = [f"```{{doxygenfile}} {Path(file).name}\n```\n" for file in files]
        if name == "cpp":
            parts = ["```{doxygennamespace} kp\n:members:\n```\n"]
        (folder / f"{name}.md").write_text("\n".join([f"# {title}\n", introduction, "", *parts]))
    for name, title in COMMANDS.items():
        html = subprocess.check_output(
            ["mandoc", "-Thtml", "-Ofragment", SOURCE / f"docs/man/{name}.1"], text=True
        )
        html = re.sub(r"(</?)h1", r"\1h2", html)
        (folder / f"{name}.md").write_text(f"# {title}\n\n```{{raw}} html\n{html}```\n")
    return [*(page[0] for page in PAGES), PYTHON_PAGE, *COMMANDS]


def text_of(*patterns: str) -> str:
    return "\n".join(path.read_text() for pattern in patterns for path in sorted(SOURCE.glob(pattern)))


def without_entries(work: Path, site: Path) -> list[str]:
    """The names come from the sources themselves, so a header that no page lists is noticed too."""
    code = re.sub(
        r"/\*[\s\S]*?\*/|//.*|\".*?\"", "", text_of("include/kport/*.h*", "include/kport/kernel/*.h*")
    )
    pattern = r"#define ((?:kp|KP)_\w+)|^(?:KP_API|KP_INLINE) .*?\b(kp_\w+)\(|^(?:}|typedef .*) \*?(kp_\w+)[;(]|\b(KP_\w+) = "
    names = {"".join(found) for found in re.findall(pattern, code, re.M)}
    html = "".join(path.read_text() for path in site.glob("reference/**/*.html"))
    entries = set(re.findall(r'class="sig-name descname">(?:<span[^>]*>)*(\w+)', html))
    missing = {name for name in names - entries if "detail" not in name.lower()}
    for file in work.glob("xml/*.xml"):
        for entry in ElementTree.parse(file).iter():
            is_type = entry.tag == "compounddef" and entry.get("kind") == "struct"
            if is_type or (
                entry.tag == "memberdef" and entry.get("kind") in ("function", "define", "typedef", "enum")
            ):
                name = entry.findtext("name") or entry.findtext("compoundname") or ""
                words = "".join(
                    text for part in entry if part.tag.endswith("description") for text in part.itertext()
                )
                if not words.strip() and "detail" not in name.lower() and (is_type or name in entries):
                    missing.add(name)
    python = (site / f"reference/{PYTHON_PAGE}.html").read_text()
    exported = re.findall(r'"(\w+)"', text_of("src/python/kport/__init__.py").partition("__all__")[2])
    missing |= {f"kport.{name}" for name in exported if f'id="kport.{name}"' not in python}
    missing |= set(re.findall(r'id="(kport[\w.]+)">\n.*</dt>\n<dd></dd>', python))
    words_shown = set(re.findall(r"[\w-]+", re.sub(r"<[^>]*>", " ", html)))
    variables = re.findall(
        r'"(KPORT_[A-Z_]+)"', text_of("src/**/*.c", "plugins/**/*.c", "src/python/kport/*.py")
    )
    flags = re.findall(
        r'"(--[a-z][a-z-]+)"', text_of("src/kportcc/driver/options.c", "src/cli/*.c", "src/selftest/runner.c")
    )
    # The self-test gives --child only to itself.
    return sorted(missing | {*variables, *flags} - words_shown - {"--child"})
