/* FAILS on pocl: wrong value
 * GIVES break_after_a_barrier on 8 threads: [t + (900 if t % 3 else 300) for t in range(8)] */
#include "kernels.h"

KP_KERNEL void break_after_a_barrier(kp_acc acc, int *x) {
    const int t = thread_of(acc);
    int sum = 0;
    kp_sync_block(acc);
    for (int i = 0; i < 3; i++) {
        for (int j = 0; j < 3; j++)
            sum += j, x[t] ^= t;
        if (t % 3 == 0)
            break;
    }
    x[t] += 100 * sum;
}
