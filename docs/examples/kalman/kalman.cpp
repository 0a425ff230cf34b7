// One step of a Kalman filter. The tracks are a structure of arrays: each view has a row for each of their
// numbers.
#include "track.hpp"

#include <kport/kernel.hpp>

// The numbers of one track, as a matrix.
template <int Rows, int Columns> static auto column(kp::view<float, 2> all, kp_idx i) {
    using strides = Eigen::Stride<Eigen::Dynamic, Eigen::Dynamic>;
    return Eigen::Map<Eigen::Matrix<float, Rows, Columns>, 0, strides>(
        &all(0, i), strides(Rows * all.stride(0), all.stride(0)));
}

KP_KERNEL void kalman_step(kp_acc acc, layer next, kp::view<const float, 2> hits, kp::view<float, 2> states,
                           kp::view<float, 2> covariances) {
    for (const kp_idx i : kp::uniform_elements(acc, states.extent(1))) {
        track<float> t{column<4, 1>(states, i), column<4, 4>(covariances, i)};
        filter(t, next, {hits(0, i), hits(1, i)});
        column<4, 1>(states, i) = t.state;
        column<4, 4>(covariances, i) = t.covariance;
    }
}
