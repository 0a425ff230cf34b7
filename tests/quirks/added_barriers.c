/* FAILS on pocl: wrong value
 * GIVES break_after_an_inner_loop on 8 threads: [t + (900 if t % 3 else 300) for t in range(8)] */
#include "kernels.h"

KP_KERNEL void break_after_an_inner_loop(kp_acc acc, int *x) {
    const int t = thread_of(acc);
    int sum = 0;
    for (int i = 0; i < 3; i++) {
        for (int j = 0; j < 3; j++)
            sum += j, x[t] ^= t;
        if (t % 3 == 0)
            break;
    }
    x[t] += 100 * sum;
}
