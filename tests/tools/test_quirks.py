"""Each file in tests/quirks is right with its quirk, and fails without it in the way that it states.

docs/quirks.md has the lines that such a file holds. KPORT_QUIRKS=NAME,NAME chooses some."""

import dataclasses
import math
import os
import pathlib
import re
import resource
import shlex
import shutil
import signal

import pytest
from support import BUILD, DEVICES, KPORTCC, LLVM, RUN_KERNELS, SOURCE, Case, long_test

FOLDER = SOURCE / "tests/quirks"
KPORT_OPT = BUILD / "src/kportcc/kport-opt"
WORDS = 1024
HANG_SECONDS = 6  # of the CPU's time
SLOWDOWN = 3
CPU_FLAGS = pathlib.Path("/proc/cpuinfo").read_text().split()


@dataclasses.dataclass
class Device:
    target: str
    images: set  # as known.c names them
    env: dict | None = None  # None where nothing runs


def cpu(level):
    return Device(level, {"x86"}, DEVICES["pthreads"] | {"KPORT_CPU_LEVEL": level})


def amd(card):
    return Device(card, {"amd"}, DEVICES["hip"] | {"KPORT_SIM_HIP": card})


PLACES = {
    **{level: cpu(level) for level in ("x86-64", "x86-64-v3", "x86-64-v4")},
    "sm_75": Device("cuda", {"ptx"}, DEVICES["cuda"]),
    **{card: amd(card) for card in ("gfx90a", "gfx950", "gfx1100")},
    **{name: Device("spirv", {"spirv", name}, DEVICES.get(name)) for name in ("pocl", "intel")},
    "aarch64": Device("aarch64", {"arm"}),
    "spirv": Device("spirv", {"spirv", "pocl", "intel"}),
    "ocloc": Device("spirv", {"spirv", "intel"}),
}
# Every source runs on these, and on each other device with the kind of image on which it fails.
USUAL = ["x86-64-v3", "sm_75", "gfx1100", "pocl", "intel"]
# The ways in which a test may show each kind of fault.
WAYS = {
    "wrong value": {"wrong value", "crash", "hang", "code has", "code lacks"},
    "crash": {"crash", "hang", "error", "code has", "code lacks"},
    "slow compile": {"slow compile", "code has", "code lacks"},
    "slow code": {"crash", "code has", "code lacks"},
}


class Source:
    """What a file says of itself."""

    def __init__(self, path):
        self.path, self.name, self.text = path, path.stem, path.read_text()
        self.claims = [
            re.fullmatch(r'(\S+): ([a-z ]+?)(?: "(.*)")?', line).groups("") for line in self.lines("FAILS on")
        ]
        self.cases = re.findall(r"^CASE\(\s*(\w+)", self.text, re.M)
        self.gives = {}
        for line in self.lines("GIVES"):
            kernel, threads, words = re.fullmatch(r"(\w+) on (\S+) threads?: (.*)", line).groups()
            self.gives[kernel] = threads, eval(words, {})
        self.flags, self.only, self.needs = self.words("FLAGS:"), self.words("ONLY on"), self.words("NEEDS:")
        self.env = dict(word.split("=", 1) for word in self.words("ENV:"))
        self.is_joined = path.suffix == ".c" and not (self.flags or self.only or self.env)

    def runs_on(self, place):
        if self.only:
            return place in self.only or any(place == claim[0] for claim in self.claims)
        return place in USUAL or any(PLACES[place].images == PLACES[claim[0]].images for claim in self.claims)

    def lines(self, start):
        return re.findall(rf"^[ /*;]*{start} (.*?)(?: \*/)?$", self.text, re.M)

    def words(self, start):
        return shlex.split(" ".join(self.lines(start)))


ALL = [
    Source(path) for path in sorted(FOLDER.glob("[a-z]*")) if path.suffix != ".h" and path.stem != "compare"
]
CHOSEN = [name for name in os.environ.get("KPORT_QUIRKS", "").split(",") if name]
TESTS = [source for source in ALL if source.name in CHOSEN or not CHOSEN]
JOINED = [source for source in TESTS if source.is_joined]


def as_one_file(sources):
    return "".join(f'#include "{source.path}"\n' for source in sources)


def at_most(seconds):
    return lambda: resource.setrlimit(resource.RLIMIT_CPU, (seconds, seconds + 1))


def seconds_of_children():
    return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])


class Bench(Case):
    """Compiles and runs in one folder."""

    __test__ = False

    def __init__(self, folder):
        super().__init__()
        self.folder = folder

    def build(self, path, places, *flags, **options):
        targets = ",".join(sorted({PLACES[name].target for name in places}))
        if path.suffix == ".ll":
            return self.attempt(KPORT_OPT, "--targets", targets, *flags, path, **options)
        return self.attempt(*KPORTCC, "--targets", targets, *flags, path, "-o", "k.kpb", **options)

    def code(self, built):
        """The images as text. From kport-opt it is the one of --image=image.spv, or else the IR."""
        is_listing = built.args[0] == str(KPORT_OPT)
        images = [*self.folder.glob("image.*")] if is_listing else self.images(self.folder / "k.kpb").values()
        if not images:
            return built.stdout
        readers = {".ptx": ["cat"], ".spv": ["spirv-dis"]}
        return "".join(
            self.output(*readers.get(image.suffix, [LLVM / "llvm-objdump", "-d"]), image) for image in images
        )

    def runs(self, sources, place, env, **options):
        """Yields each process, and a line for each wrong result that it gave."""
        if place == "ocloc":
            for image in self.images(self.folder / "k.kpb").values():
                flags = ["-spirv_input", "-device", "pvc", "-options", "-cl-std=CL3.0"]
                yield self.attempt("ocloc", "compile", "-file", image, *flags, **options), []
        if not PLACES[place].env:
            return
        options["env"] = PLACES[place].env | env
        if cases := [case for source in sources for case in source.cases]:
            done = self.attempt(self.folder.parent / "compare", "k.kpb", *cases, **options)
            yield done, re.findall(r"^# .*", done.stdout, re.M)
        gives = {kernel: given for source in sources for kernel, given in source.gives.items()}
        for shape in sorted({threads for threads, _ in gives.values()}):
            right = {kernel: words for kernel, (threads, words) in gives.items() if threads == shape}
            done = self.attempt(RUN_KERNELS, "k.kpb", 1, shape, WORDS, *right, **options)
            found = dict(re.findall(r"^(\w+):([-\d ]+)$", done.stdout, re.M))
            starts = {k: [*map(int, found[k].split())][: len(right[k])] for k in right.keys() & found.keys()}
            yield done, [f"{k} gives {words}" for k, words in starts.items() if words != right[k]]


@pytest.fixture(scope="module")
def benches(tmp_path_factory):
    """Makes one for each name. Above them lies the program that runs the cases and gcc's code for them."""
    top = Bench(tmp_path_factory.mktemp("quirks"))
    plain = top.write("plain.c", as_one_file(source for source in TESTS if source.cases))
    top.link(plain, FOLDER / "compare.c", "-lm", "-o", "compare")

    def make(name):
        (top.folder / name).mkdir()
        return Bench(top.folder / name)

    return make


@pytest.fixture
def bench(benches, request):
    return benches(re.sub(r"\W+", "-", request.node.name))


@pytest.fixture(scope="module")
def rows(benches):
    lines = benches("rows").output(KPORT_OPT, "--list-quirks").splitlines()
    return {line.split("\t")[0]: line.split("\t")[1:] for line in lines}


def lack_of(place, needs=()):
    """Why the device cannot run here, if so."""
    if place in ("pocl", "intel") and place not in DEVICES or place == "ocloc" and not shutil.which(place):
        return f"{place} is not installed"
    missing = {*needs, *["avx512f"] * (place == "x86-64-v4")} - {*CPU_FLAGS}
    return f"optional: this CPU lacks {', '.join(missing)}" if missing else None


def assert_right_on(bench, path, sources, places, flags=(), env=None):
    built = bench.build(path, places, *flags)
    assert built.returncode == 0, built.stderr
    for place in places:
        for done, wrong in [] if lack_of(place) else bench.runs(sources, place, env or {}):
            assert (done.returncode, wrong) == (0, []), f"on {place}: {done.stdout[-500:]}{done.stderr}"


@pytest.mark.parametrize("place", [name for name in PLACES if name not in ("aarch64", "spirv", "ocloc")])
def test_together_they_are_right(bench, place):
    sources = [source for source in JOINED if source.runs_on(place)]
    if lack_of(place) or not sources:
        pytest.skip(lack_of(place) or "optional: none was chosen")
    assert_right_on(bench, bench.write("all.c", as_one_file(sources)), sources, [place])


def needs_own_build(source):
    """A claim of code builds the source with the quirk too."""
    ways = {way for _, way, _ in source.claims} - {"code has", "code lacks"}
    return not source.is_joined and bool(source.cases or source.gives or ways)


@pytest.mark.parametrize("source", [*filter(needs_own_build, TESTS)], ids=lambda source: source.name)
def test_alone_it_is_right(bench, source):
    if source.path.suffix == ".ll":
        for place, _, _ in source.claims:
            assert_right_on(bench, source.path, [], [place], source.flags)
    else:
        places = [place for place in PLACES if source.runs_on(place)]
        assert_right_on(bench, source.path, [source], places, source.flags, source.env)


def compile_seconds(bench, source, place, *flags, **options):
    before = seconds_of_children()
    built = bench.build(source.path, [place], *source.flags, *flags, **options)
    return built, seconds_of_children() - before


CLAIMS = [
    pytest.param(
        s,
        place,
        way,
        pattern,
        id=f"{s.name}-{place}",
        marks=[long_test] * (way == "slow compile" and not CHOSEN),
    )
    for s in TESTS
    for place, way, pattern in s.claims
]


@pytest.mark.parametrize(("source", "place", "way", "pattern"), CLAIMS)
def test_without_its_quirk_it_fails(bench, rows, source, place, way, pattern):
    is_in_plugin = rows[source.name][2] == "plugin"
    flags = [] if is_in_plugin else ["--without-quirk", source.name]
    env = source.env | ({"KPORT_WITHOUT_QUIRK": source.name} if is_in_plugin else {})
    if way == "slow compile":
        built, usual = compile_seconds(bench, source, place)
        assert built.returncode == 0, built.stderr
        limit = at_most(math.ceil(SLOWDOWN * usual + 0.1))
        assert compile_seconds(bench, source, place, *flags, preexec_fn=limit)[1] > SLOWDOWN * usual
        return
    built = bench.build(source.path, [place], "--verbose", *source.flags, *flags)
    assert (built.returncode != 0) == (way == "error"), built.stderr
    if way == "error":
        bench.has(built.stderr, pattern)
    elif way.startswith("code"):
        assert bool(re.search(pattern, bench.code(built))) == (way == "code has")
        built = bench.build(source.path, [place], *source.flags)
        assert built.returncode == 0, built.stderr
        assert bool(re.search(pattern, bench.code(built))) != (way == "code has"), "also with the quirk"
    elif lack := lack_of(place, source.needs):
        pytest.skip(lack)
    else:
        limit = {"preexec_fn": at_most(HANG_SECONDS)} if way == "hang" else {}
        ends = [*bench.runs([source], place, env, **limit)]
        shown = {
            "wrong value": any(wrong for _, wrong in ends),
            "hang": any(done.returncode == -signal.SIGXCPU for done, _ in ends),
            "crash": any(
                done.returncode and re.search(pattern, done.stdout + done.stderr) for done, _ in ends
            ),
        }
        assert shown[way], [(done.returncode, done.stdout[:300], done.stderr[-300:]) for done, _ in ends]


def test_files_rows_and_tests_agree(rows):
    files = [path for path in (SOURCE / "src/quirks").iterdir() if path.suffix in (".c", ".cpp", ".md")]
    files = sorted((path for path in files if path.stem != "known"), key=lambda path: path.stem)
    assert [path.stem for path in files] == [*rows] == sorted(source.name for source in ALL)
    assert {*CHOSEN} <= rows.keys()
    for path in files:
        opening = " ".join(re.sub(r"(?m)^[ /*]+", "", path.read_text().partition("\n#")[0]).split())
        assert re.search(r"\([\w-]+ \d{3,}|know of no report", opening), f"{path.name} names no report"
    for source in ALL:
        fault, images, _ = rows[source.name]
        assert not re.search(r"[^ /*;\n].* (FAILS|GIVES|ONLY|FLAGS|ENV|NEEDS)\b", source.text), source.name
        assert source.claims, f"{source.name} does not say how it fails"
        for place, way, _ in source.claims:
            assert way in WAYS[fault] and PLACES[place].images & {*images.split(",")}, source.name
            assert place not in ("aarch64", "ocloc") or not source.is_joined, (
                f"{source.name} needs an ONLY line"
            )
    headers = "".join(path.read_text() for path in (SOURCE / "include").rglob("*.h*"))
    switches = {*re.findall(r"KP_DETAIL_WITHOUT_(\w+)", headers)}
    assert switches == {path.stem for path in files if path.suffix == ".md"}


@pytest.mark.skipif("pocl" not in DEVICES, reason="pocl is not installed")
def test_the_plugin_refuses_a_quirk_that_is_not_its_own(bench):
    env = DEVICES["pocl"] | {"KPORT_WITHOUT_QUIRK": "carries"}
    bench.refusal(
        [RUN_KERNELS, "k.kpb", 1, 1, 1, "k"], "'carries', which is not a quirk of this plugin", env=env
    )
