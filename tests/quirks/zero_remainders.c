/* gcc's code would call the same glibc.
 * FAILS on x86-64: wrong value
 * GIVES sign_of_a_zero_remainder on 1 thread: [0, 1] */
#include "kernels.h"

KP_KERNEL void sign_of_a_zero_remainder(kp_acc acc, int *x) {
    const double zero = x[9];
    x[0] = !!signbit(remainder(0x1.1ep-881 + zero, 0x1p-1015));
    x[1] = !!signbit(remainder(-0x1.eap-894 + zero, 0x1p-1023));
}
