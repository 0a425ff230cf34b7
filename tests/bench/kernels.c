#include "bodies.h"

#include <kport/kernel.h>

KP_KERNEL void empty(kp_acc acc) {
    (void)acc;
}

KP_KERNEL void saxpy(kp_acc acc, kp_idx n, float *restrict y, const float *restrict x) {
    kp_for_elements(i, acc, n)
        y[i] += 0.5F * x[i];
}

KP_KERNEL void triad(kp_acc acc, kp_idx n, double *restrict a, const double *restrict b,
                     const double *restrict c) {
    kp_for_elements(i, acc, n)
        a[i] = b[i] + 3 * c[i];
}

KP_KERNEL void triad_streaming(kp_acc acc, kp_idx n, double *restrict a, const double *restrict b,
                               const double *restrict c) {
    kp_for_elements(i, acc, n)
        kp_store_streaming(&a[i], b[i] + 3 * c[i]);
}

KP_KERNEL void dot(kp_acc acc, kp_idx n, double *total, const double *restrict a, const double *restrict b) {
    double sum = 0;
    kp_for_elements(i, acc, n) {
        KP_FP_REASSOCIATE
        sum += a[i] * b[i];
    }
    sum = kp_block_sum(acc, sum);
    if (kp_once_per_block(acc))
        kp_atomic_add(acc, total, sum);
}

KP_KERNEL_2D void stencil(kp_acc acc, kp_idx n, double *restrict to, const double *restrict from) {
    kp_for_elements_nd(p, acc, KP_AT(1, 1), KP_VEC(n - 1, n - 1))
        to[p.y * n + p.x] = five_points(from, p.y * n + p.x, n);
}

KP_KERNEL_3D void stencil_3d(kp_acc acc, kp_idx n, float *restrict to, const float *restrict from) {
    kp_for_elements_nd(p, acc, KP_AT(1, 1, 1), KP_VEC(n - 1, n - 1, n - 1))
        to[(p.z * n + p.y) * n + p.x] = seven_points(from, (p.z * n + p.y) * n + p.x, n);
}

KP_KERNEL void black_scholes(kp_acc acc, kp_idx n, float *restrict out, const float *restrict price,
                             const float *restrict strike, const float *restrict years) {
    kp_for_elements(i, acc, n)
        out[i] = call_price(price[i], strike[i], years[i]);
}

KP_KERNEL void n_body(kp_acc acc, kp_idx n, float *restrict velocity, const float *restrict p) {
    kp_for_elements(i, acc, n) {
        float x = 0, y = 0, z = 0;
        for (kp_idx j = 0; j < n; j++) {
            KP_FP_REASSOCIATE
            float strength = pull(p, n, i, j);
            x += strength * (p[j] - p[i]), y += strength * (p[n + j] - p[n + i]),
                z += strength * (p[2 * n + j] - p[2 * n + i]);
        }
        velocity[i] += x, velocity[n + i] += y, velocity[2 * n + i] += z;
    }
}

KP_KERNEL void histogram(kp_acc acc, kp_idx n, int *restrict bins, const unsigned char *restrict samples) {
    KP_SHARED(int, own, BINS);
    kp_for_independent_group_elements(bin, acc, BINS)
        own[bin] = 0;
    kp_sync_block(acc);
    kp_for_elements(i, acc, n)
        kp_atomic_add(acc, &own[samples[i]], 1, KP_SCOPE_BLOCK);
    kp_sync_block(acc);
    kp_for_independent_group_elements(bin, acc, BINS)
        kp_atomic_add(acc, &bins[bin], own[bin]);
}

KP_KERNEL void sparse_product(kp_acc acc, kp_idx n, double *restrict y, const int *restrict starts,
                              const int *restrict columns, const double *restrict values,
                              const double *restrict x) {
    kp_for_elements(row, acc, n)
        y[row] = row_times_vector(starts, columns, values, x, row);
}

KP_KERNEL void track_fit(kp_acc acc, kp_idx n, float *restrict chi_square, const float *restrict xs,
                         const float *restrict ys, const float *restrict weights) {
    kp_for_elements(i, acc, n)
        chi_square[i] = fit_track(xs, ys, weights, n, i);
}
