// FAILS on intel: wrong value
// GIVES aligned_variable_in_a_helper on 64 threads: [12 * t + 30 for t in range(64)]
// GIVES aligned_variable_in_a_kernel on 64 threads: [2 * t * (t % 5) + 10 for t in range(64)]
// GIVES variable_or_null on 64 threads: [t * (t % 5 // 2) for t in range(64)]
// FLAGS: -w -I/usr/include/eigen3
// ONLY on pocl intel
#include "kernels.h"

#include <Eigen/Core>

using vector = Eigen::Vector4d;

static Eigen::Matrix2d shear_by(double slope) {
    Eigen::Matrix2d shear;
    shear(0, 0) = shear(1, 1) = 1, shear(0, 1) = 0, shear(1, 0) = std::sqrt(slope);
    return shear;
}

// Eigen asserts that each matrix is aligned, also the one that it makes for a product.
template <int Times>
__attribute__((noinline)) void fold(const vector &scales, const vector &slopes, double &sum) {
    Eigen::Matrix2d shear, scale;
    vector corners;
    for (unsigned j = 0; j < 4; j++) {
        scale(0, 0) = scales.col(0)[j], scale(0, 1) = scale(1, 0) = 0, scale(1, 1) = slopes(j);
        shear = shear_by(slopes(j));
        corners(j) = (shear * scale * shear.transpose())(1, 1);
    }
    sum = Times * corners.sum();
}

KP_KERNEL void aligned_variable_in_a_helper(kp_acc acc, int *x) {
    const int t = thread_of(acc);
    vector scales, slopes;
    for (int j = 0; j < 4; j++)
        scales(j) = t + j, slopes(j) = x[64 + t] + 1;
    double once, twice;
    fold<1>(scales, slopes, once);
    fold<2>(scales, slopes, twice);
    x[t] = int(once + twice + 0.5);
}

struct tally {
    int spare[2], rounds, bins[4];
};

// Adds t for each odd step, to a bin or else to the result.
template <class Test> static void count_where(Test is_usable, tally *own, int *x, int t) {
    for (int i = 0; i < t % 5 + x[255]; i++)
        if (x[64 + t]++ % 2) {
            if (is_usable(own))
                own->bins[i & 3] += t;
            else
                x[t] += t;
        }
}

static void add_bins(const tally &own, int *x, int t) {
    for (int i = 0; i < 4 + x[255]; i++)
        x[t] += own.bins[i];
}

KP_KERNEL void aligned_variable_in_a_kernel(kp_acc acc, int *x) {
    const int t = thread_of(acc);
    tally own = {};
    do {
        count_where([](tally *p) { return uintptr_t(p) % 16 == 0; }, &own, x, t);
        x[t] += ++own.rounds;
        kp_sync_block(acc);
    } while (++x[128 + t] < 4);
    add_bins(own, x, t);
}

__attribute__((noinline)) static void count_where_given(tally *own, int *x, int t) {
    count_where([](tally *p) { return p != nullptr; }, own, x, t);
}

KP_KERNEL void variable_or_null(kp_acc acc, int *x) {
    const int t = thread_of(acc);
    tally own = {};
    count_where_given(t % 2 ? &own : nullptr, x, t);
    add_bins(own, x, t);
}
