/* A scan sums each part, scans those sums, and then scans each part from its carry. On cuda and hip integers
 * take one pass. */
#include "cpu.kp.h"
#include "gpu_scan.kp.h"
#include "host.h"
#include "reduce.kp.h"
#include "scan.kp.h"

#include <kport/kernel.h>

enum { CPU_PARTS_PER_WORKER = 4, CPU_CACHED_BYTES = 16 << 20 };

typedef struct scan {
    kp_queue *queue;
    kp_type type;
    bool is_inclusive;
    cpu_traits cpu;
    kp_idx n, part_size, batch_size;
} scan;

/* A CPU goes a batch at a time, so that its second reading comes from the cache. Its one thread adds the
 * parts' sums in order, so the result does not depend on the number of workers. */
static void plan_for_cpu(scan *s) {
    size_t width = width_of(s->type);
    /* Parts are read twice, which two workers make up for only where memory is what holds one back. */
    bool gains_nothing = s->cpu.workers == 2 && !is_real(s->type) && (size_t)s->n * width <= CPU_CACHED_BYTES;
    bool is_one_part = gains_nothing || cut_for_cpu(s->cpu, s->n, width, is_real(s->type)).count == 1;
    s->part_size = is_one_part ? s->n : CPU_PART_BYTES / (kp_idx)width;
    s->batch_size = s->part_size * CPU_PARTS_PER_WORKER * s->cpu.workers;
}

static void plan_for_others(scan *s) {
    s->part_size = cut(s->n, MOST_PARTS).size;
    s->batch_size = s->n;
    if (can_look_back(s->queue))
        s->part_size = kp_round_up(s->part_size, SCAN_TILE_BYTES / (kp_idx)width_of(s->type));
}

static kp_status scan_parts(const scan *s, partition parts, void *to, const void *from, const void *carries,
                            kp_idx ahead) {
    kp_launch launch = block_each(parts);
    if (s->cpu.workers)
        return LAUNCH_FOR_SUMS(cpu_scan, s->type, s->queue, launch, parts, to, from, carries, ahead,
                               s->is_inclusive);
    if (!can_look_back(s->queue))
        return LAUNCH_FOR_SUMS(scan, s->type, s->queue, launch, parts, to, from, carries, s->is_inclusive);
    return s->type == KP_TYPE_FLOAT
               ? scan_tiles_float_launch(s->queue, launch, parts, to, from, carries, s->is_inclusive)
               : scan_tiles_double_launch(s->queue, launch, parts, to, from, carries, s->is_inclusive);
}

static kp_status scan_at_once(const scan *s, void *to, const void *from) {
    kp_idx width = (kp_idx)width_of(s->type), tiles = kp_divide_up(s->n * width, SCAN_TILE_BYTES),
           words = 1 + tiles * width / 4;
    uint64_t *board = scratch(s->queue, words, sizeof *board);
    if (!board)
        return kp_last_status();
    kp_status status = kp_memset(s->queue, board, 0, (size_t)words * sizeof *board);
    if (!status)
        status = LAUNCH_FOR_WIDTH(scan_at_once, s->type, s->queue, kp_threads(tiles, FRAME), s->n, to, from,
                                  board, s->is_inclusive);
    kp_queue_free(s->queue, board);
    return status;
}

/* Each batch leaves its last carry where the next one starts. */
static kp_status scan_batches(const scan *s, char *to, const char *from, char *carries) {
    size_t width = width_of(s->type);
    for (kp_idx done = 0; done < s->n; done += s->batch_size) {
        kp_idx n = kp_min(s->n - done, s->batch_size);
        partition parts = {n, s->part_size, kp_divide_up(n, s->part_size)};
        void *target = to + (size_t)done * width, *own = carries, *sums = carries + width;
        const void *source = from + (size_t)done * width;
        KP_TRY(s->cpu.workers
                   ? LAUNCH_FOR_SUMS(cpu_sum, s->type, s->queue, block_each(parts), parts, sums, source)
                   : LAUNCH_FOR_SUMS(sum, s->type, s->queue, block_each(parts), parts, sums, source));
        KP_TRY(LAUNCH_FOR_SUMS(carry, s->type, s->queue, kp_frames(1, FRAME), parts, own, done == 0));
        KP_TRY(scan_parts(s, parts, target, source, own, kp_min(n, s->n - done - n)));
        carries += (size_t)parts.count * width;
    }
    return KP_OK;
}

static kp_status run(const char *function, scan s, void *to, const void *from) {
    size_t width = width_of(s.type);
    KP_TRY(check_arrays(function, s.queue, s.n,
                        (const array[]){{"to", to, width}, {to == from ? NULL : "from", from, width}, {0}}));
    if (s.n == 0)
        return KP_OK;
    KP_TRY(find_cpu(s.queue, &s.cpu));
    if (!s.cpu.workers && can_look_back(s.queue) && !is_real(s.type))
        return scan_at_once(&s, to, from);
    (s.cpu.workers ? plan_for_cpu : plan_for_others)(&s);
    if (s.n <= s.part_size)
        return scan_parts(&s, whole(s.n), to, from, NULL, 0);
    void *carries = scratch(s.queue, 1 + kp_divide_up(s.n, s.part_size), width);
    if (!carries)
        return kp_last_status();
    kp_status status = scan_batches(&s, to, from, carries);
    kp_queue_free(s.queue, carries);
    return status;
}

kp_status kp_scan_inclusive(kp_queue *queue, kp_type type, void *to, const void *from, kp_idx n) {
    return conclude(
        queue, run(__func__, (scan){.queue = queue, .type = type, .is_inclusive = true, .n = n}, to, from));
}

kp_status kp_scan_exclusive(kp_queue *queue, kp_type type, void *to, const void *from, kp_idx n) {
    return conclude(queue, run(__func__, (scan){.queue = queue, .type = type, .n = n}, to, from));
}
