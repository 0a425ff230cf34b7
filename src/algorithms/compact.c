#include "compact.kp.h"
#include "host.h"

/* `ends[-1]` is room for a count of 0. */
static kp_status compact(kp_queue *queue, kp_type type, partition parts, void *to, const void *from,
                         const uint8_t *keep, uint64_t *ends) {
    if (parts.n == 0)
        return kp_memset(queue, ends - 1, 0, sizeof *ends);
    KP_TRY(count_kept_launch(queue, block_each(parts), parts, ends, keep));
    KP_TRY(kp_scan_inclusive(queue, KP_TYPE_UINT64, ends, ends, parts.count));
    return LAUNCH_FOR_WIDTH(copy_kept, type, queue, block_each(parts), parts, to, from, keep, ends);
}

kp_status kp_compact(kp_queue *queue, kp_type type, void *to, kp_idx *count, const void *from,
                     const uint8_t *keep, kp_idx n) {
    size_t width = width_of(type);
    KP_TRY(check_arrays(__func__, queue, n,
                        (const array[]){{"to", to, width}, {"from", from, width}, {"keep", keep, 1}, {0}}));
    partition parts = cut(n, MOST_PARTS);
    uint64_t *counts = scratch(queue, 1 + parts.count, sizeof *counts);
    if (!counts)
        return kp_last_status();
    kp_status status = compact(queue, type, parts, to, from, keep, counts + 1);
    if (!status && count)
        status = kp_copy(queue, count, counts + parts.count, sizeof *count);
    kp_queue_free(queue, counts);
    return kp_advise_rebuild(status);
}
