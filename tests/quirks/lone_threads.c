/* Without skipped_barriers, the image is what a packed kernel may be. The plugin overrules the variable.
 * FAILS on pocl: wrong value
 * GIVES barrier_for_one_thread on 1 thread: [202]
 * FLAGS: --without-quirk skipped_barriers
 * ENV: POCL_WORK_GROUP_SPECIALIZATION=1
 * ONLY on pocl */
#include "kernels.h"

KP_KERNEL void barrier_for_one_thread(kp_acc acc, int *x) {
    const int count = x[9] + 2, waits = x[9] + 1;
    for (int i = 0; i < count; i++) {
        x[thread_of(acc)] += 1;
        if (waits)
            kp_sync_block(acc);
        x[thread_of(acc)] += 100;
    }
}
