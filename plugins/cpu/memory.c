#include "memory.h"
#include "team.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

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

kp_status kp_cpu_alloc(void *device, kp_mem_kind kind, size_t bytes, void **out_p) {
    (void)device, (void)kind;
    char *p = aligned_alloc(KP_ALLOC_ALIGNMENT,
                            (bytes + KP_ALLOC_ALIGNMENT - 1) / KP_ALLOC_ALIGNMENT * KP_ALLOC_ALIGNMENT);
    if (!p)
        return kp_fail(KP_ERR_NOMEM, "out of host memory for %zu bytes", bytes);
    if (bytes >= (size_t)2 * HUGE_PAGE_BYTES) {
        size_t skipped = -(uintptr_t)p % HUGE_PAGE_BYTES;
        madvise(p + skipped, (bytes - skipped) / HUGE_PAGE_BYTES * HUGE_PAGE_BYTES, MADV_HUGEPAGE);
    }
    *out_p = p;
    return KP_OK;
}

void kp_cpu_free(void *device, kp_mem_kind kind, void *p) {
    (void)device, (void)kind;
    free(p);
}

typedef struct transfer {
    char *to;
    const char *from; /* NULL for a fill */
    size_t bytes;
    uint32_t word;
} transfer;

static void run_pieces(void *argument, kp_idx first, kp_idx end) {
    const transfer *t = argument;
    size_t start = (size_t)first * PIECE_BYTES, stop = (size_t)end * PIECE_BYTES;
    size_t bytes = (stop < t->bytes ? stop : t->bytes) - start;
    char *to = t->to + start;
    const uint32_t words[] = {t->word, t->word, t->word, t->word};
    if (t->from) {
        memcpy(to, t->from + start, bytes);
    } else if (t->word == (t->word & 0xff) * 0x01010101U) {
        memset(to, (int)(t->word & 0xff), bytes);
    } else {
        for (; bytes >= sizeof words; bytes -= sizeof words, to += sizeof words)
            memcpy(to, words, sizeof words);
        memcpy(to, words, bytes);
    }
}

static kp_status run(transfer t) {
    kp_idx pieces = (kp_idx)((t.bytes + PIECE_BYTES - 1) / PIECE_BYTES);
    if (t.bytes < SHARED_FROM_BYTES)
        run_pieces(&t, 0, pieces);
    else
        kp_team_share(run_pieces, &t, pieces);
    return KP_OK;
}

kp_status kp_cpu_copy(void *device, void *stream, void *to, const void *from, size_t bytes) {
    (void)device, (void)stream;
    return run((transfer){to, from, bytes, 0});
}

kp_status kp_cpu_fill(void *device, void *stream, void *p, uint32_t pattern, size_t pattern_bytes,
                      size_t bytes) {
    (void)device, (void)stream;
    uint32_t word = pattern_bytes == 1   ? (pattern & 0xff) * 0x01010101U
                    : pattern_bytes == 2 ? (pattern & 0xffff) * 0x00010001U
                                         : pattern;
    return run((transfer){p, NULL, bytes, word});
}
