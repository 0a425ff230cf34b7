#include <kport/kernel.hpp>

struct pair {
    float first, second;
};

KP_KERNEL void twice(kp_acc acc, kp::view<const int, 2> from, kp::view<int, 2> to) {
    for (kp_idx row = 0; row < to.extent(0); row++)
        kp_for_elements(column, acc, to.extent(1))
            to(row, column) = 2 * from(row, column);
}

KP_KERNEL void differences(kp_acc acc, kp::view<const pair, 1> pairs, float *__restrict out) {
    kp_for_elements(i, acc, pairs.size())
        out[i] = pairs(i).second - pairs(i).first;
}
