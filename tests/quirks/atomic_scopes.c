/* Only a card and a host that count at the same time would lose an update.
 * FAILS on sm_75: code lacks "atom\S*\.sys" */
#include "kernels.h"

KP_KERNEL void count_with_the_host(kp_acc acc, int *x) {
    kp_atomic_add(acc, x, 1, KP_SCOPE_SYSTEM);
}
