/* Kernels as they are written for a GPU. by_hand.cl has the same in OpenCL C. */
#include "bodies.h"

#include <kport/kernel.h>

KP_KERNEL void tree_sum(kp_acc acc, kp_idx n, float *sums, const float *x) {
    KP_SHARED(float, partial, BLOCK);
    int thread = (int)kp_index(acc, KP_BLOCK_THREADS).x;
    kp_idx i = kp_index(acc, KP_GRID_THREADS).x;
    partial[thread] = i < n ? x[i] : 0;
    kp_sync_block(acc);
    for (int stride = (int)kp_extent(acc, KP_BLOCK_THREADS).x / 2; stride > 0; stride /= 2) {
        if (thread < stride)
            partial[thread] += partial[thread + stride];
        kp_sync_block(acc);
    }
    if (thread == 0)
        sums[kp_index(acc, KP_GRID_BLOCKS).x] = partial[0];
}

KP_KERNEL_2D void tiled_matmul(kp_acc acc, kp_idx n, float *c, const float *a, const float *b) {
    KP_SHARED(float[TILE], left, TILE);
    KP_SHARED(float[TILE], right, TILE);
    kp_vec own = kp_index(acc, KP_BLOCK_THREADS), at = kp_index(acc, KP_GRID_THREADS);
    float sum = 0;
    for (kp_idx start = 0; start < n; start += TILE) {
        left[own.y][own.x] = a[at.y * n + start + own.x];
        right[own.y][own.x] = b[(start + own.y) * n + at.x];
        kp_sync_block(acc);
        for (int k = 0; k < TILE; k++)
            sum += left[own.y][k] * right[k][own.x];
        kp_sync_block(acc);
    }
    c[at.y * n + at.x] = sum;
}

KP_KERNEL_2D void tiled_transpose(kp_acc acc, kp_idx n, float *to, const float *from) {
    KP_SHARED(float[TILE + 1], tile, TILE);
    kp_vec own = kp_index(acc, KP_BLOCK_THREADS), block = kp_index(acc, KP_GRID_BLOCKS);
    tile[own.y][own.x] = from[(block.y * TILE + own.y) * n + block.x * TILE + own.x];
    kp_sync_block(acc);
    to[(block.x * TILE + own.y) * n + block.y * TILE + own.x] = tile[own.x][own.y];
}

KP_KERNEL void bitonic_sort(kp_acc acc, kp_idx n, float *to, const float *from) {
    KP_SHARED(float, keys, BLOCK);
    int thread = (int)kp_index(acc, KP_BLOCK_THREADS).x;
    kp_idx i = kp_index(acc, KP_GRID_THREADS).x;
    keys[thread] = i < n ? from[i] : INFINITY;
    kp_sync_block(acc);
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
            kp_sync_block(acc);
        }
    if (i < n)
        to[i] = keys[thread];
}

KP_KERNEL void shared_histogram(kp_acc acc, kp_idx n, int *bins, const unsigned char *samples) {
    KP_SHARED(int, own, BINS);
    kp_idx thread = kp_index(acc, KP_BLOCK_THREADS).x, i = kp_index(acc, KP_GRID_THREADS).x;
    own[thread] = 0;
    kp_sync_block(acc);
    if (i < n)
        kp_atomic_add(acc, &own[samples[i]], 1, KP_SCOPE_BLOCK);
    kp_sync_block(acc);
    if (own[thread])
        kp_atomic_add(acc, &bins[thread], own[thread]);
}

KP_KERNEL void tiled_n_body(kp_acc acc, kp_idx n, float *velocity, const float *p) {
    KP_SHARED(float[BLOCK], tile, 4);
    kp_idx thread = kp_index(acc, KP_BLOCK_THREADS).x, i = kp_index(acc, KP_GRID_THREADS).x;
    float px = p[i], py = p[n + i], pz = p[2 * n + i], x = 0, y = 0, z = 0;
    for (kp_idx start = 0; start < n; start += BLOCK) {
        for (int part = 0; part < 4; part++)
            tile[part][thread] = p[part * n + start + thread];
        kp_sync_block(acc);
        for (int j = 0; j < BLOCK; j++) {
            float dx = tile[0][j] - px, dy = tile[1][j] - py, dz = tile[2][j] - pz;
            float square = dx * dx + dy * dy + dz * dz + 0.01F,
                  strength = tile[3][j] / (square * sqrtf(square));
            x += strength * dx, y += strength * dy, z += strength * dz;
        }
        kp_sync_block(acc);
    }
    velocity[i] += x, velocity[n + i] += y, velocity[2 * n + i] += z;
}
