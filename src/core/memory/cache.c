/* The queue-ordered allocator: freed blocks wait in bins by size, each with the mark of its free. */
#include "core/check/ledger.h"

enum { SMALLEST_LOG2 = 8, NEWEST_TRIED = 8 };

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

void *kp_queue_alloc(kp_queue *queue, kp_mem_kind kind, size_t bytes) {
    if (!KP_HAS(queue) || kp_check_alloc(queue->device, kind, bytes))
        return NULL;
    kp_device *device = queue->device;
    unsigned size_class = class_covering(bytes);
    struct kp_bin *bin = &device->cache[kind][size_class];
    pthread_mutex_lock(&device->lock);
    kp_allocation *block = find_usable(bin, queue, kind);
    if (block)
        unlink_block(bin, block);
    pthread_mutex_unlock(&device->lock);
    if (block) {
        kp_mark_release(block->freed_at);
        block->freed_at = NULL;
        return kp_allocation_publish(block, bytes);
    }
    kp_status status = kp_allocation_create(device, kind, class_capacity(size_class), &block);
    if (status == KP_ERR_NOMEM && bytes && bytes < class_capacity(size_class))
        status = kp_allocation_create(device, kind, bytes, &block);
    return status ? NULL : kp_allocation_publish(block, bytes);
}

kp_status kp_queue_free(kp_queue *queue, void *p) {
    KP_NEED(queue);
    if (!p)
        return KP_OK;
    kp_device *device = queue->device;
    kp_allocation *block = NULL;
    KP_TRY(kp_registry_take(device, p, &block));
    /* What cannot be cached can still be freed. Using it again would hide a use after free from the checks.
     */
    if (device->is_checked || block->capacity < class_capacity(0) || !kp_is_running() ||
        kp_mark_record(queue, &block->freed_at)) {
        kp_allocation_free(block);
        return KP_OK;
    }
    pthread_mutex_lock(&device->lock);
    link_newest(&device->cache[block->kind][class_within(block->capacity)], block);
    pthread_mutex_unlock(&device->lock);
    return KP_OK;
}

kp_status kp_device_trim(kp_device *device) {
    KP_NEED(device);
    struct kp_bin all = {NULL, NULL};
    pthread_mutex_lock(&device->lock);
    for (int kind = 0; kind < KP_MEM_KINDS; kind++)
        for (struct kp_bin *bin = device->cache[kind]; bin < device->cache[kind] + KP_SIZE_CLASSES; bin++)
            for (kp_allocation *block; (block = bin->oldest);) {
                unlink_block(bin, block);
                link_newest(&all, block);
            }
    pthread_mutex_unlock(&device->lock);
    for (kp_allocation *block; (block = all.oldest);) {
        all.oldest = block->newer;
        kp_mark_release(block->freed_at);
        kp_allocation_retire(block);
    }
    if (device->is_checked)
        kp_ledger_retire_all();
    kp_collect(device);
    return KP_OK;
}
