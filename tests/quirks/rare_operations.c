/* FAILS on intel: crash "was refused"
 * GIVES product_that_overflows on 1 thread: [1] */
#include "kernels.h"

/* InstCombine would make llvm.umul.with.overflow of it. */
KP_KERNEL void product_that_overflows(kp_acc acc, int *x) {
    const unsigned a = (unsigned)x[1] + 70000, b = (unsigned)x[2] + 70000;
    x[0] = a && a * b / a != b;
}
