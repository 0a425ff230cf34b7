/* The kernels in CUDA, on the device that KPORT_BACKEND names. */
#include "in_cuda.kp.h"
#include "on_device.h"
#include "sizes.h"

void start_contender(const work *w) {
    (void)w;
    open_queue(KP_QUEUE_BLOCKING);
}

void start_work(const work *w, void *const *b) {
    const kp_idx n = w->n;
    const kp_launch rows = kp_threads(n / BLOCK, BLOCK),
                    tiles = kp_threads_nd(KP_VEC(n / TILE, n / TILE), KP_VEC(TILE, TILE));
    if (is_named(w->kernel, "saxpy_by_threads"))
        check(saxpy_by_threads_launch(queue, rows, n, b[0], b[1]));
    else if (is_named(w->kernel, "escape_by_threads"))
        check(escape_by_threads_launch(queue, rows, n, b[0]));
    else if (is_named(w->kernel, "tree_sum"))
        check(tree_sum_launch(queue, rows, n, b[0], b[1]));
    else if (is_named(w->kernel, "tiled_matmul"))
        check(tiled_matmul_launch(queue, tiles, n, b[0], b[1], b[2]));
    else
        check(sum_by_first_warp_launch(queue, rows, n, b[0], b[1]));
}

void finish_work(void) {}
