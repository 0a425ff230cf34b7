// branching.c in OpenCL C, where every kernel goes by threads.
#include "branching.h"

#define BY_THREADS(name, statement, ...)                                                                     \
    kernel void name(long n, __VA_ARGS__) {                                                                  \
        long i = get_global_id(0);                                                                           \
        if (i < n)                                                                                           \
            statement;                                                                                       \
    }
#define BOTH_WAYS(name, ...) BY_THREADS(name, __VA_ARGS__) BY_THREADS(name##_by_threads, __VA_ARGS__)

BOTH_WAYS(escape, steps[i] = escape_time((int)i), global int *steps)
BOTH_WAYS(rejection, means[i] = sample_ball((int)i), global float *means)
BOTH_WAYS(search, bins[i] = find_bin(edges, values[i]), global int *bins, global const float *edges,
          global const float *values)
BOTH_WAYS(newton, roots[i] = fifth_root(values[i]), global float *roots, global const float *values)
BOTH_WAYS(inverse, invert(to + 16 * i, from + 16 * i), global float *to, global const float *from)

kernel void naive_matmul(long n, global float *c, global const float *a, global const float *b) {
    int x = (int)get_global_id(0), y = (int)get_global_id(1);
    if (x < n && y < n)
        c[y * n + x] = row_times_column((int)n, a, b, y, x);
}
