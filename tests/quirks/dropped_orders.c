/* No interpreter reorders memory, so the claim is of the code.
 * FAILS on sm_75: code lacks "fence\.|atom\.(acquire|release|acq_rel)"
 * GIVES ordered_exchange on 1 thread: [3, 5] */
#include "kernels.h"

KP_KERNEL void ordered_exchange(kp_acc acc, int *x) {
    x[1] = 5;
    __atomic_exchange_n(x, 3, __ATOMIC_ACQ_REL);
}
