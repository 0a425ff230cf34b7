/* Only a card would show the time.
 * FAILS on sm_75: code lacks "fence\.acq_rel\.cta" */
#include "kernels.h"

KP_KERNEL void fence_for_a_block(kp_acc acc) {
    kp_fence(acc, KP_SCOPE_BLOCK);
}
