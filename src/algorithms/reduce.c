#include "cpu.kp.h"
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
    if (is_real(type))
        return order.most_magnitude | (reduction == KP_REDUCE_MAX ? order.flip : 0);
    return ~extreme_order(reduction, type).flip;
}

typedef struct reduction_plan {
    kp_queue *queue;
    kp_reduction reduction;
    kp_type type;
    cpu_traits cpu;
} reduction_plan;

static kp_status reduce_parts(const reduction_plan *r, partition parts, void *results, const void *from) {
    kp_launch launch = block_each(parts);
    if (r->reduction == KP_REDUCE_SUM)
        return r->cpu.workers ? LAUNCH_FOR_SUMS(cpu_sum, r->type, r->queue, launch, parts, results, from)
                              : LAUNCH_FOR_SUMS(sum, r->type, r->queue, launch, parts, results, from);
    key_order order = extreme_order(r->reduction, r->type);
    return r->cpu.workers
               ? LAUNCH_FOR_WIDTH(cpu_first, r->type, r->queue, launch, parts, results, from, order)
               : LAUNCH_FOR_WIDTH(first, r->type, r->queue, launch, parts, results, from, order);
}

/* Leaves the result at the start of `results`. */
static kp_status reduce(const reduction_plan *r, partition parts, char *results, const void *from) {
    size_t width = width_of(r->type);
    if (parts.n == 0)
        return kp_fill(r->queue, results, &(uint64_t){identity_bits(r->reduction, r->type)}, width, width);
    if (parts.count == 1)
        return reduce_parts(r, parts, results, from);
    KP_TRY(reduce_parts(r, parts, results + width, from));
    return reduce_parts(r, cut(parts.count, 1), results, results + width);
}

static kp_status run(const char *function, reduction_plan r, void *result, const void *from, kp_idx n) {
    size_t width = width_of(r.type);
    KP_TRY(check_arrays(function, r.queue, n, (const array[]){{"from", from, width}, {0}}));
    if (r.reduction < KP_REDUCE_SUM || r.reduction > KP_REDUCE_MAX)
        return refuse(function, "%d is not a kp_reduction", r.reduction);
    if (!result)
        return refuse(function, "'result' is NULL");
    KP_TRY(find_cpu(r.queue, &r.cpu));
    bool rounds = r.reduction == KP_REDUCE_SUM && is_real(r.type);
    partition parts = r.cpu.workers ? cut_for_cpu(r.cpu, n, width, rounds) : cut(n, MOST_PARTS);
    if (r.cpu.workers && parts.count == 1 && cpu_can_write(r.queue, result, width))
        return reduce(&r, parts, result, from);
    char *results = scratch(r.queue, 1 + parts.count, width);
    if (!results)
        return kp_last_status();
    kp_status status = reduce(&r, parts, results, from);
    if (!status)
        status = kp_copy(r.queue, result, results, width);
    kp_queue_free(r.queue, results);
    return status;
}

kp_status kp_reduce(kp_queue *queue, kp_reduction reduction, kp_type type, void *result, const void *from,
                    kp_idx n) {
    reduction_plan r = {.queue = queue, .reduction = reduction, .type = type};
    return conclude(queue, run(__func__, r, result, from, n));
}
