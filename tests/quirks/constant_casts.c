/* FAILS on spirv: error "back end failed"
 * GIVES cast_of_a_constant_vector on 1 thread: [0x12] */
#include "kernels.h"

typedef char chars_32 __attribute__((vector_size(32)));
typedef int ints_4 __attribute__((vector_size(16)));
typedef unsigned long long longs_4 __attribute__((vector_size(32)));

__attribute__((noinline)) static ints_4 second_byte(void) {
    return (ints_4){(int)((longs_4)(chars_32){((chars_32)(longs_4){0x1234})[1]})[0], 9};
}

KP_KERNEL void cast_of_a_constant_vector(kp_acc acc, int *x) {
    x[0] = second_byte()[x[63]];
}
