// FAILS on spirv: error "back end failed"
// GIVES zeros_with_padding on 6 threads: [1, 0, 0, 1, 0, 0]
// ONLY on pocl intel
#include "kernels.h"

KP_KERNEL void zeros_with_padding(kp_acc acc, int *x) {
    const int t = thread_of(acc);
    struct alignas(8) {
        int first[2], second[3];
    } own = {};
    own.second[t % 3]++;
    x[t] = own.second[x[255]];
}
