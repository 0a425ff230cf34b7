"""The vectoriser against plain C, what it takes on, and the warnings about warps."""

import re

from net import plans, programs, trials
from net.scalars import U32
from support import DEVICES, HEADER, KPORTCC, SOURCE, Case

LEVELS = ["x86-64", "x86-64-v3", "x86-64-v4"]
PARAMETERS = (
    f"kp_acc acc, {plans.NUMBERS}, unsigned *out, const unsigned *in, unsigned *wide, unsigned *totals"
)
INPUT = plans.Array("in", U32)
ARRAYS = [
    plans.Array("out", U32, overlaps=INPUT),
    INPUT,
    plans.Array("wide", U32, 4),
    plans.Array("totals", U32, 0, 8),
]
PLACE = "(in[i] % 256 < n ? in[i] % 256 : i)"
WIDE_PLACE = PLACE.replace("in[", "wide[")
SEARCH = "unsigned k = 0; while (k < n && in[k] < in[i]) k++;"


def columns(to, source, count, pitch):
    """A structure of arrays, with too many pairs of accesses to test each."""
    steps = (
        f"{to}[{k} * ({pitch}) + i] = {to}[{k * 7 % 19} * ({pitch}) + i] * 3 + {source}[i];"
        for k in range(19)
    )
    return f"if (i < {count} && n > 60) {{ {' '.join(steps)} }}"


# Each is the body of a loop over elements, and what the report says of it.
BY_ELEMENTS = {
    "searches_what_it_may_overwrite": (f"{SEARCH} out[i] = k;", "vectorised: "),
    "writes_on_one_side_and_searches_on_the_other": (
        f"if (in[i] & 1) out[i] += 3; else {{ {SEARCH} out[i] += k + in[k % n]; }}",
        "not vectorised: its arrays may overlap",
    ),
    "searches_on_one_side_and_writes_on_the_other": (
        f"if (in[i] & 1) {{ {SEARCH} out[i] += k + in[k % n]; }} else out[i] += 3;",
        "vectorised: ",
    ),
    "sums_floats_in_order": (f"{SEARCH} real += 1.0F / (float)(k + 3);", "vectorised: "),
    "sums_in_an_inner_loop": ("for (unsigned k = in[i] % 9; k; k--) sum += k * k;", "vectorised: "),
    "keeps_the_best": (f"{SEARCH} if (k > sum) {{ sum = k; real = (float)i; }}", "vectorised: "),
    "takes_tickets": (
        f"{SEARCH} if (k & 1) wide[kp_atomic_add(acc, totals + 7, 1U) % n] = (unsigned)i;",
        "not vectorised: its arrays may overlap",
    ),
    "reads_the_one_before": (f"{SEARCH} out[i] = out[i ? i - 1 : 0] + k;", "vectorised: "),
    "breaks": (f"{SEARCH} out[i] = k; if (k == 3) break;", "not vectorised: it can end early"),
    "is_steered_by_its_sum": (f"{SEARCH} sum += in[(sum + k) % n];", "not vectorised: each iteration needs"),
    "fills_columns": (columns("wide", "out", "n / 5", "n / 5"), "vectorised: "),
    "fills_columns_that_may_overlap_the_input": (columns("out", "in", "n / 20", "n / 20"), "vectorised: "),
    "fills_columns_shorter_than_a_vector": (columns("wide", "in", "n", "n % 7"), "vectorised: "),
    "scatters_by_indices_that_it_may_overwrite": (f"out[{PLACE}] = in[i] * 7 + 1;", "vectorised: "),
    "scatters_what_it_gathers": (f"out[{WIDE_PLACE}] = in[n - 1 - {WIDE_PLACE}] * 7 + 1;", "vectorised: "),
    "scatters_to_two_arrays": (
        f"out[{WIDE_PLACE}] = (unsigned)i; ((unsigned *)in)[{WIDE_PLACE}] = 9;",
        "vectorised: ",
    ),
    "gathers_after_a_write": (f"out[i] = (unsigned)i * 3; wide[i] = in[{PLACE}];", "vectorised: "),
    "gathers_by_an_index_that_it_may_just_have_set": (
        "out[i] = (unsigned)i * 3; wide[i] = totals[2 + in[i] % 6];",
        "vectorised: ",
    ),
    "reads_its_row_through_a_pointer": (
        "wide[in[2] % 3 * n + i] = (unsigned)i; out[i] += (unsigned)i + 2;",
        "vectorised: ",
    ),
    "reads_its_bound_through_a_pointer": (
        "unsigned own[6] = {0}; out[i] += (unsigned)i + 2; own[out[i] % 6] = 5;"
        "for (unsigned k = 0; k < in[2] % 5; k++) wide[k * n + i] = own[k];",
        "vectorised: ",
    ),
    "scatters": (f"{SEARCH} out[k % n] = (unsigned)i;", "not vectorised: its arrays may overlap"),
}


def by_elements(name, body):
    return f"""KP_KERNEL void {name}({PARAMETERS}) {{ unsigned sum = 0; float real = 0; kp_for_elements(i, acc, n) {{
{body} }} totals[0] = sum; memcpy(totals + 1, &real, 4); }}
{plans.plan(name, plans.Division.ONE_THREAD_OF_ELEMENTS, ARRAYS)}"""


class Vectors(Case):
    def compare(self, source, names, *flags):
        """A level that this CPU lacks runs as the one below."""
        flags = ["-w", "-ffp-contract=off", *flags]
        self.write("k.c", source)
        self.output(*trials.plain_command(None, "k.c", "k.so"))
        report = self.output(*KPORTCC, *flags, "--targets", ",".join(LEVELS), "k.c", "-o", "k.kpb")
        for level in LEVELS:
            self.output(
                trials.COMPARE,
                "k.kpb",
                "./k.so",
                *names,
                env={**DEVICES["pthreads"], "KPORT_CPU_LEVEL": level},
            )
        return report

    def report(self, source, *flags):
        return self.output(
            *KPORTCC, "--report", "--targets", "x86-64-v3", *flags, self.write("k.c", source), "-o", "k.kpb"
        )

    def test_most_generated_bodies_get_vectors(self):
        """Or the net would say little of the vectoriser."""
        [batch] = programs.batches(0, 8)
        kernels = re.findall(r"kernel body\d+\n((?:    .*\n)*)", self.report(batch.source(), "-w"))
        self.assertEqual(len(kernels), 8)
        self.assertGreater(sum(": vectorised: " in lines for lines in kernels), 4)

    def test_loops_over_elements_give_what_the_plain_loop_does(self):
        source = plans.PRELUDE + "".join(by_elements(name, body) for name, (body, _) in BY_ELEMENTS.items())
        report = self.compare(source, BY_ELEMENTS, "--vectors=always", "--report")
        for name, (_, verdict) in BY_ELEMENTS.items():
            line = re.search(rf"k\.c:(\d+): kernel {name}\n", report)[1]
            self.has(report, rf"    k\.c:{line}: {verdict}")

    def test_the_comparison_sees_a_difference_and_an_overrun(self):
        for wrong in (
            "out[i] = i == 40;",
            "out[i] = 0; wide[0] += *(const volatile unsigned *)(in + i + 1) & 0;",
        ):
            source = f"{plans.PRELUDE}#ifdef __KPORTCC__\n{by_elements('k', wrong)}#else\n{by_elements('k', 'out[i] = 0;')}#endif\n"
            with self.assertRaisesRegex(AssertionError, "and gcc gives|^-11 != 0"):
                self.compare(source, ["k"])

    def test_the_benchmarks_bodies_get_vectors_unless_told_not_to(self):
        source, folder = (SOURCE / "tests/bench/branching.c").read_text(), SOURCE / "tests/bench"
        report = self.report(source, "-I", folder)
        for name in ("escape", "rejection", "search", "newton"):
            for kernel in (name, f"{name}_by_threads"):
                self.has(
                    re.search(rf"kernel {kernel}\n(    .*\n)*", report)[0], r"branching\.h:\d+: vectorised: "
                )
        self.assertNotIn(": vectorised", self.report(source, "-I", folder, "--vectors=never"))
        self.refusal([*KPORTCC, "--vectors=often", "k.c", "-o", "k.kpb"], "often", "always")

    def test_pointers_and_bounds_in_memory_cost_no_vectors(self):
        self.write("hits.h", "typedef struct hits { float *x, *y; int *charge; int n, row; } hits;")
        bodies_by_name = {
            "in_memory": "kp_for_elements(i, acc, h->n) h->y[i] = h->charge[i], h->x[i] += 2;",
            "in_a_variable": "kp_for_elements(i, acc, all.n) all.y[i + all.row] = all.x[i];",
            "in_a_constant": "kp_for_elements(i, acc, h->n) fixed.y[i] = fixed.x[i];",
            "in_a_plain_loop": "if (kp_once_per_grid(acc)) for (int j = 0; j < h->n / h->row; j++) h->y[j]++;",
        }
        source = HEADER + '#include "hits.h"\nKP_DEVICE_GLOBAL hits all;\nKP_DEVICE_CONSTANT hits fixed;\n'
        for name, body in bodies_by_name.items():
            source += f"KP_KERNEL void {name}(kp_acc acc, const hits *h) {{ {body} }}\n"
        report = self.report(source)
        for name in bodies_by_name:
            self.has(report, rf"kernel {name}\n    k\.c:\d+: vectorised: ")

    def test_a_copy_of_each_threads_own_row_stays_with_llvm(self):
        source = (
            HEADER
            + """KP_KERNEL void k(kp_acc acc, int n, float *restrict to, const float *restrict from) {
            kp_for_elements(i, acc, n)
                for (int k = 0; k < n; k++)
                    to[i * n + k] = 2 * from[i * n + k];
        }"""
        )
        self.has(
            self.report(source), r"k\.c:3: not vectorised: vectors would be no faster.*\n +k\.c:4: vectorised"
        )

    def test_slots_go_by_the_block_with_restrict_or_without(self):
        for mark in "", "restrict":
            source = f"""KP_KERNEL void k(kp_acc acc, int n, int *{mark} to, const int *{mark} x, int *{mark} count) {{
                kp_for_elements(i, acc, n) if (x[i] > 0) to[kp_atomic_add(acc, count, 1)] = x[i]; }}"""
            self.has(
                self.report(HEADER + source), "takes all its slots with one atomic", "threads that stride"
            )

    def test_each_thread_sees_a_struct_argument_as_its_own(self):
        self.write("shape.h", "typedef struct shape { long sizes[25]; int rank; } shape;")
        source = """#include "shape.h"
        static long size_of(shape of, int axis) { return of.sizes[axis % of.rank]; }
        KP_KERNEL void k(kp_acc acc, long *x, shape one, shape other) {
            const int t = (int)kp_index(acc, KP_GRID_THREADS).x;
            shape changed = one, either = t & 1 ? one : other, mixed = one;
            changed.sizes[t % 3] += t;
            mixed.rank = other.rank;
            long *own = x + 4 * t;
            own[0] = size_of(other, t), own[1] = size_of(changed, t / 2), own[2] = size_of(either, t), own[3] = size_of(mixed, t);
        }"""
        self.output(*KPORTCC, "--targets", "host", self.write("k.c", HEADER + source), "-o", "k.kp.c")
        self.write(
            "main.c",
            """#include "k.kp.h"
            #include <stdio.h>
            int main(void) {
                kp_device *device;
                kp_queue *queue;
                if (kp_device_open(NULL, &device) || kp_queue_create(device, KP_QUEUE_BLOCKING, &queue))
                    return 1;
                long *x = kp_alloc(device, KP_MEM_PINNED, 4 * 100 * sizeof *x);
                if (k_launch(queue, kp_threads(2, 50), x, (shape){{10, 11, 12, 13}, 3}, (shape){{20, 21, 22, 23}, 4}))
                    return 1;
                for (int i = 0; i < 4 * 100; i++)
                    printf("%ld ", x[i]);
            }""",
        )
        self.link("main.c", "k.kp.c", "-o", "program")
        expected = [
            value
            for t in range(100)
            for value in (
                20 + t % 4,
                10 + t // 2 % 3 + t * (t // 2 % 3 == t % 3),
                10 + t % 3 if t & 1 else 20 + t % 4,
                10 + t % 4,
            )
        ]
        self.assertEqual([*map(int, self.output("./program", env=DEVICES["pthreads"]).split())], expected)

    def test_assertions_and_large_arguments_cost_no_vectors(self):
        self.write("poly.h", "typedef struct poly { int n; float c[200]; } poly;")
        source = (
            HEADER
            + """#include "poly.h"
        #define HORNER for (int k = 0; k < p.n; k++) { kp_assert(acc, x[i] > 0); s = s * x[i] + p.c[k]; } x[i] = s;
        KP_KERNEL void a(kp_acc acc, poly p, float *x) { kp_for_elements(i, acc) { float s = 0; HORNER } }
        KP_KERNEL KP_WARP_SIZE(32) void b(kp_acc acc, poly p, float *x) {
            int i = kp_warp_lane(acc); float s = kp_warp_shuffle(acc, x[i], 1); kp_sync_block(acc); HORNER }"""
        )
        self.has(
            self.report(source),
            r"kernel a\n +k\.c:4: vectorised",
            r"kernel b\n( +k\.c:6: vectorised.*\n)+.*split into loops",
        )
