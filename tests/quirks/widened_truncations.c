/* FAILS on spirv: error "same bit width"
 * GIVES cut_and_widened on 1 thread: [0x7788] */
#include "kernels.h"

KP_KERNEL void cut_and_widened(kp_acc acc, int *x) {
    x[0] = (uint16_t)(0x1122334455667788U + (uint64_t)x[63]);
}
