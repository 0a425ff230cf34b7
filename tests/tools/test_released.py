"""The ABI that programs and plugins were built against, the released blobs, and the version that each part states."""

import hashlib
import re
from xml.etree import ElementTree

from support import BUILD, KPORT, KPORTCC, SOURCE, Case

RELEASED = SOURCE / "tests/released"
VERSION = ".".join(
    re.findall(r"#define KP_VERSION_\w+ (\d+)", (SOURCE / "include/kport/types.h").read_text())
)
LIBRARIES = ["libkport.abi", "libkport_algorithms.abi", "libkport-cuda.abi"]


def sized_structs(description):
    """Those that may grow at their ends, since they tell their size."""
    structs = description.iter("class-decl")
    return {each.get("name"): each for each in structs if each.find("*/*[@name='struct_size']") is not None}


class Abi(Case):
    def setUp(self):
        super().setUp()
        self.output(RELEASED / "describe", BUILD, self.folder)

    def abidiff(self, *words):
        return self.attempt("abidiff", "--no-default-suppression", "--no-architecture", *words)

    def compare(self, old, name):
        """Leaves additions out. abidiff's own rule for a struct's new fields would hide its other changes too."""
        present = ElementTree.parse(self.folder / name)
        structs = sized_structs(present)
        for key, earlier in sized_structs(ElementTree.parse(old)).items():
            del structs[key][len(earlier) :]
            sizes = [each.get("size-in-bits") for each in (earlier, structs[key])]
            structs[key].set("size-in-bits", min(sizes, key=int))
        present.write(self.folder / "cut.abi")
        return self.abidiff("--no-added-syms", old, "cut.abi")

    def test_it_keeps_all_that_each_release_had(self):
        descriptions = sorted(RELEASED.glob("*/*.abi"))
        self.assertGreaterEqual(len(descriptions), 3 * len(LIBRARIES))
        for old in descriptions:
            with self.subTest(str(old.relative_to(RELEASED))):
                done = self.compare(old, old.name)
                self.assertEqual(done.returncode, 0, done.stdout + done.stderr)

    def test_the_present_version_is_described_whole(self):
        for name in LIBRARIES:
            done = self.abidiff(RELEASED / VERSION / name, name)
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
            # Within a struct that has since grown, and behind one of its slots.
            ("libkport-cuda.abi", "offset-in-bits='1792'", "offset-in-bits='1728'", "stream_wait_event"),
            ("libkport-cuda.abi", "'KP_REACH_ALLOWED' value='1'", "'KP_REACH_ALLOWED' value='5'", "KP_REACH"),
        ]:
            text = (RELEASED / "0.1.0-ae20992" / name).read_text().replace(old, new)
            done = self.compare(self.write("old.abi", text), name)
            self.assertTrue(done.returncode & 4 and part in done.stdout, f"{old}\n{done.stdout}{done.stderr}")


class Released(Case):
    def test_the_blobs_are_untouched(self):
        digests = {
            blob.name: hashlib.sha256(blob.read_bytes()).hexdigest() for blob in RELEASED.glob("*.kpb")
        }
        expected = {
            "version-1.kpb": "50f3b76206d7ef66150074a338e4210d0b644f9e01496f91b5e6e3616193519e",
            "every-kind.kpb": "0348e802b0c952057ad4e553f25f778a4a1deae674c9e195a6d3b66ead0754da",
        }
        self.assertEqual(digests, expected)

    def test_the_versions_agree(self):
        self.assertEqual(self.output(KPORT, "--version"), f"kport {VERSION}\n")
        self.assertEqual(self.output(*KPORTCC, "--version"), f"kportcc {VERSION}\n")
        self.assertTrue((SOURCE / "debian/changelog").read_text().startswith(f"kport ({VERSION})"))
        self.assertIn(f"\n## {VERSION}\n", (SOURCE / "CHANGELOG.md").read_text())
