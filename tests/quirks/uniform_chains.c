/* Each of these takes time that doubles with each step.
 * FAILS on x86-64-v3: slow compile
 * ONLY on x86-64-v3 aarch64 */
#include "kernels.h"

#define CHAIN(name, T, step)                                                                                 \
    KP_KERNEL void name(kp_acc acc, kp_idx n, const T *x, T *y) {                                            \
        kp_for_elements(i, acc, n) {                                                                         \
            T r = x[0];                                                                                      \
            TIMES_8(TIMES_4(r = step;))                                                                      \
            y[i] *= r;                                                                                       \
        }                                                                                                    \
    }

CHAIN(root, float, (r + x[1] / r) / 2)
CHAIN(mixed, unsigned, (r ^ r >> 7) * 2654435761U)
CHAIN(chosen, unsigned, r % 2 ? 3 * r + 1 : r / 2)

KP_KERNEL void rows(kp_acc acc, uint64_t n, const float *x, float *restrict y) {
    for (uint64_t i = 0; i < n; i++) {
        float r = x[i / 64];
        TIMES_8(TIMES_4(r = (r + 4 / r) / 2;))
        y[i] *= r;
    }
}

KP_KERNEL void sums(kp_acc acc, const int *x, int *y) {
    int v = *x;
    TIMES_6(TIMES_4(v += kp_block_sum(acc, v) % 7;))
    y[thread_of(acc)] = v;
}
