/* FAILS on gfx90a: code has "flat_(load|store)"
 * GIVES volatile_shared_cell on 4 threads: [5, 6, 7, 8] */
#include "kernels.h"

KP_KERNEL void volatile_shared_cell(kp_acc acc, int *x) {
    KP_SHARED(int, cells, 4);
    const int t = thread_of(acc);
    volatile int *own = cells + t;
    *own = t + 5;
    x[t] = *own;
}
