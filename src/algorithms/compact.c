#include "compact.kp.h"
#include "gpu_scan.kp.h"
#include "host.h"

#include <kport/kernel.h>

/* Both ways leave the count in the last of their `words`. */
typedef struct compaction {
    kp_queue *queue;
    kp_type type;
    kp_idx n, word_count;
    uint64_t *words;
} compaction;

static kp_status compact_in_parts(compaction c, void *to, const void *from, const uint8_t *keep) {
    partition parts = cut(c.n, MOST_PARTS);
    KP_TRY(count_kept_launch(c.queue, block_each(parts), parts, c.words, keep));
    KP_TRY(kp_scan_inclusive(c.queue, KP_TYPE_UINT64, c.words, c.words, parts.count));
    return LAUNCH_FOR_WIDTH(copy_kept, c.type, c.queue, block_each(parts), parts, to, from, keep, c.words);
}

static kp_status compact_at_once(compaction c, void *to, const void *from, const uint8_t *keep) {
    KP_TRY(kp_memset(c.queue, c.words, 0, (size_t)c.word_count * sizeof *c.words));
    return c.n == 0 ? KP_OK
                    : LAUNCH_FOR_WIDTH(compact_at_once, c.type, c.queue,
                                       kp_threads(kp_divide_up(c.n, COMPACTION_TILE), FRAME), c.n, to, from,
                                       keep, c.words, c.words + c.word_count - 1);
}

static kp_status run(const char *function, kp_queue *queue, kp_type type, void *to, kp_idx *count,
                     const void *from, const uint8_t *keep, kp_idx n) {
    size_t width = width_of(type);
    KP_TRY(check_arrays(function, queue, n,
                        (const array[]){{"to", to, width}, {"from", from, width}, {"keep", keep, 1}, {0}}));
    bool is_at_once = n == 0 || can_look_back(queue);
    compaction c = {queue, type, n,
                    is_at_once ? 2 + 2 * kp_divide_up(n, COMPACTION_TILE) : cut(n, MOST_PARTS).count, NULL};
    if (!(c.words = scratch(queue, c.word_count, sizeof *c.words)))
        return kp_last_status();
    kp_status status = (is_at_once ? compact_at_once : compact_in_parts)(c, to, from, keep);
    if (!status && count)
        status = kp_copy(queue, count, c.words + c.word_count - 1, sizeof *count);
    kp_queue_free(queue, c.words);
    return status;
}

kp_status kp_compact(kp_queue *queue, kp_type type, void *to, kp_idx *count, const void *from,
                     const uint8_t *keep, kp_idx n) {
    return conclude(queue, run(__func__, queue, type, to, count, from, keep, n));
}
