/* Each body of branching.h, by elements and by threads. No pointer is restrict, as in most code. */
#include "branching.h"

#include <kport/kernel.h>

#define BOTH_WAYS(name, statement, ...)                                                                      \
    KP_KERNEL void name(kp_acc acc, kp_idx n, __VA_ARGS__) {                                                 \
        kp_for_elements(i, acc, n)                                                                           \
            statement;                                                                                       \
    }                                                                                                        \
    KP_KERNEL void name##_by_threads(kp_acc acc, kp_idx n, __VA_ARGS__) {                                    \
        kp_idx i = kp_index(acc, KP_GRID_THREADS).x;                                                         \
        if (i < n)                                                                                           \
            statement;                                                                                       \
    }

BOTH_WAYS(escape, steps[i] = escape_time((int)i), int *steps)
BOTH_WAYS(rejection, means[i] = sample_ball((int)i), float *means)
BOTH_WAYS(search, bins[i] = find_bin(edges, values[i]), int *bins, const float *edges, const float *values)
BOTH_WAYS(newton, roots[i] = fifth_root(values[i]), float *roots, const float *values)
BOTH_WAYS(inverse, invert(to + 16 * i, from + 16 * i), float *to, const float *from)

KP_KERNEL void saxpy_by_threads(kp_acc acc, kp_idx n, float *y, const float *x) {
    int i = (int)kp_index(acc, KP_GRID_THREADS).x;
    if (i < n)
        y[i] += 0.5F * x[i];
}

KP_KERNEL_2D void naive_matmul(kp_acc acc, kp_idx n, float *c, const float *a, const float *b) {
    int x = (int)kp_index(acc, KP_GRID_THREADS).x, y = (int)kp_index(acc, KP_GRID_THREADS).y;
    if (x < n && y < n)
        c[y * n + x] = row_times_column((int)n, a, b, y, x);
}
