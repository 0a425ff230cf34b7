#include <kport/kernel.h>

KP_KERNEL void saxpy(kp_acc acc, kp_idx n, float a, const float *restrict x, float *restrict y) {
    kp_for_elements(i, acc, n)
        y[i] += a * x[i];
}
