/* The work for one element, which kport's kernels and their OpenMP twins share. */
#ifndef KP_BENCH_BODIES_H
#define KP_BENCH_BODIES_H

#include "sizes.h"

#include <math.h>
#include <stdint.h>

#define BODY static inline __attribute__((always_inline, unused))

BODY double five_points(const double *u, int64_t i, int64_t row) {
    return 0.2 * (u[i] + u[i - 1] + u[i + 1] + u[i - row] + u[i + row]);
}

BODY float seven_points(const float *u, int64_t i, int64_t row) {
    return 0.4F * u[i] +
           0.1F * (u[i - 1] + u[i + 1] + u[i - row] + u[i + row] + u[i - row * row] + u[i + row * row]);
}

/* Abramowitz and Stegun, 26.2.17. */
BODY float normal_distribution(float d) {
    float k = 1 / (1 + 0.2316419F * fabsf(d));
    float tail =
        0.39894228F * expf(-0.5F * d * d) * k *
        (0.31938153F + k * (-0.35656378F + k * (1.78147794F + k * (-1.82125598F + k * 1.33027443F))));
    return d > 0 ? 1 - tail : tail;
}

BODY float call_price(float price, float strike, float years) {
    const float rate = 0.02F, volatility = 0.3F;
    float spread = volatility * sqrtf(years);
    float d = (logf(price / strike) + (rate + 0.5F * volatility * volatility) * years) / spread;
    return price * normal_distribution(d) - strike * expf(-rate * years) * normal_distribution(d - spread);
}

/* How strongly body j pulls at body i, for each unit of distance. `p` is x, y, z and mass, one array each. */
BODY float pull(const float *p, int64_t n, int64_t i, int64_t j) {
    float dx = p[j] - p[i], dy = p[n + j] - p[n + i], dz = p[2 * n + j] - p[2 * n + i];
    float square = dx * dx + dy * dy + dz * dz + 0.01F;
    return p[3 * n + j] / (square * sqrtf(square));
}

BODY double row_times_vector(const int *starts, const int *columns, const double *values, const double *x,
                             int64_t row) {
    double sum = 0;
    for (int k = starts[row]; k < starts[row + 1]; k++)
        sum += values[k] * x[columns[k]];
    return sum;
}

/* A weighted straight line through a track's hits. Returns its chi-square. */
BODY float fit_track(const float *xs, const float *ys, const float *weights, int64_t tracks, int64_t i) {
    float s = 0, sx = 0, sy = 0, sxx = 0, sxy = 0, syy = 0;
    for (int hit = 0; hit < HITS; hit++) {
        float x = xs[hit * tracks + i] + (float)hit, y = ys[hit * tracks + i], w = weights[hit * tracks + i];
        s += w, sx += w * x, sy += w * y, sxx += w * x * x, sxy += w * x * y, syy += w * y * y;
    }
    float slope = (s * sxy - sx * sy) / (s * sxx - sx * sx);
    return syy - slope * sxy - (sy - slope * sx) / s * sy;
}

#endif
