"""Generated programs give gcc's numbers on every kind of image, and the net tells when they do not."""

import sys

import pytest
from net import families, programs, trials
from net.images import IMAGES
from support import SOURCE, WHOLE_BUILD_SECONDS, Case, long_test

BY_NAME = {image.name: image for image in IMAGES}
# One for each language, and one with barriers.
FIRST_SEEDS = [programs.BATCH * programs.LANGUAGES.index(kind) for kind in dict.fromkeys(programs.LANGUAGES)]


@pytest.mark.parametrize("first", FIRST_SEEDS)
def test_a_handful_on_every_image(first):
    [batch] = programs.batches(first, 2)
    assert [*map(str, trials.faults_of(batch, IMAGES))] == []


@pytest.mark.parametrize(
    "batch", programs.batches(programs.FIRST_GRID, 3 * programs.BATCH), ids=lambda batch: batch.file
)
def test_grids_at_the_levels_with_masks(batch):
    assert [*map(str, trials.faults_of(batch, [BY_NAME["x86-64-v3"], BY_NAME["x86-64-v4"]]))] == []


def test_each_family_comes_up():
    source = "".join(batch.source() for batch in programs.batches(0, 500))
    for family in families.STRAIGHT + families.COMPOUND + families.SERIAL:
        assert f"// {family.__module__.rpartition('.')[2]}.{family.__name__}\n" in source


@pytest.mark.parametrize("first", FIRST_SEEDS)
def test_a_program_is_the_same_each_time_and_in_any_company(first):
    [batch], [alone] = programs.batches(first, programs.BATCH), programs.batches(first + 7, 1)
    assert batch.source() == batch.source()
    assert batch.only(batch.programs[7:8]).source() == alone.source()


def spoil(program, text):
    """Only kportcc sees it."""
    program.kernel.statements[0].lines.insert(0, f"\n#ifdef __KPORTCC__\n{text}\n#endif")


def test_it_names_each_body_that_is_wrong_or_crashes_or_does_not_compile():
    [batch] = programs.batches(0, 5)
    spoil(batch.programs[0], "if (i == 5) *(volatile int *)(n - 1) = 0;")
    spoil(batch.programs[1], f"if (i == 5) *(char *){batch.programs[1].kernel.arrays[0]} ^= 1;")
    spoil(batch.programs[3], "nonsense;")
    crash, wrong, refused = trials.faults_of(batch, [BY_NAME["ptx"]])
    assert [fault.program.seed for fault in (crash, wrong, refused)] == [0, 1, 3]
    assert "faulted" in crash.what and "and gcc gives" in wrong.what and "nonsense" in refused.what


def test_it_names_a_kernel_with_barriers_that_is_wrong():
    [batch] = programs.batches(FIRST_SEEDS[-1], 2)
    kernel = batch.programs[1].kernel
    start, store = kernel.source().rsplit("] = ", 1)
    source = f"{start}] =\n#ifdef __KPORTCC__\n1 +\n#endif\n{store}"
    kernel.source = lambda: source
    assert [fault.program for fault in trials.faults_of(batch, [BY_NAME["ptx"]])] == batch.programs[1:]


class Commands(Case):
    def net(self, *words):
        return self.attempt(sys.executable, SOURCE / "tests/net", *words, timeout=4 * WHOLE_BUILD_SECONDS)

    def test_a_fault_is_found_and_shrunk(self):
        options = ["--on", "ptx", "--without-quirk", "scaled_subnormals"]
        found = self.net("prove", *options)
        self.has(found.stdout, r"scaled_subnormals: program \d+, seed \d+ on ptx", "found 1 of 1")
        seed = found.stdout.split("seed ")[1].split()[0]
        self.assertEqual(self.net("run", seed, "--programs", "1", *options).returncode, 1)
        self.assertEqual(self.net("run", seed, "--programs", "1", *options[:2]).returncode, 0)
        whole, shrunk = self.net("show", seed).stdout, self.net("shrink", seed, *options).stdout
        self.assertEqual(shrunk.count("\n        // "), 1)
        self.assertGreater(whole.count("\n        // "), 1)

    def test_the_proof_fails_where_it_finds_nothing(self):
        done = self.net("prove", "--programs", "1", "--without-quirk", "stray_ones")
        self.assertEqual(done.returncode, 1)
        self.has(done.stdout, "found 0 of")

    def test_it_refuses_a_build_that_lacks_its_programs(self):
        self.refusal(
            [sys.executable, SOURCE / "tests/net", "run"], "is missing", env={"KPORT_BUILD": self.folder}
        )

    @long_test
    def test_long_run_of_500_programs(self):
        done = self.net("run", "1000", "--programs", "500")
        self.assertEqual(done.returncode, 0, done.stdout + done.stderr)

    @long_test
    def test_long_run_of_200_grids(self):
        done = self.net("run", str(programs.FIRST_GRID + 1000), "--programs", "200")
        self.assertEqual(done.returncode, 0, done.stdout + done.stderr)

    @long_test
    def test_long_proof_that_it_finds_the_faults_behind_the_quirks(self):
        done = self.net("prove")
        self.assertEqual(done.returncode, 0, done.stdout + done.stderr)
