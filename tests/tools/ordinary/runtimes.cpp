// What the SPIR-V back end and Intel's runtime get wrong without their quirks. Each kernel has 64 threads.
#include <kport/kernel.hpp>

#include <Eigen/Core>

static int thread_of(kp_acc acc) {
    return int(kp_index(acc, KP_BLOCK_THREADS).x);
}

struct team {
    kp_acc acc;
};

template <class Work> __attribute__((noinline)) void for_own(const team &all, unsigned n, const Work work) {
    const unsigned run = unsigned(kp_extent(all.acc, KP_THREAD_ELEMS).x),
                   step = unsigned(kp_extent(all.acc, KP_BLOCK_ELEMS).x);
    for (unsigned start = thread_of(all.acc) * run; start < n; start += step)
        for (unsigned i = start; i < start + run && i < n; i++)
            work(i);
}

// Gives 2 * t + 39. It runs in rounds.
KP_KERNEL void closure_between_barriers(kp_acc acc, int *x) {
    const team all{acc};
    int base = 13, goes_on = 1, counts[16][10] = {};
    if (x[64 + thread_of(acc)])
        return;
    x[thread_of(acc)] = 2 * thread_of(acc);
    while (kp_sync_block_or(all.acc, goes_on)) {
        unsigned row = 0;
        goes_on = 0;
        for_own(all, 64 + x[64], [&](unsigned i) {
            row = i / 64;
            if (kp_atomic_add(all.acc, x + i, base + counts[row][x[i] % 10]) < int(2 * i + 26))
                goes_on = 1;
        });
    }
}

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

// Gives 12 * t + 30.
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

KP_DEVICE_GLOBAL unsigned least = 4000000000U, table[13][13];
KP_DEVICE_GLOBAL short marks[13][13], first = 4, mark = 5, low = 7, high = -9;
KP_DEVICE_GLOBAL unsigned char end = 12, step = 2;
KP_DEVICE_GLOBAL signed char most = -41, mask = -94;
KP_DEVICE_GLOBAL uint64_t words[13];

// Thread 0 gives ~2000000000.
KP_KERNEL void least_of_complements(kp_acc acc, int *x) {
    if (thread_of(acc))
        return;
    for (auto &line : table)
        for (unsigned &cell : line)
            cell = 2000000000;
    for (short i = first; i < end; i = short(i + kp_min(+step, kp_max(low, high)))) {
        most = kp_max(most, (words[1] != 77) >> (kp_max(low, high) != 0));
        marks[i][i] = mark;
        mask &= words[i];
        least = kp_min(least, ~table[i][i - 4]);
    }
    x[0] = int(least);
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

// Gives 2 * t * (t % 5) + 10.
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

// Gives t * (t % 5 / 2).
KP_KERNEL void variable_or_null(kp_acc acc, int *x) {
    const int t = thread_of(acc);
    tally own = {};
    count_where_given(t % 2 ? &own : nullptr, x, t);
    add_bins(own, x, t);
}

// Gives 1 in every third thread.
KP_KERNEL void zeros_with_padding(kp_acc acc, int *x) {
    const int t = thread_of(acc);
    struct alignas(8) {
        int first[2], second[3];
    } own = {};
    own.second[t % 3]++;
    x[t] = own.second[x[255]];
}
