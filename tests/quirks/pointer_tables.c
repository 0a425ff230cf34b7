/* The first kernel may run right all the same, on the stack of its neighbours.
 * FAILS on spirv: code has "OpVariable %_ptr_Function_uchar "
 * FAILS on pocl: wrong value
 * FAILS on intel: wrong value
 * GIVES address_of_a_pointer on 1 thread: [1]
 * GIVES addresses_in_variables on 1 thread: [0, 0] */
#include "kernels.h"

__attribute__((noinline)) static int is_given(const void *address) {
    return address != NULL;
}

KP_KERNEL void address_of_a_pointer(kp_acc acc, int *x) {
    int *one = x, *two[2] = {x};
    x[0] = is_given(x[1] ? &one : &two[1]);
}

KP_KERNEL void addresses_in_variables(kp_acc acc, int *x) {
    KP_SHARED(int, near, 4);
    KP_SHARED(int, far, 4);
    const void *volatile first = near, *volatile second = far;
    x[0] = (uintptr_t)first != (uintptr_t)near;
    x[1] = (uintptr_t)second != (uintptr_t)far;
}
