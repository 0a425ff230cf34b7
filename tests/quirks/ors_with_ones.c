/* FAILS on gfx90a: wrong value
 * FAILS on gfx1100: wrong value
 * GIVES or_with_half_all_ones on 1 thread: [-5, -1, -1, 6] */
#include "kernels.h"

KP_KERNEL void or_with_half_all_ones(kp_acc acc, int *x) {
    volatile int64_t *wide = (volatile int64_t *)x;
    int64_t high_ones = x[63] > 0 ? -4 : -5, low_ones = x[62] > 0 ? 0x3FFFFFFFF : 0x6FFFFFFFF;
    wide[0] |= high_ones;
    wide[1] |= low_ones;
}
