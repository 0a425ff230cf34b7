/* FAILS on gfx90a: slow compile
 * ONLY on gfx90a */
#include "kernels.h"

/* It runs in rounds, and each barrier has a way past it. */
KP_KERNEL void many_ways_past_barriers(kp_acc acc, int *x) {
    int *own = x + thread_of(acc), sum = 0;
    TIMES_8(TIMES_8(TIMES_2(if (*own++) kp_sync_block(acc); *own = sum += *x;)))
}
