/* FAILS on intel: wrong value
 * GIVES last_warp_waits on 160 threads: [int(t % 7 != 6 or t >= 128) for t in range(160)] */
#include "kernels.h"

/* The last warp comes to the barrier at once, while the others still loop. */
KP_KERNEL KP_WARP_SIZE(32, 64) void last_warp_waits(kp_acc acc, int *x) {
    const int t = thread_of(acc);
    for (int i = t / 64 + 1; i < 3; i++) {
        if (t % 7 == 6)
            return;
        kp_warp_ballot(acc, true);
        kp_warp_ballot(acc, t == 0);
    }
    kp_sync_block(acc);
    kp_sync_block(acc);
    x[t] = 1;
}
