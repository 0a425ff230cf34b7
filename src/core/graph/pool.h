/* The memory that a capture has given out. It is never the cache's, since a replay is in no order with the
 * cache's other users. A time is a count of the graph's nodes. */
#ifndef KP_POOL_H
#define KP_POOL_H

#include "graph.h"

#include <sys/queue.h>

typedef TAILQ_HEAD(kp_blocks, kp_block) kp_blocks;

/* Starts as zero. */
typedef struct kp_pool {
    void *blocks, *bins; /* trees */
    struct kp_slab {
        const kp_allocation *whole;
        size_t used;
    } slabs[KP_MEM_KINDS]; /* the newest of each kind */
} kp_pool;

/* A branch, as the pool knows it. */
typedef struct kp_borrower {
    size_t branch;
    kp_blocks unjoined; /* what it has freed, and the trunk has not waited for; oldest first */
} kp_borrower;

/* Whether a block of that size is cut from a slab. */
bool kp_pool_cuts(const kp_device *device, size_t bytes);
/* Gives a block, or else the size of the slab that it needs first. */
kp_status kp_pool_cut(kp_pool *pool, kp_mem_kind kind, size_t bytes, kp_allocation **out_block,
                      size_t *out_slab_bytes);
void kp_pool_add_slab(kp_pool *pool, const kp_allocation *slab);

kp_status kp_pool_add(kp_pool *pool, kp_allocation *allocation);
/* Freed device memory that is safe for a branch which comes after the trunk's nodes below `trunk_end`, or
 * NULL. */
void *kp_pool_reuse(kp_pool *pool, const kp_borrower *borrower, size_t trunk_end, const kp_device *device,
                    size_t bytes);
kp_status kp_pool_free(kp_pool *pool, kp_borrower *borrower, void *p, size_t now);
/* From `now` on, the trunk comes after what the branch has freed until then. */
void kp_pool_join(kp_borrower *borrower, size_t until, size_t now);
/* The allocations stay. */
void kp_pool_destroy(kp_pool *pool);

#endif
