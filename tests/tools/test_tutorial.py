"""Follows the tutorial, typing only what it says."""

import os
import re

from support import DEVICES, SOURCE, Case, code_blocks

PAGE = "docs/tutorial.md"


class Tutorial(Case):
    def test_each_step_prints_what_the_page_says(self):
        prefix = self.install()
        for code in code_blocks(PAGE, "c"):
            name = re.match(r"/\* ([\w.]+)", code)[1]
            self.assertEqual(code, (SOURCE / "docs/tutorial" / name).read_text())
            self.write(name, code)
        steps = re.findall(r"^\$ (.*)\n((?:[^$].*\n)*)", "".join(code_blocks(PAGE, "console")), re.M)
        script = "".join(f"{command} 2>&1; echo '<end>'\n" for command, _ in steps)
        env = {"PATH": f"{prefix}/bin:{os.environ['PATH']}", "PKG_CONFIG_PATH": prefix / "lib/pkgconfig"}
        printed = self.output("sh", "-c", script, env={**env, **DEVICES["pthreads"]}).split("<end>\n")
        for (command, expected), actual in zip(steps, printed[:-1], strict=True):
            pattern = ".*".join(re.escape(" ".join(part.split())) for part in expected.split("…"))
            with self.subTest(command):
                self.assertRegex(" ".join(actual.split()), f"^{pattern}$")
        last = steps[-1][1]
        for name in {"omp", "pocl", "intel"} & set(DEVICES):
            self.assertEqual(self.output("shipped/plate", env=DEVICES[name]), last)
