// idioms.c in OpenCL C. Only Intel's runtime is asked to build it.
#include "sizes.h"

#define WITH_WARPS __attribute__((intel_reqd_sub_group_size(LANES)))

kernel void convolution(long n, global float *to, global const float *from, global const float *weights) {
    local float tile[TILE + 4][TILE + 4];
    int size = (int)n, x = (int)get_local_id(0), y = (int)get_local_id(1);
    int left = (int)get_group_id(0) * TILE, top = (int)get_group_id(1) * TILE;
    for (int row = y; row < TILE + 4; row += TILE)
        for (int column = x; column < TILE + 4; column += TILE)
            tile[row][column] =
                from[min(max(top + row - 2, 0), size - 1) * size + min(max(left + column - 2, 0), size - 1)];
    barrier(CLK_LOCAL_MEM_FENCE);
    float sum = 0;
    for (int row = 0; row < 5; row++)
        for (int column = 0; column < 5; column++)
            sum += weights[5 * row + column] * tile[y + row][x + column];
    to[(top + y) * size + left + x] = sum;
}

kernel void softmax(long n, global float *to, global const float *from) {
    local float partial[BLOCK];
    int thread = (int)get_local_id(0);
    long start = get_group_id(0) * LOGITS;
    float most = -INFINITY, sum = 0;
    for (int i = thread; i < LOGITS; i += BLOCK)
        most = fmax(most, from[start + i]);
    partial[thread] = most;
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int stride = BLOCK / 2; stride > 0; stride /= 2) {
        if (thread < stride)
            partial[thread] = fmax(partial[thread], partial[thread + stride]);
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    most = partial[0];
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int i = thread; i < LOGITS; i += BLOCK)
        sum += to[start + i] = exp(from[start + i] - most);
    partial[thread] = sum;
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int stride = BLOCK / 2; stride > 0; stride /= 2) {
        if (thread < stride)
            partial[thread] += partial[thread + stride];
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    for (int i = thread; i < LOGITS; i += BLOCK)
        to[start + i] /= partial[0];
}

static void halve_down_to(local float *partial, int thread, int left) {
    for (int stride = (int)get_local_size(0) / 2; stride >= left; stride /= 2) {
        if (thread < stride)
            partial[thread] += partial[thread + stride];
        barrier(CLK_LOCAL_MEM_FENCE);
    }
}

static float warp_sum(float value) {
    for (int apart = LANES / 2; apart > 0; apart /= 2)
        value += sub_group_shuffle_down(value, apart);
    return value;
}

kernel void sum_after_return(long n, global float *sums, global const float *x) {
    local float partial[BLOCK];
    int thread = (int)get_local_id(0);
    long i = get_global_id(0);
    if (i >= n)
        return;
    partial[thread] = x[i];
    barrier(CLK_LOCAL_MEM_FENCE);
    halve_down_to(partial, thread, 1);
    if (thread == 0)
        sums[get_group_id(0)] = partial[0];
}

WITH_WARPS kernel void sum_by_first_warp(long n, global float *sums, global const float *x) {
    local float partial[BLOCK];
    int thread = (int)get_local_id(0);
    long i = get_global_id(0);
    partial[thread] = i < n ? x[i] : 0;
    barrier(CLK_LOCAL_MEM_FENCE);
    halve_down_to(partial, thread, LANES);
    if (thread < LANES) {
        float sum = warp_sum(partial[thread]);
        if (thread == 0)
            sums[get_group_id(0)] = sum;
    }
}

static void multiply_row(int row, float *y, const int *starts, const int *columns, const float *values,
                         const float *x) {
    float sum = 0;
    for (int at = starts[row] + (int)get_sub_group_local_id(); at < starts[row + 1]; at += LANES)
        sum += values[at] * x[columns[at]];
    sum = warp_sum(sum);
    if ((int)get_sub_group_local_id() == 0)
        y[row] = sum;
}

WITH_WARPS kernel void warp_rows(long n, global float *y, global const int *starts, global const int *columns,
                                 global const float *values, global const float *x) {
    multiply_row((int)get_global_id(0) / LANES, y, starts, columns, values, x);
}

WITH_WARPS kernel void warp_rows_under_if(long n, global float *y, global const int *starts,
                                          global const int *columns, global const float *values,
                                          global const float *x) {
    int row = (int)get_global_id(0) / LANES;
    if (row < n / LANES)
        multiply_row(row, y, starts, columns, values, x);
}

static float warp_scan(float value) {
    for (int apart = 1; apart < LANES; apart *= 2) {
        float below = sub_group_shuffle_up(value, apart);
        if ((int)get_sub_group_local_id() >= apart)
            value += below;
    }
    return value;
}

WITH_WARPS kernel void scan_by_warps(long n, global float *to, global const float *from) {
    local float totals[LANES];
    int thread = (int)get_local_id(0), warp = thread / LANES;
    long i = get_global_id(0);
    float value = warp_scan(i < n ? from[i] : 0);
    if ((int)get_sub_group_local_id() == LANES - 1)
        totals[warp] = value;
    barrier(CLK_LOCAL_MEM_FENCE);
    if (warp == 0)
        totals[thread] = warp_scan(thread < BLOCK / LANES ? totals[thread] : 0);
    barrier(CLK_LOCAL_MEM_FENCE);
    if (i < n)
        to[i] = warp ? value + totals[warp - 1] : value;
}
