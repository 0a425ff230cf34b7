/* FAILS on spirv: error "invalid SPIR-V"
 * GIVES fills_a_long_array on 1 thread: [3] */
#include "kernels.h"

#include <string.h>

KP_KERNEL void fills_a_long_array(kp_acc acc, int *x) {
    char large[70000];
    memset(large, 3, sizeof large);
    x[0] = large[69999 - x[63]];
}
