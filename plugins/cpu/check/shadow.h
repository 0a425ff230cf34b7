/* Who touched each byte of a block's shared memory, and when. */
#ifndef KP_CPU_CHECK_SHADOW_H
#define KP_CPU_CHECK_SHADOW_H

#include "cpu/worker.h"

typedef struct kp_access {
    const kp_site *site;
    uint32_t time, thread;
} kp_access;

/* Of two readers, one is not the thread that then writes. */
typedef struct kp_cell {
    kp_access write, atomic, reads[2];
} kp_cell;

/* Time moves on at each barrier and fence, so nothing is ever cleared. */
typedef struct kp_shadow {
    kp_cell *words, *bytes; /* a word has one cell, until it is touched in part */
    bool *is_split;
    size_t capacity; /* in words */
    uint32_t now, block_start, last_barrier;
    struct kp_thread_order {
        uint32_t fenced, released, had_atomic, acquired;
        uint32_t has_seen[KP_CPU_MAX_LANES]; /* of each lane near it, up to this time, by warp barriers */
    } threads[KP_CPU_MAX_THREADS];
} kp_shadow;

typedef enum kp_verdict { KP_FINE, KP_RACE, KP_SAME_VALUE, KP_NEVER_WRITTEN } kp_verdict;

bool kp_shadow_reserve(kp_shadow *shadow, size_t bytes);
void kp_shadow_free(kp_shadow *shadow);

void kp_shadow_start_block(kp_shadow *shadow);
void kp_shadow_barrier(kp_shadow *shadow);
/* A warp barrier of the threads `first + lane`, for each lane in the mask. */
void kp_shadow_warp_barrier(kp_shadow *shadow, uint32_t first, uint64_t mask);
void kp_shadow_fence(kp_shadow *shadow, uint32_t thread);
/* An atomic on any memory. */
void kp_shadow_atomic(kp_shadow *shadow, uint32_t thread);
/* For a race, `*out_other` is the earlier access. `keeps_value` is for a write of what is there already. */
kp_verdict kp_shadow_touch(kp_shadow *shadow, const kp_site *site, uint32_t thread, size_t offset,
                           size_t bytes, bool keeps_value, kp_access *out_other);

#endif
