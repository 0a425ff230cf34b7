"""What a kernel needs does not grow faster than the kernel."""

import re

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


def nested(depth):
    """Thread t passes the tests down to level 23 t. All that a level works out is needed on the way back."""
    down = (
        "if (own[{n} % 8] > {n}) {{ int seen = kept[(t + {n}) % 4] += cell[{n} % 16]; sum = sum * 3 + seen;"
    )
    up = "own[8] += seen ^ {n}; }} else sum ^= {n};"
    return f"""{HEADER}KP_KERNEL void k(kp_acc acc, int *x) {{
        KP_SHARED(int, cell, 16);
        int t = kp_index(acc, KP_BLOCK_THREADS).x, *own = x + 16 * t, kept[4] = {{1, 2, 3, 4}};
        unsigned sum = t;
        for (volatile int n = 0; n < 8; n++) own[n] = 23 * t;
        cell[t] = t;
        kp_sync_block(acc);
        {" ".join(down.format(n=n) for n in range(depth))}
        {" ".join(up.format(n=n) for n in reversed(range(depth)))}
        own[0] = sum % 65536;
    }}"""


def with_returns(count):
    """Thread t ends at step 7 t + 7, and then no longer changes its cell."""
    step = "if (own[1] == {n}) return; cell[t] = sum; kp_sync_block(acc); sum = sum * 3 + cell[t ^ 1]; kp_sync_block(acc);"
    return f"""{HEADER}KP_KERNEL void k(kp_acc acc, int *x) {{
        KP_SHARED(unsigned, cell, 16);
        int t = kp_index(acc, KP_BLOCK_THREADS).x, *own = x + 2 * t;
        unsigned sum = t;
        *(volatile int *)&own[1] = 7 * t + 7;
        {" ".join(step.format(n=n) + " own[0] = sum % 65536;" for n in range(count))}
    }}"""


class Pieces(Case):
    """LLVM's time grows with the square of a function's depth, so a deep one is cut up."""

    def test_a_deep_nest_gives_the_right_values(self):
        sums, seens = [], []
        for t in range(16):
            levels, kept, total, seen = min(23 * t, 250), [1, 2, 3, 4], t, 0
            for n in range(levels):
                kept[(t + n) % 4] += n % 16
                total = total * 3 + kept[(t + n) % 4]
                seen += kept[(t + n) % 4] ^ n
            sums.append((total ^ levels if levels < 250 else total) % 65536)
            seens.append(seen)
        blob = self.compile(nested(250), *QUICK_TARGETS, "--check")
        for device, env in EVERYWHERE.items():
            words = self.results(blob, 1, 16, 256, ["k"], env)["k"]
            self.assertEqual((words[::16], words[8::16]), (sums, seens), device)

    def test_many_barriers_with_early_returns_give_the_right_values(self):
        sums, cells = list(range(16)), [0] * 16
        for n in range(70):
            for t in range(n // 7, 16):
                cells[t] = sums[t]
            for t in range(n // 7, 16):
                sums[t] = (sums[t] * 3 + cells[t ^ 1]) % 65536
        blob = self.compile(with_returns(70), *QUICK_TARGETS, "--check")
        for device, env in EVERYWHERE.items():
            self.assertEqual(self.results(blob, 1, 16, 32, ["k"], env)["k"][::2], sums, device)

    def functions(self, source, target, step):
        flags = ["--targets", target, "--print-before", step, "-Werror"]
        done = self.attempt(*KPORTCC, *flags, self.write("k.c", source), "-o", "k.kpb")
        self.assertEqual(done.returncode, 0, done.stderr[-1000:])
        found = re.findall(r"^define (.*)\n([\s\S]*?)^}", done.stderr, re.M)
        self.assertTrue(found, f"{step} does not run for {target}")
        return found

    def test_no_function_has_a_branch_for_each_level(self):
        for target, step in ("x86-64-v3", "widen_masks"), ("cuda", "emit_ptx"), ("gfx90a", "emit_hsaco"):
            functions = self.functions(nested(400), target, step)
            self.assertTrue(any("kp_piece" in head for head, _ in functions), target)
            for head, body in functions:
                self.assertLess(body.count(" br i1 "), 300, head)
                if "kp_piece" in head and target == "gfx90a":
                    self.assertNotRegex(body, r"addrspace\(3\) @|(load|store) .*, ptr %", head)

    def test_pieces_do_not_hand_on_an_address_for_each_barrier(self):
        heads = [head for head, _ in self.functions(with_returns(80), "x86-64-v3", "widen_masks")]
        self.assertLess(max(head.count(" %") for head in heads if "kp_piece" in head), 30)

    def test_an_ordinary_depth_stays_whole(self):
        for head, _ in self.functions(nested(40), "gfx90a", "emit_hsaco"):
            self.assertNotIn("kp_piece", head)
