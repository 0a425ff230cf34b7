/* kport's algorithms. A sort first copies its input, in each contender. */
#include "fused.kp.h"
#include "on_device.h"

#include <kport/algorithms.h>

void start_contender(const work *w) {
    (void)w;
    open_queue(KP_QUEUE_BLOCKING);
}

void start_work(const work *w, void *const *b) {
    const char *name = w->kernel;
    if (is_named(name, "sum")) {
        check(kp_reduce(queue, KP_REDUCE_SUM, KP_TYPE_DOUBLE, b[0], b[1], w->n));
    } else if (is_named(name, "minimum")) {
        check(kp_reduce(queue, KP_REDUCE_MIN, KP_TYPE_FLOAT, b[0], b[1], w->n));
    } else if (is_named(name, "least_index")) {
        check(kp_transform_reduce(least_index, queue, (least *)b[0], w->n, b[1]));
    } else if (is_named(name, "fused_dot")) {
        check(kp_transform_reduce(fused_dot, queue, (double *)b[0], w->n, b[1], b[2]));
    } else if (is_named(name, "log_sum")) {
        check(kp_transform_reduce(log_sum, queue, (double *)b[0], w->n, b[1]));
    } else if (is_named(name, "scan")) {
        check(kp_scan_inclusive(queue, KP_TYPE_DOUBLE, b[0], b[1], w->n));
    } else if (is_named(name, "offsets")) {
        check(kp_scan_exclusive(queue, KP_TYPE_UINT32, b[0], b[1], w->n));
    } else if (is_named(name, "compact")) {
        check(kp_compact(queue, KP_TYPE_FLOAT, b[0], NULL, b[1], b[2], w->n));
    } else if (is_named(name, "sort")) {
        bool is_wide = w->buffers[0].filling == DOUBLES;
        check(kp_copy(queue, b[0], b[1], (size_t)w->n * (is_wide ? sizeof(double) : sizeof(float))));
        check(kp_sort(queue, is_wide ? KP_TYPE_DOUBLE : KP_TYPE_FLOAT, b[0], w->n));
    } else if (is_named(name, "fill")) {
        check(kp_fill(queue, b[0], b[1], w->buffers[1].count * sizeof(float), (size_t)w->n * sizeof(float)));
    } else {
        check(kp_copy(queue, b[0], b[2], (size_t)w->n * sizeof(float)));
        check(kp_copy(queue, b[1], b[3], (size_t)w->n * sizeof(double)));
        check(kp_sort_pairs(queue, KP_TYPE_DOUBLE, b[1], KP_TYPE_FLOAT, b[0], w->n));
    }
}

void finish_work(void) {}
