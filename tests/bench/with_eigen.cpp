// The Kalman step under OpenMP, where Eigen uses its own vectors.
#include "kalman.hpp"

extern "C" {
#include "contender.h"
}

void start_contender(const work *) {}

void start_work(const work *w, void *const *b) {
    const Eigen::Index n = w->n;
#pragma omp parallel for
    for (Eigen::Index i = 0; i < n; i++)
        filter_track(static_cast<float *>(b[0]), static_cast<float *>(b[1]), static_cast<float *>(b[2]), n,
                     i);
}

void finish_work() {}
