/* FAILS on gfx1100: wrong value
 * GIVES load_used_after_a_branch on 256 threads: [255 - t for t in range(256)] */
#include "kernels.h"

KP_KERNEL void load_used_after_a_branch(kp_acc acc, int *x) {
    const int t = thread_of(acc);
    x[t] = t;
    kp_sync_block(acc);
    const int mirrored = x[255 - t];
    kp_sync_block(acc);
    if (!x[256])
        x[t] = mirrored;
}
