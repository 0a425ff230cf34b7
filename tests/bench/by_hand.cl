// The baselines in OpenCL C: three of kernels.c, and all of barriers.c.
#include "sizes.h"

kernel void saxpy(long n, global float *restrict y, global const float *restrict x) {
    long i = get_global_id(0);
    y[i] += 0.5F * x[i];
}

kernel void triad(long n, global double *restrict a, global const double *restrict b,
                  global const double *restrict c) {
    long i = get_global_id(0);
    a[i] = b[i] + 3 * c[i];
}

kernel void stencil(long n, global double *restrict to, global const double *restrict u) {
    long x = get_global_id(0), y = get_global_id(1), i = y * n + x;
    if (x > 0 && y > 0 && x < n - 1 && y < n - 1)
        to[i] = 0.2 * (u[i] + u[i - 1] + u[i + 1] + u[i - n] + u[i + n]);
}

kernel void tree_sum(long n, global float *sums, global const float *x) {
    local float partial[BLOCK];
    int thread = (int)get_local_id(0);
    long i = get_global_id(0);
    partial[thread] = i < n ? x[i] : 0;
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int stride = (int)get_local_size(0) / 2; stride > 0; stride /= 2) {
        if (thread < stride)
            partial[thread] += partial[thread + stride];
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    if (thread == 0)
        sums[get_group_id(0)] = partial[0];
}

kernel void tiled_matmul(long n, global float *c, global const float *a, global const float *b) {
    local float left[TILE][TILE];
    local float right[TILE][TILE];
    long2 own = (long2)(get_local_id(0), get_local_id(1)), at = (long2)(get_global_id(0), get_global_id(1));
    float sum = 0;
    for (long start = 0; start < n; start += TILE) {
        left[own.y][own.x] = a[at.y * n + start + own.x];
        right[own.y][own.x] = b[(start + own.y) * n + at.x];
        barrier(CLK_LOCAL_MEM_FENCE);
        for (int k = 0; k < TILE; k++)
            sum += left[own.y][k] * right[k][own.x];
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    c[at.y * n + at.x] = sum;
}

kernel void tiled_transpose(long n, global float *to, global const float *from) {
    local float tile[TILE][TILE + 1];
    long2 own = (long2)(get_local_id(0), get_local_id(1)), block = (long2)(get_group_id(0), get_group_id(1));
    tile[own.y][own.x] = from[(block.y * TILE + own.y) * n + block.x * TILE + own.x];
    barrier(CLK_LOCAL_MEM_FENCE);
    to[(block.x * TILE + own.y) * n + block.y * TILE + own.x] = tile[own.x][own.y];
}

kernel void bitonic_sort(long n, global float *to, global const float *from) {
    local float keys[BLOCK];
    int thread = (int)get_local_id(0);
    long i = get_global_id(0);
    keys[thread] = i < n ? from[i] : INFINITY;
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int size = 2; size <= BLOCK; size *= 2)
        for (int apart = size / 2; apart > 0; apart /= 2) {
            int other = thread ^ apart;
            if (other > thread) {
                float low = keys[thread], high = keys[other];
                if ((low > high) == ((thread & size) == 0)) {
                    keys[thread] = high;
                    keys[other] = low;
                }
            }
            barrier(CLK_LOCAL_MEM_FENCE);
        }
    if (i < n)
        to[i] = keys[thread];
}

kernel void shared_histogram(long n, global int *bins, global const unsigned char *samples) {
    local int own[BINS];
    long thread = get_local_id(0), i = get_global_id(0);
    own[thread] = 0;
    barrier(CLK_LOCAL_MEM_FENCE);
    if (i < n)
        atomic_add(&own[samples[i]], 1);
    barrier(CLK_LOCAL_MEM_FENCE);
    if (own[thread])
        atomic_add(&bins[thread], own[thread]);
}

kernel void tiled_n_body(long n, global float *velocity, global const float *p) {
    local float tile[4][BLOCK];
    long thread = get_local_id(0), i = get_global_id(0);
    float px = p[i], py = p[n + i], pz = p[2 * n + i], x = 0, y = 0, z = 0;
    for (long start = 0; start < n; start += BLOCK) {
        for (int part = 0; part < 4; part++)
            tile[part][thread] = p[part * n + start + thread];
        barrier(CLK_LOCAL_MEM_FENCE);
        for (int j = 0; j < BLOCK; j++) {
            float dx = tile[0][j] - px, dy = tile[1][j] - py, dz = tile[2][j] - pz;
            float square = dx * dx + dy * dy + dz * dz + 0.01F,
                  strength = tile[3][j] / (square * sqrt(square));
            x += strength * dx, y += strength * dy, z += strength * dz;
        }
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    velocity[i] += x, velocity[n + i] += y, velocity[2 * n + i] += z;
}
