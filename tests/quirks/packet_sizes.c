/* FAILS on gfx90a: crash "reads the dispatch packet"
 * GIVES array_in_shared_memory on 20,5 threads: [1280 + t for t in range(100)]
 * ENV: KPORT_SIM_NO_PACKET=1
 * ONLY on gfx90a gfx1100 */
#include "kernels.h"

/* LLVM moves this array to shared memory, at a place that goes by the block's size. */
KP_KERNEL_2D void array_in_shared_memory(kp_acc acc, int *x) {
    const kp_vec at = kp_index(acc, KP_GRID_THREADS), all = kp_extent(acc, KP_GRID_THREADS);
    const int t = (int)(at.y * all.x + at.x);
    int own[4];
    own[x[t]] = t;
    ((char *)own)[x[t] ^ 1] = (char)all.y;
    kp_sync_block(acc);
    x[t] = own[x[t]];
}
