/* total.c */
#include <kport/kernel.h>

KP_KERNEL void total(kp_acc acc, kp_idx n, const float *plate, float *sum) {
    float own = 0;
    kp_for_elements(i, acc, n)
        own += plate[i];
    own = kp_block_sum(acc, own);
    if (kp_once_per_block(acc))
        kp_atomic_add(acc, sum, own);
}
