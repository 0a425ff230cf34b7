/* Everyday GPU code with early returns and warps. idioms.cl has the same in OpenCL C. */
#include "sizes.h"

#include <kport/kernel.h>

KP_KERNEL_2D void convolution(kp_acc acc, kp_idx n, float *to, const float *from, const float *weights) {
    KP_SHARED(float[TILE + 4], tile, TILE + 4);
    int size = (int)n, x = (int)kp_index(acc, KP_BLOCK_THREADS).x, y = (int)kp_index(acc, KP_BLOCK_THREADS).y;
    int left = (int)kp_index(acc, KP_GRID_BLOCKS).x * TILE, top = (int)kp_index(acc, KP_GRID_BLOCKS).y * TILE;
    for (int row = y; row < TILE + 4; row += TILE)
        for (int column = x; column < TILE + 4; column += TILE)
            tile[row][column] = from[kp_min(kp_max(top + row - 2, 0), size - 1) * size +
                                     kp_min(kp_max(left + column - 2, 0), size - 1)];
    kp_sync_block(acc);
    float sum = 0;
    for (int row = 0; row < 5; row++)
        for (int column = 0; column < 5; column++)
            sum += weights[5 * row + column] * tile[y + row][x + column];
    to[(top + y) * size + left + x] = sum;
}

KP_KERNEL void softmax(kp_acc acc, kp_idx n, float *to, const float *from) {
    KP_SHARED(float, partial, BLOCK);
    int thread = (int)kp_index(acc, KP_BLOCK_THREADS).x;
    kp_idx start = kp_index(acc, KP_GRID_BLOCKS).x * LOGITS;
    float most = -INFINITY, sum = 0;
    (void)n;
    for (int i = thread; i < LOGITS; i += BLOCK)
        most = fmaxf(most, from[start + i]);
    partial[thread] = most;
    kp_sync_block(acc);
    for (int stride = BLOCK / 2; stride > 0; stride /= 2) {
        if (thread < stride)
            partial[thread] = fmaxf(partial[thread], partial[thread + stride]);
        kp_sync_block(acc);
    }
    most = partial[0];
    kp_sync_block(acc);
    for (int i = thread; i < LOGITS; i += BLOCK)
        sum += to[start + i] = expf(from[start + i] - most);
    partial[thread] = sum;
    kp_sync_block(acc);
    for (int stride = BLOCK / 2; stride > 0; stride /= 2) {
        if (thread < stride)
            partial[thread] += partial[thread + stride];
        kp_sync_block(acc);
    }
    for (int i = thread; i < LOGITS; i += BLOCK)
        to[start + i] /= partial[0];
}

static void halve_down_to(kp_acc acc, float *partial, int thread, int left) {
    for (int stride = (int)kp_extent(acc, KP_BLOCK_THREADS).x / 2; stride >= left; stride /= 2) {
        if (thread < stride)
            partial[thread] += partial[thread + stride];
        kp_sync_block(acc);
    }
}

static float warp_sum(kp_acc acc, float value) {
    for (int apart = LANES / 2; apart > 0; apart /= 2)
        value += kp_warp_shuffle_down(acc, value, apart);
    return value;
}

KP_KERNEL void sum_after_return(kp_acc acc, kp_idx n, float *sums, const float *x) {
    KP_SHARED(float, partial, BLOCK);
    int thread = (int)kp_index(acc, KP_BLOCK_THREADS).x;
    kp_idx i = kp_index(acc, KP_GRID_THREADS).x;
    if (i >= n)
        return;
    partial[thread] = x[i];
    kp_sync_block(acc);
    halve_down_to(acc, partial, thread, 1);
    if (thread == 0)
        sums[kp_index(acc, KP_GRID_BLOCKS).x] = partial[0];
}

KP_KERNEL KP_WARP_SIZE(LANES) void sum_by_first_warp(kp_acc acc, kp_idx n, float *sums, const float *x) {
    KP_SHARED(float, partial, BLOCK);
    int thread = (int)kp_index(acc, KP_BLOCK_THREADS).x;
    kp_idx i = kp_index(acc, KP_GRID_THREADS).x;
    partial[thread] = i < n ? x[i] : 0;
    kp_sync_block(acc);
    halve_down_to(acc, partial, thread, LANES);
    if (thread < LANES) {
        float sum = warp_sum(acc, partial[thread]);
        if (thread == 0)
            sums[kp_index(acc, KP_GRID_BLOCKS).x] = sum;
    }
}

static void multiply_row(kp_acc acc, int row, float *y, const int *starts, const int *columns,
                         const float *values, const float *x) {
    float sum = 0;
    for (int at = starts[row] + kp_warp_lane(acc); at < starts[row + 1]; at += LANES)
        sum += values[at] * x[columns[at]];
    sum = warp_sum(acc, sum);
    if (kp_warp_lane(acc) == 0)
        y[row] = sum;
}

KP_KERNEL KP_WARP_SIZE(LANES) void warp_rows(kp_acc acc, kp_idx n, float *y, const int *starts,
                                             const int *columns, const float *values, const float *x) {
    (void)n;
    multiply_row(acc, (int)kp_index(acc, KP_GRID_THREADS).x / LANES, y, starts, columns, values, x);
}

KP_KERNEL KP_WARP_SIZE(LANES) void warp_rows_under_if(kp_acc acc, kp_idx n, float *y, const int *starts,
                                                      const int *columns, const float *values,
                                                      const float *x) {
    int row = (int)kp_index(acc, KP_GRID_THREADS).x / LANES;
    if (row < n / LANES)
        multiply_row(acc, row, y, starts, columns, values, x);
}

static float warp_scan(kp_acc acc, float value) {
    for (int apart = 1; apart < LANES; apart *= 2) {
        float below = kp_warp_shuffle_up(acc, value, apart);
        if (kp_warp_lane(acc) >= apart)
            value += below;
    }
    return value;
}

KP_KERNEL KP_WARP_SIZE(LANES) void scan_by_warps(kp_acc acc, kp_idx n, float *to, const float *from) {
    KP_SHARED(float, totals, LANES);
    int thread = (int)kp_index(acc, KP_BLOCK_THREADS).x, warp = thread / LANES;
    kp_idx i = kp_index(acc, KP_GRID_THREADS).x;
    float value = warp_scan(acc, i < n ? from[i] : 0);
    if (kp_warp_lane(acc) == LANES - 1)
        totals[warp] = value;
    kp_sync_block(acc);
    if (warp == 0)
        totals[thread] = warp_scan(acc, thread < BLOCK / LANES ? totals[thread] : 0);
    kp_sync_block(acc);
    if (i < n)
        to[i] = warp ? value + totals[warp - 1] : value;
}
