/* FAILS on spirv: error "Runtime arrays|cannot be a constant zero"
 * GIVES copies_nothing on 1 thread: [1, 2] */
#include "kernels.h"

#include <string.h>

KP_KERNEL void copies_nothing(kp_acc acc, int *x) {
    x[0] = 1;
    x[1] = 2;
    memcpy(x + x[63], x + 1, 0);
    memset(x + x[63], 7, (0));
}
