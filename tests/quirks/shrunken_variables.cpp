// The kernel may run right all the same, on the stack of its neighbours, so the claim is of its code.
// FAILS on spirv: code has "OpVariable %_ptr_Function_uchar "
// GIVES closure_between_barriers on 64 threads: [2 * t + 39 for t in range(64)]
// ONLY on pocl intel
#include "kernels.h"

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

// It runs in rounds.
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
