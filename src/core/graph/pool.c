/* A freed block waits in a bin of its size for its own branch. Once the trunk comes after the free, it also
 * waits in a common bin, for any branch that comes after the trunk's node of that time. */
#include "pool.h"

#include <search.h>
#include <stdlib.h>

enum { MOST_CUT_BYTES = 256 << 10, MOST_SLAB_BYTES = 16 << 20 };
static const size_t any_branch = SIZE_MAX;

typedef struct bin {
    size_t branch, size;
    kp_blocks blocks; /* oldest first */
} bin;

typedef struct kp_block {
    char *base;
    kp_allocation *allocation;
    bool is_freed;
    /* For freed device memory: */
    size_t since; /* the time of the free, and then of the join */
    bin *own_bin, *common_bin;
    kp_blocks *second_list; /* its branch's unjoined ones, and then the common bin's */
    TAILQ_ENTRY(kp_block) in_own_bin, in_second_list;
} block;

static int by_base(const void *left, const void *right) {
    uintptr_t a = (uintptr_t)((const block *)left)->base, b = (uintptr_t)((const block *)right)->base;
    return (a > b) - (a < b);
}

static int by_branch_and_size(const void *left, const void *right) {
    const bin *a = left, *b = right;
    return a->branch != b->branch ? (a->branch > b->branch) - (a->branch < b->branch)
                                  : (a->size > b->size) - (a->size < b->size);
}

/* The checker holds each command of a replay to the one size that an allocation has then. */
static size_t bin_size(const kp_device *device, size_t bytes) {
    return device->is_checked ? bytes : kp_roomy_bytes(bytes);
}

static bin *find_bin(kp_pool *pool, size_t branch, size_t size) {
    bin **found = (bin **)tfind(&(bin){.branch = branch, .size = size}, &pool->bins, by_branch_and_size);
    return found ? *found : NULL;
}

static bin *get_bin(kp_pool *pool, size_t branch, size_t size) {
    bin *b = find_bin(pool, branch, size);
    if (b || !(b = malloc(sizeof *b)))
        return b;
    *b = (bin){branch, size, TAILQ_HEAD_INITIALIZER(b->blocks)};
    if (tsearch(b, &pool->bins, by_branch_and_size))
        return b;
    free(b);
    return NULL;
}

/* A driver's allocations are costly, and PoCL 7 walks all of them to free one. */
bool kp_pool_cuts(const kp_device *device, size_t bytes) {
    return kp_has_streams(device) && bytes <= MOST_CUT_BYTES;
}

kp_status kp_pool_cut(kp_pool *pool, kp_mem_kind kind, size_t bytes, kp_allocation **out_block,
                      size_t *out_slab_bytes) {
    struct kp_slab *slab = &pool->slabs[kind];
    size_t room = (kp_roomy_bytes(bytes) + KP_ALLOC_ALIGNMENT - 1) / KP_ALLOC_ALIGNMENT * KP_ALLOC_ALIGNMENT;
    size_t capacity = slab->whole ? slab->whole->capacity : 0;
    if (slab->used + room <= capacity) {
        slab->used += room;
        return kp_allocation_create_part(slab->whole, slab->used - room, room, out_block);
    }
    *out_slab_bytes = capacity < MOST_SLAB_BYTES ? capacity + capacity / 2 + room : capacity;
    return KP_OK;
}

void kp_pool_add_slab(kp_pool *pool, const kp_allocation *slab) {
    pool->slabs[slab->kind] = (struct kp_slab){slab, 0};
}

kp_status kp_pool_add(kp_pool *pool, kp_allocation *allocation) {
    block *added = malloc(sizeof *added);
    if (added)
        *added = (block){.base = allocation->base, .allocation = allocation};
    if (added && tsearch(added, &pool->blocks, by_base))
        return KP_OK;
    free(added);
    return kp_fail_memory("a graph");
}

void *kp_pool_reuse(kp_pool *pool, const kp_borrower *borrower, size_t trunk_end, const kp_device *device,
                    size_t bytes) {
    size_t size = bin_size(device, bytes);
    const bin *own = find_bin(pool, borrower->branch, size), *common = find_bin(pool, any_branch, size);
    block *b = own ? TAILQ_LAST(&own->blocks, kp_blocks) : NULL;
    if (!b && common && (b = TAILQ_FIRST(&common->blocks)) && b->since >= trunk_end)
        return NULL;
    /* Where memory was short, a block has no room beyond its first size. */
    if (!b || b->allocation->capacity < bytes)
        return NULL;
    TAILQ_REMOVE(&b->own_bin->blocks, b, in_own_bin);
    TAILQ_REMOVE(b->second_list, b, in_second_list);
    b->is_freed = false;
    kp_registry_resize(b->allocation, bytes);
    return b->base;
}

static void put_in_second_list(block *b, kp_blocks *list, size_t now) {
    b->since = now;
    b->second_list = list;
    TAILQ_INSERT_TAIL(list, b, in_second_list);
}

kp_status kp_pool_free(kp_pool *pool, kp_borrower *borrower, void *p, size_t now) {
    block **found = (block **)tfind(&(block){.base = p}, &pool->blocks, by_base), *b = found ? *found : NULL;
    if (!b || b->is_freed)
        return kp_fail(KP_ERR_INVALID, "cannot free %p in a capture: %s", p,
                       b ? "it is already freed"
                         : "each replay would free it again; free it after the last one");
    b->is_freed = true;
    /* The host may write the other kinds at once, and is in no order with a replay. */
    if (b->allocation->kind != KP_MEM_DEVICE)
        return KP_OK;
    size_t size = bin_size(b->allocation->device, b->allocation->bytes);
    if (!(b->own_bin = get_bin(pool, borrower->branch, size)) ||
        !(b->common_bin = get_bin(pool, any_branch, size)))
        return kp_fail_memory("a graph");
    TAILQ_INSERT_TAIL(&b->own_bin->blocks, b, in_own_bin);
    put_in_second_list(b, borrower->branch == KP_TRUNK ? &b->common_bin->blocks : &borrower->unjoined, now);
    return KP_OK;
}

void kp_pool_join(kp_borrower *borrower, size_t until, size_t now) {
    for (block *b; (b = TAILQ_FIRST(&borrower->unjoined)) && b->since <= until;) {
        TAILQ_REMOVE(&borrower->unjoined, b, in_second_list);
        put_in_second_list(b, &b->common_bin->blocks, now);
    }
}

void kp_pool_destroy(kp_pool *pool) {
    tdestroy(pool->blocks, free);
    tdestroy(pool->bins, free);
}
