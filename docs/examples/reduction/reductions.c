#include "lowest.h"

#include <kport/kernel.h>
#include <math.h>

KP_KERNEL void sum(kp_acc acc, kp_idx n, const float *x, float *total) {
    float own = 0;
    kp_for_elements(i, acc, n) {
        KP_FP_REASSOCIATE
        own += x[i];
    }
    own = kp_block_sum(acc, own);
    if (kp_once_per_block(acc))
        kp_atomic_add(acc, total, own);
}

static lowest lower(lowest a, lowest b) {
    return b.value < a.value ? b : a;
}

KP_TRANSFORM_REDUCE(find_nearest, lowest, lower, ((lowest){INFINITY, -1}), (const float *x, float goal), i,
                    (lowest){fabsf(x[i] - goal), i})
