/* The kernel may run right all the same, on the stack of its neighbours, so the claim is of its code.
 * FAILS on spirv: code has "OpVariable %_ptr_Function_uchar "
 * GIVES address_of_a_pointer on 1 thread: [1] */
#include "kernels.h"

__attribute__((noinline)) static int is_given(const void *address) {
    return address != NULL;
}

KP_KERNEL void address_of_a_pointer(kp_acc acc, int *x) {
    int *one = x, *two[2] = {x};
    x[0] = is_given(x[1] ? &one : &two[1]);
}
