/* FAILS on gfx1100: wrong value
 * GIVES return_within_a_loop on 64 threads: [4 * t + 210 if t % 4 == 0 else 0 for t in range(64)] */
#include "kernels.h"

/* Inlining leaves a phi that says whether the thread has returned. */
KP_KERNEL void return_within_a_loop(kp_acc acc, int *x) {
    KP_SHARED(int, s, 64);
    const int t = thread_of(acc);
    s[t] = 0;
    for (int i = 0; i < x[127] + 3; i++) {
        s[t] += t;
        if (t % 4 == i + 1)
            return;
        s[t] += 100;
    }
    kp_sync_block(acc);
    x[t] = s[t + 1] + s[t + 3];
}
