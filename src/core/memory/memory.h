#ifndef KP_MEMORY_H
#define KP_MEMORY_H

#include "core/queue/mark.h"

struct kp_allocation {
    char *base;
    size_t bytes, capacity;
    kp_mem_kind kind;
    kp_device *device;
    kp_retired retired;
    uint64_t number, free_number; /* in the ledger of a checked device */
    /* In the cache: */
    kp_mark *freed_at;
    kp_allocation *older, *newer;
};

/* memory.c */
kp_status kp_check_alloc(const kp_device *device, kp_mem_kind kind, size_t bytes);
kp_status kp_allocation_create(kp_device *device, kp_mem_kind kind, size_t capacity, kp_allocation **out);
/* Makes it live, and returns its memory. On failure it is retired. */
void *kp_allocation_publish(kp_allocation *allocation, size_t bytes);
/* Gives up one that the program had. */
void kp_allocation_free(kp_allocation *allocation);
void kp_allocation_retire(kp_allocation *allocation);

/* registry.c: the live allocations of every device, by address. */
/* For tsearch(). Ranges that overlap are equal, which lets a search find interior pointers. */
int kp_compare_allocations(const void *left, const void *right);
kp_status kp_registry_add(kp_allocation *allocation);
/* Refuses a pointer that is not the start of a live allocation of the device. */
kp_status kp_registry_take(kp_device *device, void *p, kp_allocation **out_allocation);
bool kp_registry_find(const void *p, size_t bytes, kp_pointer_info *out_info);

/* transfer.c */
/* As kp_copy(), where one side is memory of the queue's device that is in no registry. */
kp_status kp_copy_variable(kp_queue *queue, void *to, const void *from, size_t bytes, bool is_write);

#endif
