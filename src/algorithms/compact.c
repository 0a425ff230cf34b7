#include "compact.kp.h"
#include "cpu.kp.h"
#include "gpu_scan.kp.h"
#include "host.h"

#include <kport/kernel.h>

/* Both ways leave the count in the last of their `words`. */
typedef struct compaction {
    kp_queue *queue;
    kp_type type;
    cpu_traits cpu;
    partition parts;
    kp_idx n, word_count;
    uint64_t *words;
} compaction;

static kp_status compact_in_parts(compaction c, void *to, const void *from, const uint8_t *keep) {
    kp_launch launch = block_each(c.parts);
    KP_TRY(
        (c.cpu.workers ? cpu_count_kept_launch : count_kept_launch)(c.queue, launch, c.parts, c.words, keep));
    KP_TRY(kp_scan_inclusive(c.queue, KP_TYPE_UINT64, c.words, c.words, c.parts.count));
    return c.cpu.workers
               ? LAUNCH_FOR_WIDTH(cpu_copy_kept, c.type, c.queue, launch, c.parts, to, from, keep, c.words,
                                  NULL)
               : LAUNCH_FOR_WIDTH(copy_kept, c.type, c.queue, launch, c.parts, to, from, keep, c.words);
}

static kp_status compact_at_once(compaction c, void *to, const void *from, const uint8_t *keep) {
    KP_TRY(kp_memset(c.queue, c.words, 0, (size_t)c.word_count * sizeof *c.words));
    return c.n == 0 ? KP_OK
                    : LAUNCH_FOR_WIDTH(compact_at_once, c.type, c.queue,
                                       kp_threads(kp_divide_up(c.n, COMPACTION_TILE), FRAME), c.n, to, from,
                                       keep, c.words, c.words + c.word_count - 1);
}

static kp_status compact(compaction c, void *to, kp_idx *count, const void *from, const uint8_t *keep) {
    KP_TRY(find_cpu(c.queue, &c.cpu));
    c.parts = c.cpu.workers ? cut_for_cpu(c.cpu, c.n, width_of(c.type), false) : cut(c.n, MOST_PARTS);
    if (c.cpu.workers && c.n > 0 && c.parts.count == 1 &&
        (!count || cpu_can_write(c.queue, count, sizeof *count)))
        return LAUNCH_FOR_WIDTH(cpu_copy_kept, c.type, c.queue, block_each(c.parts), c.parts, to, from, keep,
                                NULL, count);
    bool is_at_once = c.n == 0 || can_look_back(c.queue);
    c.word_count = is_at_once ? 2 + 2 * kp_divide_up(c.n, COMPACTION_TILE) : c.parts.count;
    if (!(c.words = scratch(c.queue, c.word_count, sizeof *c.words)))
        return kp_last_status();
    kp_status status = (is_at_once ? compact_at_once : compact_in_parts)(c, to, from, keep);
    if (!status && count)
        status = kp_copy(c.queue, count, c.words + c.word_count - 1, sizeof *count);
    kp_queue_free(c.queue, c.words);
    return status;
}

kp_status kp_compact(kp_queue *queue, kp_type type, void *to, kp_idx *count, const void *from,
                     const uint8_t *keep, kp_idx n) {
    size_t width = width_of(type);
    kp_status status =
        check_arrays(__func__, queue, n,
                     (const array[]){{"to", to, width}, {"from", from, width}, {"keep", keep, 1}, {0}});
    compaction c = {.queue = queue, .type = type, .n = n};
    return conclude(queue, status ? status : compact(c, to, count, from, keep));
}
