"""Usage: dist.py ENVIRONMENT FOLDER. Makes a tarball and two wheels that need only glibc 2.28.

ENVIRONMENT has conda-forge's compilers, with a system root of that glibc, and its LLVM. `./dev dist` sets it up."""

import os
import re
import shlex
import shutil
import sys

from bundling import Bundle, Path, is_elf, run

SOURCE = Path(__file__).resolve().parents[1]
PLATFORM = "manylinux_2_28_x86_64"
TOOLCHAIN = "libexec/kport"
COMPILER_METADATA = """Metadata-Version: 2.1
Name: kport-compiler
Version: {0}
Summary: kportcc, the kernel compiler of kport, with the parts of LLVM that it needs
Requires-Dist: kport=={0}
"""
COMPILER_WHEEL = f"Wheel-Version: 1.0\nGenerator: kport\nRoot-Is-Purelib: false\nTag: py3-none-{PLATFORM}\n"


def binaries_in(folder: Path) -> list[Path]:
    return [path for path in sorted(folder.rglob("*")) if is_elf(path)]


def stage_toolchain(environment: Path, folder: Path) -> None:
    bundle = Bundle(environment, folder / "licenses")
    for header in environment.glob("lib/clang/*/include/**/*"):
        if header.is_file():
            bundle.take(str(header.relative_to(environment)), folder / header.relative_to(environment))
    # kportcc holds its code.
    bundle.credit("lib/liblldELF.a")
    bundle.take_from_debian(
        "libclc-22", r"/usr/lib/clc/(nvptx64--nvidiacl.bc|amdgcn-amd-amdhsa.bc)", folder / "libclc"
    )
    # Kernels in C++ read these, and link to nothing of theirs.
    library = f"libstdc++-{run('/usr/bin/gcc', '-dumpversion').strip()}-dev"
    bundle.take_from_debian(
        library, r"/usr/include/(x86_64-linux-gnu/)?c\+\+/\d+/(.*)", folder / "include/c++/library"
    )
    bundle.take_from_debian("libc6-dev", r"/usr/include/(x86_64-linux-gnu/)?(.*)", folder / "include/c")
    bundle.take_from_debian(
        "linux-libc-dev",
        r"/usr/include/(x86_64-linux-gnu/)?((?:linux|asm|asm-generic)/.*)",
        folder / "include/c",
    )


def make_install(environment: Path, build: Path, top: Path) -> None:
    stage_toolchain(environment, top / TOOLCHAIN)
    options = [
        "--buildtype=release",
        "--strip",
        "--prefix=/opt",
        "-Dtests=disabled",
        f"-Dtoolchain=../{TOOLCHAIN}",
    ]
    options += [f"-Dllvm-config={environment}/bin/llvm-config"]
    run("meson", "setup", *["--reconfigure"] * (build / "build.ninja").exists(), build, SOURCE, *options)
    # The build runs its own kportcc, which looks beside its folder.
    (build / "src/libexec").unlink(missing_ok=True)
    (build / "src/libexec").symlink_to(top / "libexec")
    run("meson", "install", "-C", build, "--destdir", top.with_name("installed"))
    shutil.copytree(top.with_name("installed") / "opt", top, symlinks=True, dirs_exist_ok=True)
    Bundle(environment, top / TOOLCHAIN / "licenses").link(top / "bin/kportcc", top / TOOLCHAIN / "lib")
    runtime = Bundle(environment, top / "lib/kport/licenses")
    for binary in [top / "bin/kport", top / "libexec/kport-selftest", *binaries_in(top / "lib")]:
        # A program that uses OpenMP itself must share its runtime with the plugin.
        runtime.link(binary, top / "lib/kport", own=top / "lib", keep="libgomp.so.1")
    for page in "README.md", "CHANGELOG.md":
        shutil.copy(SOURCE / page, top)
    shutil.copytree(SOURCE / "docs", top / "docs")


def make_runtime_wheel(environment: Path, top: Path, work: Path) -> Path:
    options = ["-Dcompiler=disabled", f"-Dkportcc={top}/bin/kportcc"]
    settings = [
        f"-Cbuild-dir={work.parents[1] / 'build-wheel'}",
        *(f"-Csetup-args={option}" for option in options),
    ]
    run(sys.executable, "-m", "build", "--wheel", "--no-isolation", "--outdir", work, *settings, SOURCE)
    (built,) = work.glob("*.whl")
    run("wheel", "unpack", "--dest", work / "runtime", built)
    (tree,) = (work / "runtime").iterdir()
    (info,) = tree.glob("*.dist-info")
    bundle = Bundle(environment, info / "licenses")
    for binary in binaries_in(tree):
        bundle.link(binary, tree / "kport/lib")
    (info / "WHEEL").write_text((info / "WHEEL").read_text().replace("linux_x86_64", PLATFORM))
    return tree


def make_compiler_wheel(top: Path, version: str, tree: Path) -> Path:
    for part in ("include", TOOLCHAIN):
        shutil.copytree(top / part, tree / "kport_compiler" / part, copy_function=os.link)
    (tree / "kport_compiler/bin").mkdir()
    shutil.copy(top / "bin/kportcc", tree / "kport_compiler/bin")
    info = tree / f"kport_compiler-{version}.dist-info"
    info.mkdir()
    (tree / "kport_compiler" / TOOLCHAIN / "licenses").rename(info / "licenses")
    (info / "METADATA").write_text(COMPILER_METADATA.format(version))
    (info / "WHEEL").write_text(COMPILER_WHEEL)
    return tree


def refuse_own_paths(tree: Path) -> None:
    for path in tree.rglob("*"):
        if path.is_file() and os.fsencode(SOURCE) + b"/" in path.read_bytes():
            sys.exit(f"dist: {path} holds the path of this checkout")


def main(environment: Path, folder: Path) -> None:
    tools = {"CC": "gcc", "CXX": "g++", "AR": "ar", "STRIP": "strip"}
    os.environ |= {name: f"{environment}/bin/x86_64-conda-linux-gnu-{tool}" for name, tool in tools.items()}
    os.environ |= {
        "PATH": f"{environment}/bin:/usr/bin:/bin",
        "PKG_CONFIG_LIBDIR": f"{environment}/lib/pkgconfig",
    }
    os.environ |= dict.fromkeys(("CFLAGS", "CXXFLAGS"), shlex.quote(f"-ffile-prefix-map={SOURCE}/="))
    # hwloc's own file asks for libxml2's, which only the build with ICU has.
    folder.mkdir(parents=True, exist_ok=True)
    described = (environment / "lib/pkgconfig/hwloc.pc").read_text()
    (folder / "hwloc.pc").write_text(re.sub("Requires.private.*", "", described))
    os.environ["PKG_CONFIG_PATH"] = str(folder)
    version = ".".join(
        re.findall(r"#define KP_VERSION_\w+ (\d+)", (SOURCE / "include/kport/types.h").read_text())
    )
    work = folder / "work"
    shutil.rmtree(work, ignore_errors=True)
    top = work / f"kport-{version}"
    make_install(environment, folder / "build", top)
    trees = [
        make_runtime_wheel(environment, top, work / "wheel"),
        make_compiler_wheel(top, version, work / "compiler"),
    ]
    for old in folder.glob("kport*"):
        old.unlink()
    for tree in (top, *trees):
        refuse_own_paths(tree)
    for tree in trees:
        run("wheel", "pack", "--dest-dir", folder, tree)
    for wheel in folder.glob("*.whl"):
        oldest = re.search(r"manylinux_2_(\d+)", run("auditwheel", "show", wheel).split("consistent")[1])
        if not oldest or int(oldest[1]) > 28:
            sys.exit(f"dist: `auditwheel show {wheel}` finds that it needs more than {PLATFORM}")
    run(
        "tar",
        "-czf",
        folder / f"kport-{version}-linux-x86_64.tar.gz",
        "--owner=0",
        "--group=0",
        "-C",
        work,
        top.name,
    )
    shutil.rmtree(work)


if __name__ == "__main__":
    main(Path(sys.argv[1]).resolve(), Path(sys.argv[2]).resolve())
