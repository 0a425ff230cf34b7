"""An install, as a new user gets it: moved, and used from outside the checkout."""

import re
import shutil

from support import BUILD, CARDS, DEVICES, SOURCE, Case

PLUGINS = ["cuda", "hip", "omp", "opencl", "pthreads"]


class Install(Case):
    def needed(self, library):
        return set(re.findall(r"NEEDED.*\[(\w+)", self.output("readelf", "-d", library)))

    def test_the_readmes_first_program_runs_on_every_backend(self):
        prefix = self.install()
        readme = (SOURCE / "README.md").read_text()
        kernel, host = re.findall(r"```c\n([\s\S]*?)```", readme)[:2]
        self.write("saxpy.c", kernel)
        self.write("main.c", host)
        commands = [line for line in readme.splitlines() if line.startswith(("kportcc saxpy.c", "cc main.c"))]
        self.output(
            "sh",
            "-ec",
            f'PATH="{prefix}/bin:$PATH"\n' + "\n".join(commands),
            env={"PKG_CONFIG_PATH": prefix / "lib/pkgconfig"},
            quiet=True,
        )
        for env in DEVICES.values():
            self.assertEqual(self.output("./a.out", env=env), f"7 on {env['KPORT_BACKEND']}\n")
        shutil.copy(SOURCE / "docs/examples/first/main.c", self.folder)
        self.output("sh", "-ec", commands[1], env={"PKG_CONFIG_PATH": prefix / "lib/pkgconfig"})
        self.assertEqual(self.output("./a.out", env=DEVICES["omp"]), "y[999] = 2997 on omp\n")
        self.has(self.output(prefix / "bin/kport", "selftest", "pthreads", "--only", "saxpy"), "1 passed")

    def test_the_libraries_need_and_export_little(self):
        prefix = self.install()
        self.assertEqual(
            sorted(path.name for path in (prefix / "lib").glob("*.so")),
            [f"libkport-{name}.so" for name in PLUGINS] + ["libkport.so", "libkport_algorithms.so"],
        )
        system = {"libc", "ld"}
        self.assertLessEqual(self.needed(prefix / "lib/libkport.so"), system)
        self.has(
            self.output("readelf", "-d", prefix / "lib/libkport.so"),
            r"SONAME.*\[libkport\.so\.1\]",
            "NODELETE",
        )
        self.assertEqual(self.needed(prefix / "lib/libkport_algorithms.so") - system, {"libkport"})
        for header, library in (("kport", "kport"), ("algorithms", "kport_algorithms")):
            text = (prefix / f"include/kport/{header}.h").read_text()
            self.assertEqual(
                self.output("nm", "-D", "--defined-only", "-j", prefix / f"lib/lib{library}.so").split(),
                sorted(re.findall(r"^KP_API [^(]*?(kp_\w+)\(", text, re.M)),
            )
        for name in PLUGINS:
            plugin = prefix / f"lib/libkport-{name}.so"
            self.assertEqual(
                self.needed(plugin) - system, {"omp": {"libgomp"}, "pthreads": {"libhwloc"}}.get(name, set())
            )
            self.assertEqual(
                re.findall(r"\w+ kp_\w+", self.output("nm", "-D", plugin)), ["T kp_backend_query"]
            )

    def test_each_public_header_compiles_alone(self):
        for header in ("kport", "algorithms", "kernel", "plugin", "image", "types"):
            for compiler, language, standard in [
                ("gcc", "c", "c11"),
                ("clang-22", "c", "c11"),
                ("g++", "c++", "c++11"),
                ("clang++-22", "c++", "c++20"),
            ]:
                source = self.write(
                    "use.txt",
                    f"#include <kport/{header}.h>\nkp_idx f(void) {{ return KP_VEC(1, 2).z + KP_AT(3).y; }}\n",
                )
                self.output(
                    compiler,
                    "-x",
                    language,
                    f"-std={standard}",
                    "-Wall",
                    "-Wextra",
                    "-Wpedantic",
                    "-Werror",
                    "-fsyntax-only",
                    "-I",
                    SOURCE / "include",
                    source,
                )

    def test_a_build_that_lacks_llvm_says_what_to_install(self):
        done = self.attempt("meson", "setup", "out", SOURCE, "-Dllvm-config=absent")
        self.assertEqual(done.returncode, 1)
        self.has(done.stdout, "apt install .*llvm-22-dev")

    def test_the_runtime_builds_without_llvm(self):
        self.output(
            "meson",
            "setup",
            "out",
            SOURCE,
            "-Dcompiler=disabled",
            "-Domp=disabled",
            "-Dhip=disabled",
            "--buildtype=plain",
        )
        self.output("ninja", "-C", "out")
        self.has(
            self.output("out/kport", "devices"),
            "pthreads:0",
            "omp  none: the plugin",
            "hip  none: the plugin",
        )

    def test_the_demo_is_right_on_every_real_device(self):
        for name, env in DEVICES.items():
            if env in CARDS.values():
                continue
            self.has(
                self.output(BUILD / "docs/examples/kport-demo", name + ".bmp", env=env),
                env["KPORT_BACKEND"] + r" .* ms .*: right",
            )
            self.assertEqual((self.folder / (name + ".bmp")).stat().st_size, 54 + 3 * 1024 * 1024)
