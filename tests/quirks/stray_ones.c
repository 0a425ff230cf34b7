/* FAILS on intel: wrong value
 * NEEDS: avx512f
 * GIVES least_of_complements on 64 threads: [~2000000000]
 * ONLY on intel pocl */
#include "kernels.h"

KP_DEVICE_GLOBAL unsigned least = 4000000000U, table[13][13];
KP_DEVICE_GLOBAL short marks[13][13], first = 4, mark = 5, low = 7, high = -9;
KP_DEVICE_GLOBAL unsigned char end = 12, step = 2;
KP_DEVICE_GLOBAL signed char most = -41, mask = -94;
KP_DEVICE_GLOBAL uint64_t words[13];

KP_KERNEL void least_of_complements(kp_acc acc, int *x) {
    if (thread_of(acc))
        return;
    for (int row = 0; row < 13; row++)
        for (int column = 0; column < 13; column++)
            table[row][column] = 2000000000;
    for (short i = first; i < end; i = (short)(i + kp_min(+step, kp_max(low, high)))) {
        most = kp_max(most, (words[1] != 77) >> (kp_max(low, high) != 0));
        marks[i][i] = mark;
        mask &= words[i];
        least = kp_min(least, ~table[i][i - 4]);
    }
    x[0] = (int)least;
}
