/* Each size of a warp has an image. An old id comes back only in a function that has the address of an
 * earlier one, so there are many.
 * FAILS on spirv: error "invalid SPIR-V"
 * GIVES any_size_0 on 2 threads: [1, 0]
 * ONLY on intel */
#include "kernels.h"

#define KERNEL(name, ...)                                                                                    \
    KP_KERNEL KP_WARP_SIZE(__VA_ARGS__) void name(kp_acc acc, int *x) {                                      \
        x[thread_of(acc)] = kp_warp_shuffle_xor(acc, thread_of(acc), 1);                                     \
    }
#define KERNELS(n) KERNEL(any_size_##n, 4, 8, 16, 32, 64) KERNEL(some_sizes_##n, 8, 32)

KERNELS(0)
KERNELS(1)
KERNELS(2)
KERNELS(3)
