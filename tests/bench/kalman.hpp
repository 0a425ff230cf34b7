// The example's filter on one of n tracks, which are a structure of arrays.
#ifndef KP_BENCH_KALMAN_HPP
#define KP_BENCH_KALMAN_HPP

#include "../../docs/examples/kalman/track.hpp"

template <class Matrix, class Real> auto strided(Real *first, Eigen::Index n) {
    using strides = Eigen::Stride<Eigen::Dynamic, Eigen::Dynamic>;
    return Eigen::Map<Matrix, 0, strides>(first, strides(4 * n, n));
}

inline void filter_track(float *to, const float *from, const float *hits, Eigen::Index n, Eigen::Index i) {
    // The diagonal makes random numbers a covariance that can be inverted.
    track<float> t{strided<const Eigen::Vector4f>(from + i, n),
                   strided<const Eigen::Matrix4f>(from + 4 * n + i, n) + 8 * Eigen::Matrix4f::Identity()};
    filter(t, layer{1, 0.01F, 2}, {hits[i], hits[n + i]});
    strided<Eigen::Vector4f>(to + i, n) = t.state;
    strided<Eigen::Matrix4f>(to + 4 * n + i, n) = t.covariance;
}

#endif
