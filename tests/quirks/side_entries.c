/* FAILS on pocl: crash
 * GIVES stores_before_and_within on 4 threads: [1, 0, 0, 0, 1, 2, 0, 0, 2, 0, 4, 0, 2, 2, 4, 0]
 * GIVES jumps_into_a_loop on 4 threads: [0, 0, 0, 0, 2, 2, 0, 0, 2, 2, 0, 0, 4, 6, 0, 0] */
#include "kernels.h"

/* The store before the loop and the one at its end would become one. */
KP_KERNEL void stores_before_and_within(kp_acc acc, int *x) {
    const int t = thread_of(acc);
    int *own = x + (kp_idx)4 * t;
    kp_sync_block(acc);
    if (t % 2)
        *own = 1;
    for (;;) {
        if (*own)
            own[*own]++;
        if (++own[*own] > t)
            break;
        *own = 2;
    }
}

/* kportcc gives it one entry, which asks where the thread came from. */
KP_KERNEL void jumps_into_a_loop(kp_acc acc, int *x) {
    const int t = thread_of(acc);
    int *own = x + (kp_idx)4 * t;
    kp_sync_block(acc);
    if (t % 2)
        goto middle;
    while (own[0] < t) {
        own[own[3]] += 2;
    middle:
        if (own[0] % 3)
            own[1 + own[3]] += own[0];
    }
}
