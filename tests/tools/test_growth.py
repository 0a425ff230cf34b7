"""What a kernel needs does not grow faster than the kernel."""

from support import HEADER, Case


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
