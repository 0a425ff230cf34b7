// The physics, in plain Eigen. The kernel and the host both use it.
#ifndef TRACK_HPP
#define TRACK_HPP

#include <Eigen/Core>
#include <Eigen/LU>

// A straight track: x and y, and their slopes along z.
template <class Real> struct track {
    Eigen::Matrix<Real, 4, 1> state;
    Eigen::Matrix<Real, 4, 4> covariance;
};

// The next layer of the detector.
struct layer {
    float distance, scattering, resolution;
};

// Carries the track to the layer, and takes in the hit there.
template <class Real> void filter(track<Real> &t, const layer &next, const Eigen::Matrix<Real, 2, 1> &hit) {
    Eigen::Matrix<Real, 4, 4> transport = Eigen::Matrix<Real, 4, 4>::Identity();
    transport(0, 2) = transport(1, 3) = next.distance;
    t.state = transport * t.state;
    t.covariance = transport * t.covariance * transport.transpose();
    t.covariance.diagonal().template tail<2>().array() += next.scattering * next.scattering;

    const Eigen::Matrix<Real, 2, 2> spread =
        t.covariance.template topLeftCorner<2, 2>() +
        Eigen::Matrix<Real, 2, 2>::Identity() * (next.resolution * next.resolution);
    const Eigen::Matrix<Real, 4, 2> gain = t.covariance.template leftCols<2>() * spread.inverse();
    t.state += gain * (hit - t.state.template head<2>());
    t.covariance -= gain * t.covariance.template topRows<2>();
}

#endif
