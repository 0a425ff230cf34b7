/* Its barriers keep it from being cut into pieces.
 * FAILS on sm_75: slow compile
 * ONLY on sm_75 */
#include "kernels.h"

#define STEP sum = kp_block_sum(acc, sum + *own++);

KP_KERNEL void many_block_sums(kp_acc acc, int *x) {
    int *own = x + thread_of(acc), sum = 0;
    TIMES_8(TIMES_8(TIMES_4(STEP) STEP))
    *own = sum;
}
