"""Selectors, plugins and drivers: what is chosen, what is loaded, and what is said when it cannot be."""

import os
import re
import shutil
import unittest

from support import (
    BUILD,
    CUDA_FILES,
    DEVICES,
    KPORT,
    SCENARIOS,
    SELFTEST,
    SIM,
    Case,
    needs_cuda,
    needs_opencl,
)

NO_OPENCL = {"OCL_ICD_VENDORS": "/nonexistent"}
# Plays the present libkport, one of the version before, and one from before kp_core had a version.
OLDER_CORE = r"""#include <dlfcn.h>
#include <kport/plugin.h>
#include <stdio.h>
static kp_status fail(kp_status status, const char *format, ...) { return puts(format), status; }
int main(int count, char **words) {
    const kp_backend *(*query)(const kp_core *) = dlsym(dlopen(words[1], RTLD_NOW), "kp_backend_query");
    const kp_core cores[] = {{1, sizeof *cores, fail, KP_VERSION_MAJOR, KP_VERSION_MINOR},
                             {1, sizeof *cores, fail, KP_VERSION_MAJOR, KP_VERSION_MINOR - 1},
                             {1, offsetof(kp_core, version_major), fail, 99, 99}};
    for (int i = 0; i < 3; i++)
        printf("%d:\n", i), query(&cores[i])->count_devices(&count);
}
"""


class Devices(Case):
    def chosen(self, selector, **env):
        return self.output(SCENARIOS, "describe", env={"KPORT_BACKEND": selector, **env}, quiet=True)

    def refuse(self, selector, *parts, **env):
        self.refusal([SCENARIOS, "describe"], *parts, env={"KPORT_BACKEND": selector, **env})

    def test_what_people_type_works(self):
        for selector, expected in [
            ("CUDA", "cuda:0"),
            (" omp ", "omp:0"),
            ("cuda:7, HIP:1", "hip:1"),
            ("", "cuda:0"),
            ("auto:local", "cuda:1"),
        ]:
            self.has(self.chosen(selector, LD_LIBRARY_PATH=SIM, MPI_LOCALRANKID=3), f"^{expected} .* value=1")

    def test_what_cannot_be_met_is_explained(self):
        self.refuse("openmp", "KPORT_BACKEND", "did you mean 'omp'")
        self.refuse("vulkan", "unknown backend 'vulkan'", "cuda, hip, opencl, omp or pthreads")
        self.refuse("cuda:7,omp:1", "no device 7", "cuda has 2", "omp has 1", LD_LIBRARY_PATH=SIM)
        for backend in ("omp", "pthreads"):
            for threads in ("abc", "0", "-1", "2x"):
                self.refuse(backend, f"KPORT_THREADS is '{threads}'", KPORT_THREADS=threads)
        self.refuse("pthreads", "KPORT_CPU_LEVEL is 'avx2'", "x86-64-v3", KPORT_CPU_LEVEL="avx2")

    def test_workers_follow_the_variable_and_the_mask(self):
        for backend in ("omp", "pthreads"):
            self.has(self.chosen(backend, KPORT_THREADS=" 5 "), "workers=5 ")
            self.has(
                self.output(
                    "taskset", "-c", min(os.sched_getaffinity(0)), SCENARIOS, "describe", env=DEVICES[backend]
                ),
                "workers=1 ",
            )

    def test_only_the_plugin_that_is_needed_is_loaded(self):
        for backend, library, other in [
            ("pthreads", "libhwloc", "libg?omp.so"),
            ("omp", "libg?omp.so", "libhwloc"),
            ("cuda", "libcuda", "libhwloc"),
        ]:
            maps = self.output(SCENARIOS, "mappings", env=DEVICES[backend])
            self.assertEqual(set(re.findall(r"libkport-(\w+)", maps)), {backend})
            self.has(maps, library)
            self.assertNotRegex(maps, other)

    def test_a_missing_plugin_is_not_taken_from_the_working_folder(self):
        (self.folder / "lib").mkdir()
        shutil.copy(BUILD / "libkport.so.1", self.folder / "lib")
        shutil.copy(BUILD / "libkport-omp.so", self.folder)
        alone = {"LD_PRELOAD": self.folder / "lib/libkport.so.1"}
        self.refuse("omp", "libkport-omp.so is not in", "KPORT_PLUGIN_PATH", **alone)
        self.refuse("omp", "relative folders", KPORT_PLUGIN_PATH=":.", **alone)
        self.has(self.chosen("omp", KPORT_PLUGIN_PATH=f"/nonexistent:{self.folder}", **alone), "^omp")

    def check_cpus_survive(self, backend, *parts, **env):
        env = {**NO_OPENCL, **env}
        self.has(self.chosen(backend + ",pthreads", **env), "^pthreads")
        self.refuse(backend, *parts, **env)
        listing = self.output(KPORT, "devices", env=env, quiet=True)
        self.has(
            listing, "\npthreads:0", "\nomp:0", *(f"{backend}  none: .*{re.escape(part)}" for part in parts)
        )

    def test_malformed_plugins_are_refused(self):
        for table, part in [
            ("{2, sizeof(kp_backend)}", "ABI version 2"),
            ("{1, 8}", "required slot"),
            (None, "not a kport plugin"),
        ]:
            body = (
                f"const kp_backend *kp_backend_query(const kp_core *c) {{ static kp_backend b = {table}; return &b; }}"
                if table
                else ""
            )
            self.shared_object("libkport-cuda.so", self.write("p.c", "#include <kport/plugin.h>\n" + body))
            self.check_cpus_survive("cuda", part, KPORT_PLUGIN_PATH=self.folder)

    def test_each_plugin_refuses_an_older_libkport(self):
        self.link(self.write("core.c", OLDER_CORE), "-o", "core")
        for name in "cuda", "hip", "opencl", "omp", "pthreads":
            said = self.output("./core", BUILD / f"libkport-{name}.so", env={"LD_LIBRARY_PATH": SIM})
            self.assertEqual(
                re.findall(r"(?m)libkport.so is older|^\d:$", said),
                ["0:", "1:", "libkport.so is older", "2:", "libkport.so is older"],
                said,
            )

    def test_a_missing_or_broken_driver_is_named(self):
        self.write("libcuda.so.1", "not a library")
        self.check_cpus_survive(
            "cuda", "libcuda.so.1", "install NVIDIA's driver", LD_LIBRARY_PATH=self.folder
        )
        self.check_cpus_survive("cuda", "libcuda.so.1 has no cuStreamGetCtx", LD_LIBRARY_PATH=SIM / "old")
        self.output("gcc", "-shared", self.write("empty.c", ""), "-o", "libamdhip64.so.7")
        self.check_cpus_survive("hip", "libamdhip64.so.7 has no hip", LD_LIBRARY_PATH=self.folder)
        self.check_cpus_survive("opencl", "libOpenCL.so.1")

    @needs_cuda
    def test_nvidias_stub_has_every_symbol_and_is_named(self):
        (self.folder / "libcuda.so.1").symlink_to(CUDA_FILES / "lib/stubs/libcuda.so")
        self.check_cpus_survive(
            "cuda", "libcuda.so.1 gave CUDA error 34", "stub", LD_LIBRARY_PATH=self.folder
        )

    @unittest.skipIf(os.path.exists("/dev/kfd") or os.path.exists("/dev/nvidiactl"), "this machine has a GPU")
    def test_without_a_gpu_hip_says_why_and_auto_is_pthreads(self):
        self.check_cpus_survive("hip", "libamdhip64.so", "no AMD device")
        self.has(
            self.chosen("auto", OCL_ICD_VENDORS=DEVICES.get("pocl", NO_OPENCL)["OCL_ICD_VENDORS"]),
            "^pthreads",
        )

    def test_an_opencl_runtime_that_does_not_load_is_explained(self):
        self.write("runtime.c", "int newer(void);\nint use(void) { return newer(); }\n")
        self.write("library.c", "int newer(void) { return 1; }\n")
        library = [
            "cc",
            "-shared",
            "-fPIC",
            "library.c",
            "-o",
            "libstdc++.so.6",
            "-Wl,--version-script=versions",
        ]
        self.write("versions", "CXXABI_9 { newer; };\n")
        self.output(*library)
        self.output("cc", "-shared", "-fPIC", "runtime.c", "-o", "runtime.so", "-L.", "-l:libstdc++.so.6")
        (self.folder / "libstdc++.so.6").unlink()
        runtime = self.folder / "runtime.so"
        self.write("vendor.icd", f"{runtime}\n")
        for chosen in (self.folder, self.folder / "vendor.icd", runtime):
            self.refuse("opencl", "libstdc", "CXXABI_9", "C++ library is too old", OCL_ICD_VENDORS=chosen)
        runtime.unlink()
        self.refuse("opencl", "runtime.so does not load", "No such file", OCL_ICD_VENDORS=self.folder)

    def test_debians_pocl_is_listed_usable_or_not(self):
        listing = self.output(KPORT, "devices", env={"OCL_ICD_VENDORS": "/etc/OpenCL/vendors"})
        self.has(listing, r"opencl:0  (.* is unusable, since it lacks SPIR-V|.*\n    spirv)")

    @needs_opencl
    def test_each_device_has_what_the_conformance_suite_needs(self):
        for env in DEVICES.values():
            listing = self.output(KPORT, "devices", env=env)
            self.has(
                listing,
                env["KPORT_BACKEND"]
                + r":0 .*\n.*\n.*\n +features: doubles, 64-bit atomics, warps, managed memory, cooperative",
            )

    @needs_opencl
    def test_the_strict_layer_faults_without_the_list(self):
        env = {
            **DEVICES["pocl"],
            "OPENCL_LAYERS": SIM / "libopencl-layer.so",
            "KPORT_TEST_LAYER": "forgetful",
        }
        self.output(SELFTEST, "--only", "saxpy", env=env)
        self.assertLess(
            self.attempt(SELFTEST, "--only", "pointers_work_inside_structs", env=env).returncode, 0
        )

    def test_the_self_test_reports_for_people(self):
        self.has(
            self.output(SELFTEST, "pthreads"),
            "^kport .* on Linux",
            r"saxpy .* GB/s",
            r"\n\d\d+ passed, 0 failed",
        )
        self.has(
            self.output(SELFTEST, "--only", "saxpy", env={"LD_LIBRARY_PATH": SIM, **NO_OPENCL}),
            "hip:1",
            "opencl  none",
            "6 of 6 devices passed",
        )
        self.refusal([SELFTEST, "vulkan"], "unknown backend")

    def test_the_self_test_passes_in_the_exclusive_process_mode(self):
        env = {"LD_LIBRARY_PATH": SIM, "KPORT_SIM_EXCLUSIVE": self.write("card", ""), **NO_OPENCL}
        report = self.attempt(SELFTEST, "--only", "a_fault_loses", env=env).stdout
        self.has(report, r"cuda:0 .*\n1 passed", r"cuda:1 .*\n1 passed")

    def test_rocm_is_found_where_it_is_installed(self):
        (self.folder / "lib").symlink_to(SIM)
        self.has(self.chosen("hip", ROCM_PATH=self.folder), "^hip:0 gfx1100")

    def test_the_self_test_fails_on_a_broken_device(self):
        forgets = "int cuMemsetD8Async(void) { return 0; }"
        self.write(
            "libreal.so.1", (SIM / "libcuda.so.1").read_bytes().replace(b"libcuda.so.1\0", b"libreal.so.1\0")
        )
        self.output(
            "gcc",
            "-shared",
            "-fPIC",
            self.write("d.c", forgets),
            "-o",
            "libcuda.so.1",
            "-Wl,--no-as-needed",
            "libreal.so.1",
        )
        done = self.attempt(SELFTEST, "cuda", "--only", "saxpy", env={"LD_LIBRARY_PATH": self.folder})
        self.assertEqual(done.returncode, 1)
        self.has(done.stdout, r"FAILED saxpy\w+\n +\w+\.c:\d+: ", "0 passed, 1 failed")
