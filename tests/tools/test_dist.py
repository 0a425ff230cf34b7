"""What pip builds, and what ./dev dist has made."""

import json
import os
import shutil
import tarfile
import zipfile

import pytest
from support import EXAMPLES, IS_LONG, SOURCE, WHOLE_BUILD_SECONDS, Case, code_blocks, long_test

DIST, CONDA = SOURCE / "build/dist", SOURCE / ".deps/dist"
EXAMPLE, PRINTED = code_blocks("README.md", "python")[0], "[1. 3. 5. 7.]\n"

needs_dist = pytest.mark.skipif(
    IS_LONG and not any(DIST.glob("*.tar.gz")), reason="./dev dist needs micromamba"
)


@long_test
class Dist(Case):
    def pip_install(self, *what):
        self.output("/usr/bin/python3", "-m", "venv", "venv")
        self.output("venv/bin/pip", "install", *what, timeout=WHOLE_BUILD_SECONDS)

    def alone(self, *command):
        return ["env", "-i", f"HOME={self.folder}", *command]

    def test_pip_builds_the_last_commit(self):
        self.pip_install(f"git+file://{SOURCE}")
        self.assertEqual(self.output(*self.alone("venv/bin/python", "-c", EXAMPLE), quiet=True), PRINTED)
        self.has(self.output("venv/bin/kport", "devices"), "pthreads:0", "omp:0")

    @needs_dist
    def test_the_small_wheel_loads_blobs_and_the_large_one_compiles(self):
        (runtime,), (compiler,) = DIST.glob("kport-*.whl"), DIST.glob("kport_compiler-*.whl")
        self.assertLess(runtime.stat().st_size, 10 << 20)
        self.pip_install(runtime)
        script = f"import kport; kport.load({str(SOURCE / 'tests/released/version-1.kpb')!r}).complain[1, 1](1); kport.Device().wait()"
        self.has(self.output(*self.alone("venv/bin/python", "-c", script)), "value 1")
        self.refusal(self.alone("PATH=venv/bin", "venv/bin/python", "-c", EXAMPLE), "kport-compiler")
        self.pip_install(compiler)
        self.assertEqual(self.output(*self.alone("venv/bin/python", "-c", EXAMPLE), quiet=True), PRINTED)
        self.has(self.output("venv/bin/kportcc", "--version"), "kportcc")
        for wheel, packages in (
            (runtime, ["libhwloc", "libgomp"]),
            (compiler, ["libllvm22", "lld", "libclc-22"]),
        ):
            names = "\n".join(zipfile.ZipFile(wheel).namelist())
            self.has(names, *(f"licenses/{package}/(?!ORIGIN)." for package in packages))

    @needs_dist
    def test_both_work_in_a_bare_root_with_glibc_2_28(self):
        root, system = self.folder / "root", CONDA / "x86_64-conda-linux-gnu/sysroot"
        shutil.copytree(
            system / "lib64",
            root / "lib64",
            ignore=shutil.ignore_patterns("*.a", "gconv", "locale"),
            symlinks=True,
        )
        for folder in ("proc", "sys", "dev", "tmp", "python", "any where"):
            (root / folder).mkdir()
        with tarfile.open(next(DIST.glob("*.tar.gz"))) as tarball:
            tarball.extractall(root / "any where")
        top = f"/any where/{os.listdir(root / 'any where')[0]}"
        shutil.copytree(EXAMPLES, root / "examples")
        self.output(CONDA / "bin/pip", "install", "--target", root / "site", *DIST.glob("*.whl"))

        def inside(*command, **env):
            mounts = f'for f in proc sys dev; do mount --rbind /$f root/$f; done; mount --bind "{CONDA}" root/python'
            settings = [f"{name}={value}" for name, value in env.items()]
            enter = f'{mounts}; exec env -i "$@"'
            return self.output(
                "unshare",
                "--map-root-user",
                "--mount",
                "sh",
                "-ec",
                enter,
                "sh",
                *settings,
                shutil.which("chroot", path="/usr/sbin:/usr/bin"),
                "root",
                *command,
                timeout=900,
            )

        self.has(inside("/lib64/libc.so.6"), r"version 2\.28")
        self.write(
            "root/k.cpp",
            "#include <algorithm>\n#include <cmath>\n#include <kport/kernel.hpp>\nKP_KERNEL void k(kp_acc, double *x) { *x = std::max(std::pow(*x, x[1]), 1.0); }",
        )
        for source in (
            ["/k.cpp"],
            ["/examples/cuda/transpose.cu", "--instantiate", "t=transpose<float, 16>"],
        ):
            inside(f"{top}/bin/kportcc", *source, "-o", "/k.kpb")
            images = json.loads(inside(f"{top}/bin/kport", "inspect", "--json", "/k.kpb"))["images"]
            self.assertEqual({image["kind"] for image in images}, {"host", "ptx", "hsaco", "spirv"})
        inside(f"{top}/bin/kportcc", "/examples/first/saxpy.c", "-o", "/saxpy.kp.c")
        flags = self.output(
            "pkg-config", "--cflags", "--libs", "kport", env={"PKG_CONFIG_PATH": f"{root}{top}/lib/pkgconfig"}
        )
        compiler = CONDA / "bin/x86_64-conda-linux-gnu-gcc"
        self.output(
            "sh",
            "-c",
            f'"$0" -Iroot root/examples/first/main.c root/saxpy.kp.c {flags.strip()} -o root/first',
            compiler,
        )
        for backend in ("pthreads", "omp"):
            self.has(inside(f"{top}/bin/kport", "selftest", backend), r"\d\d+ passed, 0 failed")
            self.assertEqual(
                inside("/first", KPORT_BACKEND=backend, LD_LIBRARY_PATH=f"{top}/lib"),
                f"y[999] = 2997 on {backend}\n",
            )
        self.assertEqual(inside("/python/bin/python3.11", "-S", "-c", EXAMPLE, PYTHONPATH="/site"), PRINTED)
