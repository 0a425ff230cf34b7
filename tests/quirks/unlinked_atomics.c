/* FAILS on intel: crash "Failed to materialize symbols"
 * GIVES generic_atomic on 8 threads: [8] */
#include "kernels.h"

KP_KERNEL void generic_atomic(kp_acc acc, int *x) {
    kp_atomic_add(acc, x, 1);
}
