"""Other projects' builds: make, meson and CMake, on an install and on kport as a subproject."""

import shutil
import time

from support import DEVICES, EXAMPLES, HEADER, SOURCE, WHOLE_BUILD_SECONDS, Case, code_blocks, long_test

FIRST_RESULT = "y[999] = 2997 on pthreads\n"

KERNELS = """#include "pair.h"
#include <kport/kernel.h>
#include <math.h>
#include <scale.h>
static pair add(pair a, pair b) { return (pair){a.count + b.count, a.sum + b.sum}; }
KP_TRANSFORM_REDUCE(tally, pair, add, ((pair){0, 0}), (const float *x), i, (pair){1, fabsf(x[i]) * SCALE + SHIFT})
"""
CXX_HOST = """#include "sums.kp.h"
#include <cstdio>
#include <kport/algorithms.h>
int main() {
    kp_device *device;
    kp_queue *queue;
    float x[] = {3, -1, 2};
    pair p;
    if (kp_device_open("pthreads", &device) || kp_queue_create(device, KP_QUEUE_BLOCKING, &queue) ||
        kp_sort(queue, KP_TYPE_FLOAT, x, 3) || kp_transform_reduce(my_tally, queue, &p, 2, x))
        return std::puts(kp_last_error()), 1;
    std::printf("%d %g", p.count, p.sum);
}
"""
CXX_PROJECT = """cmake_minimum_required(VERSION 3.20)
project(user CXX)
find_package(kport 0.1 REQUIRED)
add_executable(main main.cpp)
target_compile_options(main PRIVATE -Wall -Wextra -Wpedantic -Wshadow -Werror)
target_include_directories(main PRIVATE "more headers" /usr/include)
target_compile_definitions(main PRIVATE SHIFT=100)
target_link_libraries(main kport::algorithms)
"""
MODULE_KERNEL = """#include <kport/kernel.hpp>
extern "C" int more(int);
KP_KERNEL void k(kp_acc, kp::view<int, 1> x) { x(0) = more(x(0)); }
"""
MODULE_HOST = """#include "kalman.kp.h"
#include <cstdio>
int main() {
    kp_device *device;
    kp_queue *queue;
    int x = 40;
    return kp_device_open("pthreads", &device) || kp_queue_create(device, KP_QUEUE_BLOCKING, &queue) ||
           k_launch(queue, kp_over(1), {&x, 1}) || std::printf("%d", x) < 0;
}
"""
MACROS_PROJECT = """cmake_minimum_required(VERSION 3.20)
project(user CXX)
find_package(kport REQUIRED)
add_executable(main main.cpp)
kport_add_kernels(main a.cpp b.c OPTIONS --targets x86-64)
add_library(settings INTERFACE)
target_compile_definitions(settings INTERFACE $<$<COMPILE_LANGUAGE:CXX>:BY_LIBRARY>)
target_link_libraries(main settings)
target_compile_definitions(main PRIVATE $<$<COMPILE_LANGUAGE:CXX>:BY_LANGUAGE=1> $<$<COMPILE_LANGUAGE:C>:FOR_C>)
target_compile_options(main PRIVATE -Wall "SHELL:-D BY_OPTION")
string(APPEND CMAKE_CXX_FLAGS " -fno-common -DBY_VARIABLE")
"""
MACROS_HOST = """#include "a.kp.h"
#include "b.kp.h"
#include "seen.h"
#include <cstdio>
int main() {
    kp_device *device;
    kp_queue *queue;
    int x[2];
    return kp_device_open("pthreads", &device) || kp_queue_create(device, KP_QUEUE_BLOCKING, &queue) ||
           a_launch(queue, kp_over(1), x) || b_launch(queue, kp_over(1), x + 1) ||
           std::printf("%d %d %d", SEEN, x[0], x[1]) < 0;
}
"""
ADD_KERNELS = "kport_add_kernels(main {}sums.c OPTIONS --prefix my_ --targets x86-64,aarch64)\n"


class Builds(Case):
    def copy_first(self):
        shutil.copytree(EXAMPLES / "first", self.folder / "first")
        return self.folder / "first"

    def edit(self, name, text):
        time.sleep(0.05)
        self.write(name, text)

    def check_first(self, build, program, env=None):
        """It runs, it is not built twice, and it follows a header of the kernel's."""
        self.output(*build, env=env, timeout=WHOLE_BUILD_SECONDS)
        self.assertEqual(self.output(program, env=DEVICES["pthreads"]), FIRST_RESULT)
        built = (self.folder / program).stat().st_mtime_ns
        self.output(*build, env=env)
        self.assertEqual((self.folder / program).stat().st_mtime_ns, built)
        kernel = (EXAMPLES / "first/saxpy.c").read_text()
        self.edit("first/saxpy.c", '#include "more.h"\n' + kernel.replace("a * x[i]", "a * x[i] + MORE"))
        for more in (1, 2):
            self.edit("first/more.h", f"#define MORE {more}\n")
            self.output(*build, env=env)
            self.has(self.output(program, env=DEVICES["omp"]), f"= {2997 + more} on omp")

    def check_routes(self, prefix):
        env = {"PKG_CONFIG_PATH": prefix / "lib/pkgconfig"}
        for setup, build, program in [
            (["true"], ["make", "-C", "first"], "first/main"),
            (["meson", "setup", "by-meson", "first"], ["ninja", "-C", "by-meson"], "by-meson/main"),
            (
                ["cmake", "-S", "first", "-B", "by-cmake", f"-DCMAKE_PREFIX_PATH={prefix}"],
                ["cmake", "--build", "by-cmake"],
                "by-cmake/main",
            ),
        ]:
            first = self.copy_first()
            self.output(*setup, env=env)
            self.check_first(build, program, env)
            shutil.rmtree(first)

    def commit_source(self):
        """A repository of the files as they are now."""
        repository = self.folder / "repository"
        shutil.copytree(
            SOURCE,
            repository,
            ignore=lambda folder, names: [
                name
                for name in names
                if folder == str(SOURCE) and name.startswith(("build", ".git", ".deps"))
            ],
        )
        for command in (
            "init -b main",
            "add -A",
            "-c user.name=test -c user.email=test@localhost commit -m all",
        ):
            self.output("git", *command.split(), cwd=repository)
        return repository

    def test_each_route_builds_the_first_program(self):
        self.check_routes(self.install())

    def configure_as_a_subproject(self):
        self.copy_first()
        wrap = code_blocks("docs/building.md", "ini")[0]
        self.write("first/subprojects/kport.wrap", wrap.replace("URL", self.commit_source().as_uri()))
        self.output("meson", "setup", "out", "first", "--force-fallback-for=kport")

    def test_meson_takes_kport_from_a_git_url(self):
        self.configure_as_a_subproject()
        self.has(
            self.output("ninja", "-C", "out", "-t", "commands", "main"),
            "subprojects/kport/.*kportcc .*saxpy.c",
        )

    @long_test
    def test_meson_builds_kport_from_a_git_url(self):
        self.configure_as_a_subproject()
        self.check_first(["ninja", "-C", "out", "main"], "out/main")

    @long_test
    def test_each_route_works_from_the_tarball(self):
        self.output("meson", "setup", "dist", self.commit_source(), "-Dtests=disabled")
        self.output("meson", "dist", "-C", "dist", "--no-tests")
        (tarball,) = self.folder.glob("dist/meson-dist/*.tar.xz")
        self.output("tar", "-xf", tarball, "--one-top-level=source", "--strip-components=1")
        self.output("meson", "setup", "out", "source", "-Dtests=disabled", "--prefix", self.folder / "own")
        self.output("meson", "install", "-C", "out", timeout=WHOLE_BUILD_SECONDS)
        self.check_routes(self.folder / "own")

    def write_cxx_project(self):
        self.write("main.cpp", CXX_HOST)
        self.write("kernels/sums.c", KERNELS)
        self.write("kernels/pair.h", "#pragma once\ntypedef struct pair { int count; float sum; } pair;\n")
        self.write("kernels/CMakeLists.txt", ADD_KERNELS.format(""))

    def test_cmake_serves_a_cxx_project(self):
        prefix = self.install()
        self.write_cxx_project()
        for generator, ending in [
            ("Ninja", ADD_KERNELS.format("kernels/")),
            ("Unix Makefiles", "add_subdirectory(kernels)\n"),
        ]:
            self.write("CMakeLists.txt", CXX_PROJECT + ending)
            self.output(
                "cmake", "-G", generator, "-B", generator, f"-DCMAKE_PREFIX_PATH={prefix}", quiet=True
            )
            for scale in (1, 2):
                self.edit("more headers/scale.h", f"#define SCALE {scale}\n")
                self.output("cmake", "--build", generator)
                self.assertEqual(self.output(f"{generator}/main"), f"2 {200 + 3 * scale}")

    def test_cmake_and_meson_make_a_module_of_c_and_cpp(self):
        prefix = self.install()
        self.write("a.cpp", MODULE_KERNEL)
        self.write("b.c", '#include "step.h"\nint more(int x) { return x + STEP; }')
        self.write("main.cpp", MODULE_HOST)
        self.write(
            "CMakeLists.txt",
            CXX_PROJECT + "kport_add_kernels(main a.cpp b.c MODULE kalman OPTIONS --targets host)",
        )
        recipe = (EXAMPLES / "kalman/meson.build").read_text()
        self.write(
            "meson.build",
            recipe.replace("'kalman.cpp'", "'a.cpp', 'b.c'").replace("eigen_flags,", "'--targets=host',"),
        )
        self.output("cmake", "-G", "Ninja", "-B", "by-cmake", f"-DCMAKE_PREFIX_PATH={prefix}")
        self.output("meson", "setup", "by-meson", env={"PKG_CONFIG_PATH": prefix / "lib/pkgconfig"})
        for step in (1, 2):
            self.edit("step.h", f"#define STEP {step}\n")
            for folder in ("by-cmake", "by-meson"):
                self.output("ninja", "-C", folder)
                self.assertEqual(self.output(f"{folder}/main"), str(40 + step))

    def test_cmake_gives_kernels_the_macros_of_the_host(self):
        names = ["NDEBUG", "BY_LANGUAGE", "BY_OPTION", "BY_VARIABLE", "BY_LIBRARY", "FOR_C"]
        tests = "".join(f"#ifdef {name}\n+ {10**n}\n#endif\n" for n, name in enumerate(names))
        self.write("seen.h", f"enum {{ SEEN = 0\n{tests}}};")
        for name in ("a.cpp", "b.c"):
            self.write(
                name,
                f'{HEADER}#include "seen.h"\nKP_KERNEL void {name[0]}(kp_acc acc, int *x) {{ *x = SEEN; }}',
            )
        self.write("main.cpp", MACROS_HOST)
        self.write("CMakeLists.txt", MACROS_PROJECT)
        prefix = self.install()
        for kind, seen in [("Release", 11111), ("Debug", 11110)]:
            self.output(
                "cmake",
                "-G",
                "Ninja",
                "-B",
                "out",
                f"-DCMAKE_PREFIX_PATH={prefix}",
                f"-DCMAKE_BUILD_TYPE={kind}",
            )
            self.output("ninja", "-C", "out")
            self.assertEqual(self.output("out/main"), f"{seen} {seen} {100000 + seen}")

    def test_cmake_says_what_is_wrong(self):
        prefix = self.install()
        self.write_cxx_project()
        for text, part in [
            (CXX_PROJECT.replace("0.1", "99"), "99"),
            (CXX_PROJECT + "kport_add_kernels(absent k.c)", "a target that exists"),
            (CXX_PROJECT + "kport_add_kernels(main a/k.c b/k.c)", "k.kp.h"),
            (CXX_PROJECT + "set(KPORT_COMPILER /absent)\nkport_add_kernels(main k.c)", "/absent"),
        ]:
            self.write("CMakeLists.txt", text)
            self.refusal(["cmake", "-B", "out", f"-DCMAKE_PREFIX_PATH={prefix}"], part)

    def test_pkg_config_links_the_algorithms(self):
        env = {"PKG_CONFIG_PATH": self.install() / "lib/pkgconfig"}
        script = """$(pkg-config --variable=kportcc kport-algorithms) --targets host "$0/reductions.c" -o reductions.kp.c
            cc -I. "$0/main.c" reductions.kp.c $(pkg-config --cflags --libs kport-algorithms); ./a.out"""
        self.has(self.output("sh", "-ec", script, EXAMPLES / "reduction", env=env), "4950000, and 4950000")
