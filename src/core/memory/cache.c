/* The queue-ordered allocator: freed blocks wait in bins by size, each with the mark of its free. */
#include "memory.h"

#include <stdlib.h>

enum { SMALLEST_LOG2 = 8, SIZE_CLASSES = 256, NEWEST_TRIED = 8, LEAST_BOUND_BYTES = 16 << 20 };

/* Under the device's lock. */
typedef struct kp_cache {
    struct kp_bin {
        kp_allocation *oldest, *newest;
    } bins[KP_MEM_KINDS][SIZE_CLASSES];
    size_t bytes;
    uint64_t frees;
} kp_cache;

/* Four classes to each power of two, so that under a fifth of a block is wasted. */
static size_t class_capacity(unsigned size_class) {
    return (size_t)(4 + size_class % 4) << (size_class / 4 + SMALLEST_LOG2 - 2);
}

/* The largest class that `bytes` can serve. */
static unsigned class_within(size_t bytes) {
    unsigned log2 = 63 - (unsigned)__builtin_clzll(bytes);
    return (log2 - SMALLEST_LOG2) * 4 + (unsigned)(bytes >> (log2 - 2) & 3);
}

static unsigned class_covering(size_t bytes) {
    return bytes <= class_capacity(0) ? 0 : class_within(bytes - 1) + 1;
}

size_t kp_roomy_bytes(size_t bytes) {
    return class_capacity(class_covering(bytes));
}

kp_status kp_allocation_create_roomy(kp_device *device, kp_mem_kind kind, size_t bytes, kp_allocation **out) {
    size_t capacity = kp_roomy_bytes(bytes);
    kp_status status = kp_allocation_create(device, kind, capacity, out);
    return status == KP_ERR_NOMEM && bytes && bytes < capacity
               ? kp_allocation_create(device, kind, bytes, out)
               : status;
}

static void unlink_block(struct kp_bin *bin, kp_allocation *block) {
    *(block->older ? &block->older->newer : &bin->oldest) = block->newer;
    *(block->newer ? &block->newer->older : &bin->newest) = block->older;
}

static void link_newest(struct kp_bin *bin, kp_allocation *block) {
    block->older = bin->newest;
    block->newer = NULL;
    *(bin->newest ? &bin->newest->newer : &bin->oldest) = block;
    bin->newest = block;
}

static kp_allocation *find_usable(struct kp_bin *bin, const kp_queue *queue, kp_mem_kind kind) {
    /* The queue's order protects device memory. The host is in no queue, so the other kinds must be idle. */
    kp_allocation *block = bin->newest;
    for (int tried = 0; block && tried < NEWEST_TRIED; tried++, block = block->older)
        if (kind == KP_MEM_DEVICE && block->freed_at->queue == queue)
            return block;
    /* A block that is still busy goes to the back, so that one stalled queue cannot hide the rest. */
    for (int tried = 0; (block = bin->oldest) && tried < NEWEST_TRIED; tried++) {
        if (kp_mark_is_done(block->freed_at))
            return block;
        if (block == bin->newest)
            break;
        unlink_block(bin, block);
        link_newest(bin, block);
    }
    return NULL;
}

static struct kp_bin *bin_of(kp_cache *cache, const kp_allocation *block) {
    return &cache->bins[block->kind][class_within(block->capacity)];
}

static void take_out(kp_cache *cache, kp_allocation *block) {
    unlink_block(bin_of(cache, block), block);
    cache->bytes -= block->capacity;
}

static kp_allocation *longest_unused(const kp_cache *cache) {
    kp_allocation *found = NULL;
    for (int kind = 0; kind < KP_MEM_KINDS; kind++)
        for (const struct kp_bin *bin = cache->bins[kind]; bin < cache->bins[kind] + SIZE_CLASSES; bin++)
            if (bin->oldest && (!found || bin->oldest->freed_order < found->freed_order))
                found = bin->oldest;
    return found;
}

static void shrink_to(kp_device *device, size_t bytes) {
    struct kp_bin evicted = {NULL, NULL};
    pthread_mutex_lock(&device->lock);
    kp_cache *cache = device->cache;
    for (kp_allocation *block; cache && cache->bytes > bytes && (block = longest_unused(cache));) {
        take_out(cache, block);
        link_newest(&evicted, block);
    }
    pthread_mutex_unlock(&device->lock);
    for (kp_allocation *block; (block = evicted.oldest);) {
        evicted.oldest = block->newer;
        kp_allocation_retire_ordered(block);
    }
}

static void keep(kp_allocation *block) {
    kp_device *device = block->device;
    size_t bound = 2 * atomic_load(&device->peak_bytes);
    bound = bound > LEAST_BOUND_BYTES ? bound : LEAST_BOUND_BYTES;
    pthread_mutex_lock(&device->lock);
    if (!device->cache)
        device->cache = calloc(1, sizeof *device->cache);
    kp_cache *cache = block->capacity >= class_capacity(0) ? device->cache : NULL;
    if (cache) {
        block->freed_order = cache->frees++;
        cache->bytes += block->capacity;
        link_newest(bin_of(cache, block), block);
    }
    bool is_over = cache && cache->bytes > bound;
    pthread_mutex_unlock(&device->lock);
    if (!cache)
        kp_allocation_retire_ordered(block);
    else if (is_over)
        shrink_to(device, bound);
}

void *kp_queue_alloc(kp_queue *queue, kp_mem_kind kind, size_t bytes) {
    if (!KP_HAS(queue) || kp_enqueued(queue, kp_check_alloc(queue->device, kind, bytes)))
        return NULL;
    const kp_recorder *recorder = queue->recorder;
    if (recorder)
        return recorder->alloc(queue, kind, bytes);
    kp_device *device = queue->device;
    unsigned size_class = class_covering(bytes);
    pthread_mutex_lock(&device->lock);
    kp_cache *cache = device->cache;
    kp_allocation *block = cache ? find_usable(&cache->bins[kind][size_class], queue, kind) : NULL;
    if (block)
        take_out(cache, block);
    pthread_mutex_unlock(&device->lock);
    if (block) {
        kp_mark_release(block->freed_at);
        block->freed_at = NULL;
        return kp_allocation_publish(block, bytes);
    }
    return kp_allocation_create_roomy(device, kind, bytes, &block) ? NULL
                                                                   : kp_allocation_publish(block, bytes);
}

kp_status kp_queue_free(kp_queue *queue, void *p) {
    KP_NEED(queue);
    if (!p)
        return KP_OK;
    const kp_recorder *recorder = queue->recorder;
    if (recorder)
        return kp_enqueued(queue, recorder->free(queue, p));
    kp_device *device = queue->device;
    kp_allocation *block = NULL;
    KP_TRY(kp_registry_take(device, p, &block));
    if (device->observers.freed || !kp_is_running() || kp_mark_record(queue, &block->freed_at))
        kp_allocation_free(block);
    else
        keep(block);
    return KP_OK;
}

kp_status kp_device_trim(kp_device *device) {
    KP_NEED(device);
    shrink_to(device, 0);
    if (device->observers.trimmed)
        device->observers.trimmed();
    kp_collect(device);
    return KP_OK;
}
