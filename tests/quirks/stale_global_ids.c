/* The barrier in a branch is one that PoCL adds to the loop, which false_uniformity would keep it from.
 * FAILS on pocl: wrong value
 * GIVES place_after_a_skipped_loop on 8 threads: [1 + t for t in range(8)]
 * FLAGS: --without-quirk false_uniformity
 * ONLY on pocl */
#include "kernels.h"

KP_KERNEL void place_after_a_skipped_loop(kp_acc acc, int *x) {
    const unsigned threads = (unsigned)kp_extent(acc, KP_BLOCK_THREADS).x;
    unsigned sum = thread_of(acc);
    kp_sync_block(acc);
    if (threads % 2)
        for (unsigned i = 0; i < threads % 5; i++)
            sum = sum * sum + i;
    x[kp_index(acc, KP_GRID_THREADS).x] = 1 + thread_of(acc) + (sum == 12345);
}
