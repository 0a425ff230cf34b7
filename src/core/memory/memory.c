/* Plain allocation, and the deferred free. */
#include "memory.h"

#include <stdlib.h>

kp_status kp_check_alloc(const kp_device *device, kp_mem_kind kind, size_t bytes) {
    if ((unsigned)kind >= KP_MEM_KINDS)
        return kp_fail(KP_ERR_INVALID, "%d is not KP_MEM_DEVICE, KP_MEM_PINNED or KP_MEM_MANAGED", (int)kind);
    if (kind == KP_MEM_MANAGED && !(device->info.features & KP_FEATURE_MANAGED))
        return kp_fail(KP_ERR_UNSUPPORTED, "%s has no managed memory; use KP_MEM_DEVICE and kp_copy",
                       device->info.name);
    /* Far more than any machine has, and low enough that rounding it up cannot wrap. */
    if (bytes > SIZE_MAX >> 8)
        return kp_fail(KP_ERR_NOMEM, "cannot allocate %zu bytes; was the size negative?", bytes);
    return kp_need_driver(device);
}

kp_status kp_allocation_create(kp_device *device, kp_mem_kind kind, size_t capacity, kp_allocation **out) {
    kp_allocation *allocation = malloc(sizeof *allocation);
    if (!allocation)
        return kp_fail_memory("the record of an allocation");
    void *p = NULL;
    kp_collect(device);
    kp_status status = device->backend.alloc(device->native, kind, capacity, &p);
    if (status == KP_ERR_NOMEM) {
        kp_device_trim(device);
        if (atomic_load(&device->has_retired) && !kp_is_inside_device(device))
            kp_device_wait(device);
        status = device->backend.alloc(device->native, kind, capacity, &p);
    }
    if (status) {
        free(allocation);
        return status;
    }
    *allocation = (kp_allocation){.base = p, .capacity = capacity, .kind = kind, .device = device};
    *out = allocation;
    return KP_OK;
}

kp_status kp_allocation_create_part(const kp_allocation *whole, size_t offset, size_t capacity,
                                    kp_allocation **out) {
    if (!(*out = malloc(sizeof **out)))
        return kp_fail_memory("the record of an allocation");
    **out = (kp_allocation){.base = whole->base + offset,
                            .capacity = capacity,
                            .kind = whole->kind,
                            .is_part = true,
                            .device = whole->device};
    return KP_OK;
}

static void destroy(kp_retired *retired) {
    kp_allocation *allocation = KP_CONTAINER(retired, kp_allocation, retired);
    kp_device *device = allocation->device;
    if (device->observers.destroyed)
        device->observers.destroyed(allocation);
    if (!allocation->is_part)
        device->backend.free(device->native, allocation->kind, allocation->base);
    free(allocation);
}

void kp_allocation_retire(kp_allocation *allocation) {
    kp_retire(allocation->device, &allocation->retired, destroy);
}

void kp_allocation_retire_ordered(kp_allocation *allocation) {
    kp_retire_after(allocation->freed_at, &allocation->retired, destroy);
}

void kp_allocation_free(kp_allocation *allocation) {
    if (allocation->device->observers.freed)
        allocation->device->observers.freed(allocation);
    else
        kp_allocation_retire(allocation);
}

void *kp_allocation_publish(kp_allocation *allocation, size_t bytes) {
    allocation->bytes = bytes;
    const kp_observers *observers = &allocation->device->observers;
    if (!(observers->allocated && observers->allocated(allocation)) && !kp_registry_add(allocation))
        return allocation->base;
    kp_allocation_retire(allocation);
    return NULL;
}

void *kp_alloc(kp_device *device, kp_mem_kind kind, size_t bytes) {
    kp_allocation *allocation = NULL;
    if (!KP_HAS(device) || kp_check_alloc(device, kind, bytes) ||
        kp_allocation_create(device, kind, bytes ? bytes : 1, &allocation))
        return NULL;
    return kp_allocation_publish(allocation, bytes);
}

void *kp_alloc_pitched(kp_device *device, kp_mem_kind kind, size_t row_bytes, size_t rows,
                       size_t *out_pitch) {
    if (!KP_HAS(device) || !KP_HAS(out_pitch) || kp_check_alloc(device, kind, row_bytes))
        return NULL;
    size_t pitch = (row_bytes + KP_ALLOC_ALIGNMENT - 1) / KP_ALLOC_ALIGNMENT * KP_ALLOC_ALIGNMENT, bytes;
    if (__builtin_mul_overflow(pitch, rows, &bytes)) {
        kp_fail(KP_ERR_NOMEM, "cannot allocate %zu rows of %zu bytes: the product overflows", rows,
                row_bytes);
        return NULL;
    }
    void *p = kp_alloc(device, kind, bytes);
    if (p)
        *out_pitch = pitch;
    return p;
}

kp_status kp_free(kp_device *device, void *p) {
    KP_NEED(device);
    if (!p)
        return KP_OK;
    kp_allocation *allocation = NULL;
    KP_TRY(kp_registry_take(device, p, &allocation));
    kp_allocation_free(allocation);
    return KP_OK;
}
