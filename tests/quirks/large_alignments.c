/* FAILS on pocl: crash "failed to build"
 * GIVES aligned_to_a_page on 1 thread: [0, 0] */
#include "kernels.h"

KP_KERNEL void aligned_to_a_page(kp_acc acc, int *x) {
    _Alignas(4096) int one[2], other[2];
    int *volatile places[] = {one, other};
    for (int i = 0; i < 2; i++)
        x[i] = (int)((uintptr_t)places[i] % 4096);
}
