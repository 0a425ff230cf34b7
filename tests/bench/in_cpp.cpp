// Some of the kernels in C, as C++ would have them, and one on Eigen.
#include "bodies.h"
#include "branching.h"
#include "functors.hpp"
#include "kalman.hpp"

#include <kport/kernel.hpp>

template <class T, class F>
KP_KERNEL void zip(kp_acc acc, kp_idx n, F f, T *__restrict a, const T *__restrict b, const T *__restrict c) {
    for (const kp_idx i : kp::uniform_elements(acc, n))
        a[i] = f(b[i], c[i]);
}
KP_INSTANTIATE(triad, zip<double, add_scaled>)

KP_KERNEL_2D void stencil(kp_acc acc, kp::view<double, 2> to, kp::view<const double, 2> from) {
    for (const auto [x, y, z] :
         kp::uniform_elements_nd(acc, KP_AT(1, 1), KP_VEC(to.extent(1) - 1, to.extent(0) - 1)))
        to(y, x) = 0.2 * (from(y, x) + from(y, x - 1) + from(y, x + 1) + from(y - 1, x) + from(y + 1, x));
}

KP_KERNEL void escape(kp_acc acc, kp_idx n, int *steps) {
    for (const kp_idx i : kp::uniform_elements(acc, n))
        steps[i] = escape_time(int(i));
}

KP_KERNEL void histogram(kp_acc acc, kp_idx n, int *__restrict bins,
                         const unsigned char *__restrict samples) {
    KP_SHARED(int, own, BINS);
    for (const kp_idx bin : kp::independent_group_elements(acc, BINS))
        own[bin] = 0;
    kp_sync_block(acc);
    for (const kp_idx i : kp::uniform_elements(acc, n))
        kp_atomic_add(acc, &own[samples[i]], 1, KP_SCOPE_BLOCK);
    kp_sync_block(acc);
    for (const kp_idx bin : kp::independent_group_elements(acc, BINS))
        kp_atomic_add(acc, &bins[bin], own[bin]);
}

KP_KERNEL void kalman(kp_acc acc, kp_idx n, float *to, const float *from, const float *hits) {
    for (const kp_idx i : kp::uniform_elements(acc, n))
        filter_track(to, from, hits, n, i);
}
