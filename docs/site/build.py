"""Usage: build.py FOLDER. Builds the manual as a site. A broken link fails it, and so does a public name without an entry."""

import json
import re
import shutil
import subprocess
import sys

import reference
from reference import SOURCE, Path

LANGUAGES = {
    ".c": "c",
    ".h": "c",
    ".cpp": "cpp",
    ".hpp": "cpp",
    ".cu": "cuda",
    ".txt": "cmake",
    ".build": "meson",
    "": "make",
}


def contents(caption: str, pages: list[str]) -> str:
    return f"\n```{{toctree}}\n:hidden:\n:caption: {caption}\n\n" + "\n".join(pages) + "\n```\n"


def listing(path: Path) -> str:
    if path.suffix != ".ipynb":
        return f"```{LANGUAGES[path.suffix]}\n{path.read_text()}```"
    cells = [(cell["cell_type"], "".join(cell["source"])) for cell in json.loads(path.read_text())["cells"]]
    return "\n\n".join(
        f"```python\n{text}\n```" if kind == "code" else re.sub("^#", "###", text) for kind, text in cells
    )


def lay_out(pages: Path, work: Path) -> None:
    """The pages keep their places, so their links hold. A folder of examples becomes one page."""
    shutil.copytree(SOURCE / "src/python/kport", work / "python/kport")
    (pages / "docs/examples").mkdir(parents=True)
    (pages / "static").mkdir()
    shutil.copy(SOURCE / "docs/site/conf.py", pages)
    shutil.copy(SOURCE / "docs/site/manual.css", pages / "static")
    for picture in SOURCE.glob("docs/*.svg"):
        shutil.copy(picture, pages / "docs")
    for page in SOURCE.glob("docs/*.md"):
        (pages / "docs" / page.name).write_text(
            re.sub(r"\]\((examples/[\w-]+)[^)]*\)", r"](\1.md)", page.read_text())
        )
    for folder in SOURCE.glob("docs/examples/*/"):
        files = "".join(
            f"\n## {path.name}\n\n{listing(path)}\n" for path in sorted(folder.iterdir()) if path.is_file()
        )
        (pages / f"docs/examples/{folder.name}.md").write_text(
            f"---\norphan: true\n---\n# Example: {folder.name}\n{files}"
        )
    (pages / "CHANGELOG.md").write_text(f"---\norphan: true\n---\n{(SOURCE / 'CHANGELOG.md').read_text()}")
    readme = (SOURCE / "README.md").read_text()
    entries = [f"reference/{name}" for name in reference.write_pages(pages / "reference", work)]
    entries = [f"Python package <{entry}>" if "python" in entry else entry for entry in entries]
    manual = re.findall(r"^\| \[.*?\]\((docs/.*?)\.md\)", readme, re.M)
    (pages / "index.md").write_text(readme + contents("Manual", manual) + contents("Reference", entries))


def main(site: Path) -> None:
    work = site.with_name(site.name + "-work")
    shutil.rmtree(work, ignore_errors=True)
    lay_out(work / "pages", work)
    options = ["--quiet", "--fail-on-warning", "--doctree-dir", str(work / "trees")]
    if subprocess.run(
        [sys.executable, "-m", "sphinx", *options, work / "pages", work / "site"], check=False
    ).returncode:
        sys.exit("docs: Sphinx found the faults above")
    if missing := reference.without_entries(work, work / "site"):
        sys.exit(f"docs: the reference has no entry, or an empty one, for {', '.join(missing)}")
    if site.exists():
        site.rename(work / "old")
    (work / "site").rename(site)


if __name__ == "__main__":
    main(Path(sys.argv[1]).resolve())
