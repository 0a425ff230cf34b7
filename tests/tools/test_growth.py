"""What a kernel needs does not grow faster than the kernel."""

from support import EVERYWHERE, HEADER, KPORTCC, QUICK_TARGETS, Case


class Scratch(Case):
    def test_block_operations_share_4_kib(self):
        source = """KP_KERNEL void k(kp_acc acc, int *ints, double *reals, short *shorts) {
            KP_SHARED(int, own, 44 * 256);
            own[*ints] = kp_block_sum(acc, *ints);
            *reals = kp_block_max(acc, *reals);
            kp_block_scan_inclusive(acc, own, ints, 99);
            kp_block_scan_exclusive(acc, reals, reals, 99);
            kp_block_scan_exclusive(acc, shorts, shorts, 99);
            kp_block_sort_pairs(acc, reals, own, 99);
            kp_block_sort(acc, own, 99);
            *ints = own[ints[1]];
        }"""
        images = self.images(self.compile(HEADER + source, "--targets", "sm_70", "-Werror"))
        self.has(images["sm_70.ptx"].read_text(), r"\.entry kp_simple_k\(")


def with_barriers(count):
    """Only as it runs does it turn out that all threads go the same way. Each step keeps other values."""
    steps = [
        "if (own[{n}] % 3) {{ cell[t] = sum + {n}; kp_sync_block(acc); sum += cell[t ^ 1]; kp_sync_block(acc); }}",
        "if (own[{n}] % 2) kp_sync_block(acc); total += own[{n}] * 3LL;",
        "for (int r = 0; r < own[{n}] % 4; r++) {{ int *p = r ? cell + t : own + 127; kp_sync_block(acc); *p = r; sum ^= *p; }}",
        "{{ int old = sum; for (int r = 0; r < own[{n}] % 5; r++) sum += r * t; if (own[{n}]) kp_sync_block(acc); sum -= old / 2; }}",
    ]
    body = "\n".join(steps[n % 4].format(n=n) + " sum %= 1000;" for n in range(count))
    return f"""{HEADER}KP_KERNEL void k(kp_acc acc, int *x) {{
        KP_SHARED(int, cell, 8);
        int t = kp_index(acc, KP_BLOCK_THREADS).x, sum = t, *own = x + 128 * t;
        long long total = 0;
        for (volatile int n = 0; n < 127; n++) own[n] = n;
        {body}
        own[0] = sum, own[1] = total;
    }}"""


class Barriers(Case):
    def test_many_under_tests_of_data_give_the_right_values(self):
        sums, total = list(range(8)), 0
        for n in range(40):
            if n % 4 == 0 and n % 3:
                sums = [own + sums[t ^ 1] + n for t, own in enumerate(sums)]
            total += 3 * n * (n % 4 == 1)
            if n % 4 == 2:
                sums = [own ^ 1 for own in sums]
            if n % 4 == 3:
                sums = [own + t * sum(range(n % 5)) - own // 2 for t, own in enumerate(sums)]
            sums = [own % 1000 for own in sums]
        blob = self.compile(with_barriers(40), *QUICK_TARGETS, "--check")
        for device, env in EVERYWHERE.items():
            words = self.results(blob, 1, 8, 1024, ["k"], env)["k"]
            self.assertEqual((words[::128], words[1::128]), (sums, [total] * 8), device)

    def test_ten_times_as_many_make_ten_times_the_code(self):
        for target, step in (
            ("x86-64", "prepare_for_vectors"),
            ("gfx90a", "emit_hsaco"),
            ("spirv", "emit_spirv"),
        ):
            sizes = []
            for count in 12, 120:
                flags = ["--targets", target, "--print-before", step, "-Werror"]
                done = self.attempt(*KPORTCC, *flags, self.write("k.c", with_barriers(count)), "-o", "k.kpb")
                self.assertEqual(done.returncode, 0, done.stderr[-1000:])
                sizes.append(done.stderr.count("%"))
            self.assertLess(sizes[1], 12 * sizes[0], target)
