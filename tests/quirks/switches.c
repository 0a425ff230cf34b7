/* FAILS on ocloc: crash
 * ONLY on intel ocloc
 * GIVES cases_share_a_way_to_a_phi on 4 threads: [1, 5, 6, 1] */
#include "kernels.h"

KP_KERNEL void cases_share_a_way_to_a_phi(kp_acc acc, int *x) {
    const int t = thread_of(acc);
    int value = 1;
    switch (t) {
    case 0:
    case 3:
    case 7: break;
    case 1: value = x[9] + 5; break;
    default: value = x[8] + 6;
    }
    x[t] = value;
}
