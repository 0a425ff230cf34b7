/* FAILS on spirv: error "must be an OpConstant"
 * GIVES address_in_a_first_member on 1 thread: [7] */
#include "kernels.h"

struct two_rows {
    int first[2], second[3];
};

KP_KERNEL void address_in_a_first_member(kp_acc acc, int *x) {
    struct two_rows own = {{x[60]}, {x[61]}}, *all = (struct two_rows *)x;
    own.first[x[63]] += 7;
    all[x[62]].first[x[63]] = own.first[x[62]];
}
