"""Csmith's programs give the same numbers from each image as from gcc.

KPORT_FIRST_SEED and KPORT_PROGRAMS choose others, and more."""

import os
import re
import subprocess

from support import EVERYWHERE, HEADER, QUICK_TARGETS, Case

FIRST_SEED = int(os.environ.get("KPORT_FIRST_SEED", "1"))
PROGRAMS = int(os.environ.get("KPORT_PROGRAMS", "2"))
CSMITH_HEADERS = "/usr/include/csmith"

# What a Csmith program needs of csmith.h, without libc.
KERNEL_RUNTIME = """#include <limits.h>
#include <float.h>
#include <math.h>
#define STATIC static
#define FUNC_NAME(name) safe_##name
#define UNDEFINED(value) (value)
#define LOG_INDEX
#define LOG_EXEC
#include <safe_math.h>
"""
CHECKSUM = """#define transparent_crc(value, name, flag) (sum = sum * 1099511628211U + (uint64_t)(value))
#define printf(...) 0
"""


def with_checksum(program, head, tail):
    """Gives `main` another head, and has it end on `tail`, where `digest` is that of all its variables."""
    program = re.sub(r"platform_main_begin\(\);|crc32_gentab\(\);|#include \"csmith.h\"", "", program)
    # A device variable cannot hold an unnamed bit-field.
    program = re.sub(r"^.*signed : 0;$", "", program, flags=re.M)
    program = program.replace("int main (void)\n{", CHECKSUM + head + " {\nuint64_t sum = 0;")
    return re.sub(
        r"platform_main_end.*\s+return 0;", lambda _: "int digest = (int)(sum ^ sum >> 32);\n" + tail, program
    )


def as_kernel(program):
    program = re.sub(r"^static (?=[^(=]*\b(g_\d+|__undefined)\b)", "KP_DEVICE_GLOBAL ", program, flags=re.M)
    return (
        HEADER
        + KERNEL_RUNTIME
        + with_checksum(program, "KP_KERNEL void k(kp_acc acc, int *x)", "*x = digest;")
    )


def as_host_program(program):
    return "#include <csmith.h>\n" + with_checksum(program, "int main(void)", '(printf)("%d", digest);')


class Differential(Case):
    def gcc_digest(self, program):
        """None for a program that runs long, or that may point into a packed struct, which C does not allow."""
        if "#pragma pack" in program and re.search(r"&[gl]_\d+(\[[^]]*\])*\.f", program):
            return None
        self.write("host.c", as_host_program(program))
        self.output("gcc", "-w", "-I", CSMITH_HEADERS, "host.c", "-o", "host")
        try:
            done = self.attempt("./host", timeout=0.3)
        except subprocess.TimeoutExpired:
            return None
        return None if done.returncode else int(done.stdout)

    def test_csmith_programs(self):
        compared = 0
        for seed in range(FIRST_SEED, FIRST_SEED + 3 * PROGRAMS + 10):
            program = self.output("csmith", "--seed", seed, "--no-argc")
            expected = self.gcc_digest(program)
            if expected is None:
                continue
            with self.subTest(f"seed {seed}"):
                blob = self.compile(as_kernel(program), *QUICK_TARGETS, "--check", "-w", "-I", CSMITH_HEADERS)
                found = {
                    device: self.results(blob, 1, 1, 1, ["k"], env)["k"] for device, env in EVERYWHERE.items()
                }
                self.assertEqual(found, dict.fromkeys(EVERYWHERE, [expected]))
            compared += 1
            if compared == PROGRAMS:
                break
        self.assertEqual(compared, PROGRAMS)
