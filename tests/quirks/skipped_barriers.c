/* FAILS on pocl: wrong value
 * GIVES return_after_a_skipped_barrier on 64 threads: [63 - t if t < 40 else 0 for t in range(64)] */
#include "kernels.h"

KP_KERNEL void return_after_a_skipped_barrier(kp_acc acc, int *x) {
    KP_SHARED(int, s, 64);
    int t = thread_of(acc), mirrored = 1;
    if (!x[127]) {
        s[t] = t;
        kp_sync_block(acc);
        mirrored = s[63 - t];
        if (t >= 40)
            return;
    }
    x[t] = mirrored;
}
