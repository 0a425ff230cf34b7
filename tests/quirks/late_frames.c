/* FAILS on x86-64: wrong value
 * FAILS on x86-64-v3: wrong value
 * ONLY on x86-64 x86-64-v3 x86-64-v4
 * GIVES large_frame_after_a_branch on 1 threads: [11, 12, 13, 14, 15, 16, 2, 81] */
#include "kernels.h"

/* Seven values fill the registers that need no saving, the last of which is r11. */
__attribute__((noinline)) static int sum_in_a_large_frame(const volatile int *x) {
    const int a = x[0], b = x[1], c = x[2], d = x[3], e = x[4], f = x[5], step = x[6];
    if (step % 2)
        return 0;
    volatile int table[10000];
    table[0] = a, table[2] = b, table[4] = c, table[6] = d, table[8] = e, table[10] = f;
    int sum = 0;
    for (int k = 0; k < 6; k++)
        sum += table[k * step];
    return sum;
}

KP_KERNEL void large_frame_after_a_branch(kp_acc acc, int *x) {
    for (int k = 0; k < 6; k++)
        x[k] = 11 + k;
    x[6] = 2;
    x[7] = sum_in_a_large_frame(x);
}
