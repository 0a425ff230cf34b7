#include "host.h"
#include "reduce.kp.h"

/* A maximum is the first in the opposite order. */
static key_order extreme_order(kp_reduction reduction, kp_type type) {
    key_order order = order_of(type);
    order.flip = reduction == KP_REDUCE_MAX ? ~order.flip : order.flip;
    return order;
}

static uint64_t identity_bits(kp_reduction reduction, kp_type type) {
    key_order order = order_of(type);
    if (reduction == KP_REDUCE_SUM)
        return 0;
    if (type == KP_TYPE_FLOAT || type == KP_TYPE_DOUBLE)
        return order.most_magnitude | (reduction == KP_REDUCE_MAX ? order.flip : 0);
    return ~extreme_order(reduction, type).flip;
}

static kp_status reduce_parts(kp_queue *queue, kp_reduction reduction, kp_type type, partition parts,
                              void *results, const void *from) {
    if (reduction == KP_REDUCE_SUM)
        return LAUNCH_FOR_SUMS(sum, type, queue, block_each(parts), parts, results, from);
    return LAUNCH_FOR_WIDTH(first, type, queue, block_each(parts), parts, results, from,
                            extreme_order(reduction, type));
}

/* Leaves the result at the start of `results`. */
static kp_status reduce(kp_queue *queue, kp_reduction reduction, kp_type type, partition parts, char *results,
                        const void *from) {
    size_t width = width_of(type);
    if (parts.n == 0)
        return kp_fill(queue, results, &(uint64_t){identity_bits(reduction, type)}, width, width);
    if (parts.count == 1)
        return reduce_parts(queue, reduction, type, parts, results, from);
    KP_TRY(reduce_parts(queue, reduction, type, parts, results + width, from));
    return reduce_parts(queue, reduction, type, cut(parts.count, 1), results, results + width);
}

static kp_status run(const char *function, kp_queue *queue, kp_reduction reduction, kp_type type,
                     void *result, const void *from, kp_idx n) {
    size_t width = width_of(type);
    KP_TRY(check_arrays(function, queue, n, (const array[]){{"from", from, width}, {0}}));
    if (reduction < KP_REDUCE_SUM || reduction > KP_REDUCE_MAX)
        return refuse(function, "%d is not a kp_reduction", reduction);
    if (!result)
        return refuse(function, "'result' is NULL");
    partition parts = cut(n, MOST_PARTS);
    char *results = scratch(queue, 1 + parts.count, width);
    if (!results)
        return kp_last_status();
    kp_status status = reduce(queue, reduction, type, parts, results, from);
    if (!status)
        status = kp_copy(queue, result, results, width);
    kp_queue_free(queue, results);
    return status;
}

kp_status kp_reduce(kp_queue *queue, kp_reduction reduction, kp_type type, void *result, const void *from,
                    kp_idx n) {
    return conclude(queue, run(__func__, queue, reduction, type, result, from, n));
}
