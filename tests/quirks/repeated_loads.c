/* FAILS on pocl: wrong value
 * GIVES value_outlives_its_cell on 64 threads: [77] * 64 + [t ^ 1 for t in range(64)] */
#include "kernels.h"

KP_KERNEL void value_outlives_its_cell(kp_acc acc, int *x) {
    int t = thread_of(acc);
    x[t] = t;
    kp_sync_block(acc);
    int neighbour = x[t ^ 1];
    kp_sync_block(acc);
    x[t] = 77;
    kp_sync_block(acc);
    x[t + 64] = neighbour;
}
