/* kport, on the device that KPORT_BACKEND names, through the generated launchers. */
#include "barriers.kp.h"
#include "bodies.h"
#include "branching.kp.h"
#include "idioms.kp.h"
#include "kernels.kp.h"
#include "on_device.h"

#include <stdlib.h>

static kp_status (*launch)(const work *, kp_launch, void *const *);
static bool is_blocking, replays;
static int launches;

#define LAUNCHERS(X)                                                                                         \
    X(saxpy, b[0], b[1])                                                                                     \
    X(triad, b[0], b[1], b[2])                                                                               \
    X(triad_streaming, b[0], b[1], b[2])                                                                     \
    X(dot, b[0], b[1], b[2])                                                                                 \
    X(stencil, b[0], b[1])                                                                                   \
    X(stencil_3d, b[0], b[1])                                                                                \
    X(black_scholes, b[0], b[1], b[2], b[3])                                                                 \
    X(n_body, b[0], b[1])                                                                                    \
    X(histogram, b[0], b[1])                                                                                 \
    X(tree_sum, b[0], b[1])                                                                                  \
    X(tiled_matmul, b[0], b[1], b[2])                                                                        \
    X(tiled_transpose, b[0], b[1])                                                                           \
    X(bitonic_sort, b[0], b[1])                                                                              \
    X(shared_histogram, b[0], b[1])                                                                          \
    X(tiled_n_body, b[0], b[1])                                                                              \
    X(escape, b[0])                                                                                          \
    X(escape_by_threads, b[0])                                                                               \
    X(rejection, b[0])                                                                                       \
    X(rejection_by_threads, b[0])                                                                            \
    X(search, b[0], b[1], b[2])                                                                              \
    X(search_by_threads, b[0], b[1], b[2])                                                                   \
    X(newton, b[0], b[1])                                                                                    \
    X(newton_by_threads, b[0], b[1])                                                                         \
    X(inverse, b[0], b[1])                                                                                   \
    X(inverse_by_threads, b[0], b[1])                                                                        \
    X(saxpy_by_threads, b[0], b[1])                                                                          \
    X(naive_matmul, b[0], b[1], b[2])                                                                        \
    X(convolution, b[0], b[1], b[2])                                                                         \
    X(softmax, b[0], b[1])                                                                                   \
    X(sum_after_return, b[0], b[1])                                                                          \
    X(sum_by_first_warp, b[0], b[1])                                                                         \
    X(scan_by_warps, b[0], b[1])                                                                             \
    X(warp_rows, b[0], b[1], b[2], b[3], b[4])                                                               \
    X(warp_rows_under_if, b[0], b[1], b[2], b[3], b[4])                                                      \
    X(sparse_product, b[0], b[1], b[2], b[3], b[4])                                                          \
    X(track_fit, b[0], b[1], b[2], b[3])

#define DEFINE(name, ...)                                                                                    \
    static kp_status launch_##name(const work *w, kp_launch how, void *const *b) {                           \
        return name##_launch(queue, how, w->n, __VA_ARGS__);                                                 \
    }
LAUNCHERS(DEFINE)

void start_contender(const work *w) {
#ifdef CHECKED
    setenv("KPORT_CHECK", "1", 1);
#endif
    is_blocking = !is_named(w->name, "async") && !is_named(w->name, "enqueue");
    launches = w->n == TINY ? TINY_LAUNCHES : 1;
    replays = is_named(w->name, "tiny-graph");
    open_queue(is_blocking ? KP_QUEUE_BLOCKING : KP_QUEUE_ASYNC);
#define CHOOSE(name, ...) launch = is_named(w->kernel, #name) ? launch_##name : launch;
    LAUNCHERS(CHOOSE)
}

static void launch_once(const work *w, void *const *buffers) {
    kp_idx inner = w->n - 2;
    if (!launch)
        check(empty_launch(queue, kp_frames(w->n, 1)));
    else if (w->by_threads)
        check(launch(w,
                     w->rank == 1 ? kp_threads(w->n / BLOCK, BLOCK)
                                  : kp_threads_nd(KP_VEC(w->n / TILE, w->n / TILE), KP_VEC(TILE, TILE)),
                     buffers));
    else
        check(launch(
            w, w->rank == 1 ? kp_over(w->n) : kp_over_nd(KP_VEC(inner, inner, w->rank == 3 ? inner : 1)),
            buffers));
}

void start_work(const work *w, void *const *buffers) {
    static kp_graph *graph;
    if (replays && !graph)
        check(kp_queue_capture_begin(queue));
    for (int i = 0; i < launches && !graph; i++)
        launch_once(w, buffers);
    if (replays && !graph)
        check(kp_queue_capture_end(queue, &graph));
    if (replays)
        check(kp_enqueue_graph(queue, graph));
}

void finish_work(void) {
    if (!is_blocking)
        check(kp_queue_wait(queue));
}
