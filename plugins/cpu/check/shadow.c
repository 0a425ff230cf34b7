#include "shadow.h"

#include <stdlib.h>
#include <string.h>

enum { WORD = 4 };

void kp_shadow_free(kp_shadow *shadow) {
    free(shadow->words);
    free(shadow->bytes);
    free(shadow->is_split);
    shadow->words = shadow->bytes = NULL;
    shadow->is_split = NULL;
    shadow->capacity = 0;
}

bool kp_shadow_reserve(kp_shadow *shadow, size_t bytes) {
    size_t words = bytes / WORD + 1;
    if (words <= shadow->capacity) {
        memset(shadow->is_split, 0, words);
        return true;
    }
    kp_shadow_free(shadow);
    shadow->words = calloc(words, sizeof(kp_cell));
    shadow->bytes = calloc(words * WORD, sizeof(kp_cell));
    shadow->is_split = calloc(words, sizeof(bool));
    shadow->capacity = shadow->words && shadow->bytes && shadow->is_split ? words : 0;
    return shadow->capacity;
}

void kp_shadow_start_block(kp_shadow *shadow) {
    if (shadow->now > INT32_MAX) {
        memset(shadow->words, 0, shadow->capacity * sizeof(kp_cell));
        memset(shadow->is_split, 0, shadow->capacity);
        memset(shadow->threads, 0, sizeof shadow->threads);
        shadow->now = 0;
    }
    shadow->block_start = shadow->last_barrier = ++shadow->now;
}

void kp_shadow_barrier(kp_shadow *shadow) {
    shadow->last_barrier = ++shadow->now;
}

/* Each lane learns what any of them had seen. */
void kp_shadow_warp_barrier(kp_shadow *shadow, uint32_t first, uint64_t mask) {
    uint32_t seen[KP_CPU_MAX_LANES] = {0};
    shadow->now++;
    for (uint64_t left = mask; left; left &= left - 1) {
        uint32_t thread = first + (uint32_t)__builtin_ctzll(left);
        const uint32_t *own = shadow->threads[thread].has_seen;
        seen[thread % KP_CPU_MAX_LANES] = shadow->now;
        for (int lane = 0; lane < KP_CPU_MAX_LANES; lane++)
            seen[lane] = own[lane] > seen[lane] ? own[lane] : seen[lane];
    }
    for (uint64_t left = mask; left; left &= left - 1)
        memcpy(shadow->threads[first + (uint32_t)__builtin_ctzll(left)].has_seen, seen, sizeof seen);
}

/* A fence and then an atomic releases what came before; an atomic and then a fence acquires. Which atomic it
 * was is not followed, so this may miss a race, but reports no correct hand-over. */
void kp_shadow_fence(kp_shadow *shadow, uint32_t thread) {
    struct kp_thread_order *order = &shadow->threads[thread];
    order->fenced = ++shadow->now;
    if (order->had_atomic >= shadow->last_barrier)
        order->acquired = shadow->now;
}

void kp_shadow_atomic(kp_shadow *shadow, uint32_t thread) {
    struct kp_thread_order *order = &shadow->threads[thread];
    order->had_atomic = shadow->now;
    order->released = order->fenced;
}

static inline bool has_acquired_since(const kp_shadow *shadow, const kp_access *earlier, uint32_t thread) {
    return shadow->threads[thread].acquired > earlier->time;
}

static inline bool is_recent_and_foreign(const kp_shadow *shadow, const kp_access *earlier, uint32_t thread) {
    return earlier->time >= shadow->last_barrier && earlier->thread != thread &&
           (earlier->thread / KP_CPU_MAX_LANES != thread / KP_CPU_MAX_LANES ||
            shadow->threads[thread].has_seen[earlier->thread % KP_CPU_MAX_LANES] <= earlier->time);
}

static inline bool races(const kp_shadow *shadow, const kp_access *earlier, uint32_t thread) {
    return is_recent_and_foreign(shadow, earlier, thread) &&
           !(shadow->threads[earlier->thread].released > earlier->time &&
             has_acquired_since(shadow, earlier, thread));
}

/* Returns the access that this one races with, or else notes it. */
static inline const kp_access *touch_cell(const kp_shadow *shadow, kp_cell *cell, kp_access access) {
    uint32_t kind = access.site->kind, thread = access.thread;
    bool only_reads = kind == KP_SITE_READ || kind == KP_SITE_ATOMIC_READ;
    if (races(shadow, &cell->write, thread))
        return &cell->write;
    if (kind <= KP_SITE_WRITE && is_recent_and_foreign(shadow, &cell->atomic, thread) &&
        !has_acquired_since(shadow, &cell->atomic, thread))
        return &cell->atomic;
    for (int i = 0; !only_reads && i < 2; i++)
        if (races(shadow, &cell->reads[i], thread))
            return &cell->reads[i];
    if (kind == KP_SITE_READ)
        cell->reads[is_recent_and_foreign(shadow, &cell->reads[0], thread)] = access;
    else if (kind == KP_SITE_WRITE)
        cell->write = access;
    else if (!only_reads && !is_recent_and_foreign(shadow, &cell->atomic, thread))
        cell->atomic = access;
    return NULL;
}

static inline bool was_written(const kp_shadow *shadow, const kp_cell *cell) {
    return cell->write.time >= shadow->block_start || cell->atomic.time >= shadow->block_start;
}

static void split_word(kp_shadow *shadow, size_t word) {
    for (size_t i = 0; i < WORD; i++)
        shadow->bytes[word * WORD + i] = shadow->words[word];
    shadow->is_split[word] = true;
}

kp_verdict kp_shadow_touch(kp_shadow *shadow, const kp_site *site, uint32_t thread, size_t offset,
                           size_t bytes, bool keeps_value, kp_access *out_other) {
    /* One written byte will do, since a struct is copied with its padding. */
    bool has_value = site->kind == KP_SITE_WRITE || site->kind == KP_SITE_ATOMIC_WRITE, repeats = false;
    for (size_t at = offset, end = offset + bytes; at < end;) {
        bool is_whole = !shadow->is_split[at / WORD] && at % WORD == 0 && end - at >= WORD;
        if (!is_whole && !shadow->is_split[at / WORD])
            split_word(shadow, at / WORD);
        kp_cell *cell = is_whole ? &shadow->words[at / WORD] : &shadow->bytes[at];
        has_value = has_value || was_written(shadow, cell);
        const kp_access *other = touch_cell(shadow, cell, (kp_access){site, shadow->now, thread});
        if (other) {
            *out_other = *other;
            if (!keeps_value || other != &cell->write)
                return KP_RACE;
            /* This thread may now read what it wrote. */
            cell->write = (kp_access){site, shadow->now, thread};
            repeats = true;
        }
        at += is_whole ? WORD : 1;
    }
    return repeats ? KP_SAME_VALUE : has_value ? KP_FINE : KP_NEVER_WRITTEN;
}
