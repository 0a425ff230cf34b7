/* Only a card would show the time.
 * FAILS on sm_75: code lacks "st\S*\.cs" */
#include "kernels.h"

KP_KERNEL void store_past_the_cache(kp_acc acc, int *x) {
    kp_store_streaming(x, 1);
}
