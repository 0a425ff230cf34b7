#include <kport/kernel.h>

KP_KERNEL void count_above(kp_acc acc, kp_idx n, const int *samples, int threshold, int *count) {
    int own = 0;
    kp_for_elements(i, acc, n)
        own += samples[i] > threshold;
    own = kp_block_sum(acc, own);
    if (kp_once_per_block(acc))
        kp_atomic_add(acc, count, own);
}
