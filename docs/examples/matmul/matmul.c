#include <kport/kernel.h>

enum { TILE = 16 };

/* c = a b, for matrices of n by n. Launch it with blocks of TILE by TILE threads. */
KP_KERNEL_2D void matmul(kp_acc acc, kp_idx n, const float *a, const float *b, float *c) {
    KP_SHARED(float[TILE], a_tile, TILE);
    KP_SHARED(float[TILE], b_tile, TILE);
    kp_vec own = kp_index(acc, KP_BLOCK_THREADS), at = kp_index(acc, KP_GRID_THREADS);
    float sum = 0;
    for (kp_idx k = 0; k < n; k += TILE) {
        a_tile[own.y][own.x] = at.y < n && k + own.x < n ? a[at.y * n + k + own.x] : 0;
        b_tile[own.y][own.x] = at.x < n && k + own.y < n ? b[(k + own.y) * n + at.x] : 0;
        kp_sync_block(acc);
        for (int j = 0; j < TILE; j++)
            sum += a_tile[own.y][j] * b_tile[j][own.x];
        kp_sync_block(acc);
    }
    if (at.x < n && at.y < n)
        c[at.y * n + at.x] = sum;
}
