/* A runtime on a CPU orders all memory anyway, so the claim is of the code. 776 is 0x308: an acquire and
 * a release of shared and device memory.
 * FAILS on spirv: code lacks "OpMemoryBarrier \S+ %uint_776"
 * GIVES fence_between_stores on 1 thread: [1, 2] */
#include "kernels.h"

KP_KERNEL void fence_between_stores(kp_acc acc, int *x) {
    x[0] = 1;
    __atomic_thread_fence(__ATOMIC_ACQ_REL);
    x[1] = 2;
}
