"""What the manual shows and names must exist and compile."""

import re

from support import EXAMPLES, HEADER, KPORT, KPORTCC, SELFTEST, SOURCE, Case, code_blocks

PAGES = ["README.md", *(f"docs/{page.name}" for page in sorted((SOURCE / "docs").glob("*.md")))]
# Other tests run their code.
FOLLOWED = ("README.md", "docs/tutorial.md")
# What a page's fragments take for granted.
FRAMES = {
    "docs/barriers.md": HEADER
    + "KP_KERNEL void k(kp_acc acc, float *partial, float *x, int i, int block, int thread, int threads) {\n%s}",
}


def squeezed(text):
    return " ".join(text.split())


def text_of(*patterns):
    paths = [path for pattern in patterns for path in SOURCE.glob(pattern) if path.is_file()]
    return "\n".join(path.read_text(errors="replace") for path in paths)


class Manual(Case):
    def test_its_code_is_an_examples_or_compiles(self):
        examples = squeezed(text_of("docs/examples/**/*"))
        for page in (page for page in PAGES if page not in FOLLOWED):
            for code in code_blocks(page, "(?:make|cmake|meson)"):
                self.assertTrue(squeezed(code) in examples, f"{page}:\n{code}")
            for code in code_blocks(page, "cpp"):
                path = self.write(re.match(r"// ([\w.]+)", code)[1], code)
                if path.suffix == ".cpp":
                    self.output(*KPORTCC, "-Wall", "-Werror", "--targets", "host", path, "-o", "k.kp.cpp")
            for code in code_blocks(page, "c"):
                if HEADER in code:
                    self.compile(code, "-Wall", "-Werror")
                elif code.startswith("#include"):
                    self.link("-c", self.write("host.c", code))
                elif page not in FRAMES:
                    self.assertTrue(squeezed(code) in examples, f"{page}:\n{code}")
                else:
                    self.compile(FRAMES[page] % code, "--targets", "host")

    def test_the_names_that_it_uses_exist(self):
        known = set(
            re.findall(
                r"\w+",
                text_of(
                    "include/**/*.h",
                    "src/**/*.[ch]",
                    "plugins/**/*.[ch]",
                    "packaging/*",
                    "tests/sim/*.c",
                    "tests/**/meson.build",
                    "tests/tools/support.py",
                    "tests/tools/test_quirks.py",
                ),
            )
        )
        for page in PAGES:
            # An entry's name ends in that of an example's kernel.
            names = re.findall(r"\bkp_simple_|\b(?:kp|KP|KPORT)_\w+", (SOURCE / page).read_text())
            unknown = {name for name in names if name not in known and not name.endswith(("_", "NAME"))}
            self.assertEqual(unknown, set(), page)

    def test_its_links_lead_somewhere(self):
        for page in PAGES:
            prose = re.sub(r"```[\s\S]*?```|`.*?`", "", (SOURCE / page).read_text())
            for path, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", prose):
                target = (SOURCE / page).parent / path if path else SOURCE / page
                self.assertTrue(target.exists(), f"{page}: {path}")
                if anchor:
                    self.has(target.read_text().lower(), f"\n#+ {anchor.replace('-', '.')}[?]?\n")

    def test_the_files_that_contributors_are_sent_to_exist(self):
        paths = re.findall(
            r"`((?:src|include|plugins|tests|docs)/[\w./-]+)`",
            text_of("docs/contributing.md", "docs/testing.md", "docs/vectors.md", "docs/barriers.md"),
        )
        self.assertGreater(len(paths), 15)
        self.assertEqual([path for path in paths if not (SOURCE / path).exists()], [])

    def test_it_lists_each_example_and_page(self):
        for folder in EXAMPLES.glob("*/"):
            self.assertIn(f"(examples/{folder.name})", (SOURCE / "docs/building.md").read_text())
        for page in PAGES[1:]:
            self.assertIn(f"({page})", (SOURCE / "README.md").read_text())

    def test_the_man_pages_have_each_option_and_variable(self):
        prefix = self.install()
        variables = re.findall(r'"(KPORT_[A-Z_]+)"', text_of("src/**/*.c", "plugins/**/*.[ch]"))
        for name, commands in (("kportcc", [KPORTCC]), ("kport", [[KPORT], [KPORT, "pack"], [SELFTEST]])):
            page = self.output(
                "man",
                "--warnings",
                "-l",
                prefix / f"share/man/man1/{name}.1",
                env={"LC_ALL": "C.UTF-8"},
                quiet=True,
            )
            usage = "".join(self.output(*command, "--help") for command in commands)
            for word in re.findall(r"(?<![\w-])--?[a-zA-Z][\w-]*", usage) + variables * (name == "kport"):
                self.assertIn(word, page)

    def test_a_reduction_takes_a_type_of_the_stated_size(self):
        size = re.search(r"takes at most (\d+) bytes", (SOURCE / "docs/algorithms.md").read_text())[1]
        self.write("wide.h", f"typedef struct wide {{ double x[{size} / 8]; }} wide;")
        source = HEADER + '#include "wide.h"\nstatic wide last(wide a, wide b) { return b.x[0] ? b : a; }\n'
        self.compile(
            source + "KP_TRANSFORM_REDUCE(k, wide, last, (wide){0}, (wide *w), i, w[i])",
            "-Werror",
            "--targets",
            "cuda",
        )
        self.has(self.output(KPORT, "inspect", "k.kpb"), "ptx")
