#include "memory.h"
#include "device.h"
#include "pattern.h"
#include "team.h"

#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

/* Large copies and fills are shared out as launches are, so that pages are first touched where they are used.
 */
enum { PIECE_BYTES = 64 << 10, SHARED_FROM_BYTES = 1 << 20, HUGE_PAGE_BYTES = 2 << 20 };

kp_status kp_cpu_available_memory(void *device, uint64_t *out_bytes) {
    (void)device;
    static const char key[] = "MemAvailable:";
    FILE *file = fopen("/proc/meminfo", "re");
    bool is_found = false;
    for (char line[128]; file && !is_found && fgets(line, sizeof line, file);) {
        is_found = !strncmp(line, key, sizeof key - 1);
        if (is_found)
            *out_bytes = strtoull(line + sizeof key - 1, NULL, 10) * 1024;
    }
    if (file)
        fclose(file);
    return is_found ? KP_OK : kp_fail(KP_ERR_IO, "cannot read MemAvailable from /proc/meminfo");
}

/* malloc starts large arrays at one place in a page, where they evict each other from the same cache sets.
 * So each starts at another, and malloc's pointer is kept before it. */
kp_status kp_cpu_alloc(void *device, kp_mem_kind kind, size_t bytes, void **out_p) {
    (void)device, (void)kind;
    enum { STAGGERED_FROM_BYTES = 64 << 10, CACHE_WAY_BYTES = 4096, STAGGER_BYTES = 5 * KP_ALLOC_ALIGNMENT };
    static atomic_size_t staggered;
    bool is_large = bytes >= STAGGERED_FROM_BYTES;
    size_t period = is_large ? CACHE_WAY_BYTES : KP_ALLOC_ALIGNMENT;
    size_t start = is_large ? atomic_fetch_add(&staggered, STAGGER_BYTES) : 0;
    char *block = malloc(period + (bytes + KP_ALLOC_ALIGNMENT - 1) / KP_ALLOC_ALIGNMENT * KP_ALLOC_ALIGNMENT);
    if (!block)
        return kp_fail(KP_ERR_NOMEM, "out of host memory for %zu bytes", bytes);
    char *p = block + period - ((uintptr_t)block - start) % period;
    ((void **)p)[-1] = block;
    if (bytes >= (size_t)2 * HUGE_PAGE_BYTES) {
        size_t skipped = -(uintptr_t)p % HUGE_PAGE_BYTES;
        madvise(p + skipped, (bytes - skipped) / HUGE_PAGE_BYTES * HUGE_PAGE_BYTES, MADV_HUGEPAGE);
    }
    *out_p = p;
    return KP_OK;
}

void kp_cpu_free(void *device, kp_mem_kind kind, void *p) {
    (void)device, (void)kind;
    free(((void **)p)[-1]);
}

typedef struct transfer {
    char *to;
    const char *from; /* NULL for a fill */
    size_t bytes;
    kp_pattern pattern;
} transfer;

static void run_pieces(void *argument, kp_idx first, kp_idx end) {
    const transfer *t = argument;
    size_t start = (size_t)first * PIECE_BYTES, stop = (size_t)end * PIECE_BYTES;
    size_t bytes = (stop < t->bytes ? stop : t->bytes) - start;
    char *to = t->to + start;
    if (t->from)
        memcpy(to, t->from + start, bytes);
    else if (t->pattern.period == 1)
        memset(to, *(const unsigned char *)t->pattern.start, bytes);
    else
        kp_pattern_write(&t->pattern, start, to, bytes);
}

static bool is_untouched(const char *p) {
    unsigned char is_resident = 1;
    mincore((void *)(p - (uintptr_t)p % (size_t)getpagesize()), 1, &is_resident);
    return !(is_resident & 1);
}

static kp_status share(kp_range_fn *fn, void *job, size_t count, size_t bytes, const char *middle) {
    if (bytes < SHARED_FROM_BYTES)
        fn(job, 0, (kp_idx)count);
    else if (is_untouched(middle))
        kp_team_share_within_nodes(fn, job, (kp_idx)count);
    else
        kp_team_share(fn, job, (kp_idx)count);
    return KP_OK;
}

static kp_status run(transfer t) {
    return share(run_pieces, &t, (t.bytes + PIECE_BYTES - 1) / PIECE_BYTES, t.bytes, t.to + t.bytes / 2);
}

static kp_status repeat(const cpu_device *cpu, char *to, size_t bytes, const void *pattern, size_t period) {
    return run((transfer){to, NULL, bytes, {pattern, period, cpu->level}});
}

typedef struct row_transfer {
    char *to;
    const char *from;
    size_t to_pitch, from_pitch, row_bytes, pieces_in_row;
} row_transfer;

static void run_row_pieces(void *argument, kp_idx first, kp_idx end) {
    const row_transfer *r = argument;
    size_t row = (size_t)first / r->pieces_in_row, piece = (size_t)first % r->pieces_in_row;
    for (size_t left = (size_t)(end - first); left; row++, piece = 0) {
        size_t count = left < r->pieces_in_row - piece ? left : r->pieces_in_row - piece;
        transfer t = {r->to + row * r->to_pitch, r->from + row * r->from_pitch, r->row_bytes, {0}};
        run_pieces(&t, (kp_idx)piece, (kp_idx)(piece + count));
        left -= count;
    }
}

kp_status kp_cpu_copy_rows(void *device, void *stream, void *to, size_t to_pitch, const void *from,
                           size_t from_pitch, size_t row_bytes, size_t rows) {
    (void)stream;
    if (!from_pitch && to_pitch == row_bytes && row_bytes <= KP_LONGEST_PERIOD)
        return repeat(device, to, rows * row_bytes, from, row_bytes);
    row_transfer r = {to, from, to_pitch, from_pitch, row_bytes, (row_bytes + PIECE_BYTES - 1) / PIECE_BYTES};
    return share(run_row_pieces, &r, rows * r.pieces_in_row, rows * row_bytes, r.to + rows / 2 * to_pitch);
}

kp_status kp_cpu_copy(void *device, void *stream, void *to, const void *from, size_t bytes) {
    (void)device, (void)stream;
    return run((transfer){to, from, bytes, {0}});
}

kp_status kp_cpu_fill(void *device, void *stream, void *p, uint32_t pattern, size_t pattern_bytes,
                      size_t bytes) {
    (void)stream;
    return repeat(device, p, bytes, &pattern, pattern_bytes);
}
