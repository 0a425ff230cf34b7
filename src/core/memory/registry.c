#include "memory.h"

#include <search.h>

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static void *root;

int kp_compare_allocations(const void *left, const void *right) {
    const kp_allocation *a = left, *b = right;
    uintptr_t a_first = (uintptr_t)a->base, b_first = (uintptr_t)b->base;
    if (a_first < b_first)
        return b_first - a_first >= a->capacity ? -1 : 0;
    return a_first - b_first >= b->capacity ? 1 : 0;
}

static kp_allocation *find(const void *p, size_t bytes) {
    kp_allocation key = {.base = (char *)p, .capacity = bytes ? bytes : 1};
    kp_allocation **found = (kp_allocation **)tfind(&key, &root, kp_compare_allocations);
    return found ? *found : NULL;
}

kp_status kp_registry_add(kp_allocation *allocation) {
    pthread_mutex_lock(&lock);
    void *node = tsearch(allocation, &root, kp_compare_allocations);
    kp_device *device = allocation->device;
    device->live_bytes += node ? allocation->capacity : 0;
    if (device->live_bytes > atomic_load(&device->peak_bytes))
        atomic_store(&device->peak_bytes, device->live_bytes);
    pthread_mutex_unlock(&lock);
    return node ? KP_OK : kp_fail_memory("the record of an allocation");
}

static kp_status check_free(const kp_device *device, const char *p, const kp_allocation *found) {
    if (!found)
        return kp_fail(KP_ERR_INVALID, "cannot free %p: kport did not allocate it, or it is already freed",
                       (const void *)p);
    if (found->base != p)
        return kp_fail(KP_ERR_INVALID, "cannot free %p: it is an interior pointer, %td bytes into %p",
                       (const void *)p, p - found->base, (void *)found->base);
    if (found->device != device)
        return kp_fail(KP_ERR_INVALID, "cannot free %p on %s:%d: it belongs to %s:%d", (const void *)p,
                       device->info.backend, device->info.index, found->device->info.backend,
                       found->device->info.index);
    if (found->is_of_graph)
        return kp_fail(KP_ERR_INVALID,
                       "cannot free %p: it was allocated in a capture, and goes with its graph",
                       (const void *)p);
    return KP_OK;
}

kp_status kp_registry_take(kp_device *device, void *p, kp_allocation **out_allocation) {
    pthread_mutex_lock(&lock);
    kp_allocation *found = find(p, 1);
    kp_status status = check_free(device, p, found);
    if (!status) {
        tdelete(found, &root, kp_compare_allocations);
        device->live_bytes -= found->capacity;
        *out_allocation = found;
    }
    pthread_mutex_unlock(&lock);
    return status;
}

bool kp_registry_find(const void *p, size_t bytes, kp_pointer_info *out_info) {
    pthread_mutex_lock(&lock);
    const kp_allocation *found = find(p, 1);
    if (!found && bytes > 1)
        found = find(p, bytes);
    if (found)
        *out_info = (kp_pointer_info){
            .device = found->device, .base = found->base, .bytes = found->bytes, .kind = found->kind};
    pthread_mutex_unlock(&lock);
    return found != NULL;
}

void kp_registry_resize(kp_allocation *allocation, size_t bytes) {
    pthread_mutex_lock(&lock);
    allocation->bytes = bytes;
    pthread_mutex_unlock(&lock);
}

kp_status kp_pointer_query(const void *p, kp_pointer_info *out_info) {
    KP_NEED(out_info);
    kp_pointer_info info;
    if (!kp_registry_find(p, 1, &info) ||
        (p != info.base && (size_t)((const char *)p - (char *)info.base) >= info.bytes))
        return kp_fail(KP_ERR_NOT_FOUND, "%p is in no live kport allocation", p);
    *out_info = info;
    return KP_OK;
}

bool kp_pointer_find(const void *p, kp_pointer_info *out_info) {
    return KP_HAS(out_info) && kp_registry_find(p, 1, out_info);
}
