"""The ABI that programs and plugins were built against, and the version that each part states."""

import hashlib
import re

from support import BUILD, KPORT, SOURCE, Case

RELEASED = SOURCE / "tests/released"


class Released(Case):
    def setUp(self):
        super().setUp()
        self.output(RELEASED / "describe", BUILD, self.folder)

    def compare(self, old, name):
        return self.attempt("abidiff", "--no-default-suppression", "--no-architecture", old, name)

    def test_the_abi_is_as_described(self):
        for name in ("libkport.abi", "libkport_algorithms.abi", "libkport-cuda.abi"):
            done = self.compare(RELEASED / name, name)
            advice = "If this only adds to the ABI, run ./dev abi. Anything else breaks users."
            self.assertEqual(done.returncode, 0, f"{done.stdout}{done.stderr}{advice}")

    def test_a_changed_abi_is_noticed(self):
        for name, old, new, part in [
            ("libkport.abi", "'KP_MEM_PINNED' value='1'", "'KP_MEM_PINNED' value='5'", "KP_MEM_PINNED"),
            (
                "libkport.abi",
                "'kp_launch' size-in-bits='1024'",
                "'kp_launch' size-in-bits='960'",
                "kp_launch",
            ),
            ("libkport.abi", "'kp_over'", "'kp_across'", "kp_across"),
            (
                "libkport_algorithms.abi",
                "'KP_TYPE_FLOAT' value='5'",
                "'KP_TYPE_FLOAT' value='9'",
                "KP_TYPE_FLOAT",
            ),
            (
                "libkport-cuda.abi",
                "'kp_dispatch' size-in-bits='",
                "'kp_dispatch' size-in-bits='1",
                "kp_dispatch",
            ),
        ]:
            done = self.compare(self.write("old.abi", (RELEASED / name).read_text().replace(old, new)), name)
            self.assertTrue(done.returncode & 4 and part in done.stdout, f"{old}\n{done.stdout}{done.stderr}")

    def test_the_version_1_blob_is_untouched(self):
        digest = hashlib.sha256((RELEASED / "version-1.kpb").read_bytes()).hexdigest()
        self.assertEqual(digest, "50f3b76206d7ef66150074a338e4210d0b644f9e01496f91b5e6e3616193519e")

    def test_the_versions_agree(self):
        header = (SOURCE / "include/kport/types.h").read_text()
        version = ".".join(re.findall(r"#define KP_VERSION_\w+ (\d+)", header))
        self.assertEqual(self.output(KPORT, "--version"), f"kport {version}\n")
        self.assertTrue((SOURCE / "debian/changelog").read_text().startswith(f"kport ({version})"))
