#ifndef KP_MEMORY_H
#define KP_MEMORY_H

#include "core/queue/retire.h"

enum { KP_MEM_KINDS = 3 };

typedef struct kp_allocation kp_allocation;
struct kp_allocation {
    char *base;
    size_t bytes, capacity;
    kp_mem_kind kind;
    bool is_of_graph;
    bool is_part; /* of a larger one, which the backend gave */
    kp_device *device;
    kp_retired retired;
    uint64_t number, free_number; /* the observers' own */
    /* In the cache: */
    kp_mark *freed_at;
    uint64_t freed_order;
    kp_allocation *older, *newer;
};

/* memory.c */
kp_status kp_check_alloc(const kp_device *device, kp_mem_kind kind, size_t bytes);
kp_status kp_allocation_create(kp_device *device, kp_mem_kind kind, size_t capacity, kp_allocation **out);
kp_status kp_allocation_create_part(const kp_allocation *whole, size_t offset, size_t capacity,
                                    kp_allocation **out);
/* Makes it live, and returns its memory. On failure it is retired. */
void *kp_allocation_publish(kp_allocation *allocation, size_t bytes);
/* Gives up one that the program had. */
void kp_allocation_free(kp_allocation *allocation);
void kp_allocation_retire(kp_allocation *allocation);
/* For one that only the work before its `freed_at` can be using. */
void kp_allocation_retire_ordered(kp_allocation *allocation);

/* registry.c: the live allocations of every device, by address. */
/* For tsearch(). Ranges that overlap are equal, which lets a search find interior pointers. */
int kp_compare_allocations(const void *left, const void *right);
kp_status kp_registry_add(kp_allocation *allocation);
/* Refuses a pointer that is not the start of a live allocation of the device. */
kp_status kp_registry_take(kp_device *device, void *p, kp_allocation **out_allocation);
bool kp_registry_find(const void *p, size_t bytes, kp_pointer_info *out_info);
/* Within its capacity. */
void kp_registry_resize(kp_allocation *allocation, size_t bytes);

/* cache.c */
/* Rounds up to one of a few sizes, so that a freed block can serve its neighbours in size. */
size_t kp_roomy_bytes(size_t bytes);
/* With that capacity, unless memory is short. */
kp_status kp_allocation_create_roomy(kp_device *device, kp_mem_kind kind, size_t bytes, kp_allocation **out);

/* box.c */
/* Checks a box that is not empty against its allocation, which it describes in `out_info`, and sets `owner`.
 */
kp_status kp_box_check(kp_box *box, kp_box_size size, const char *role, kp_pointer_info *out_info);
bool kp_boxes_overlap(const kp_box *a, const kp_box *b, kp_box_size size);
/* Joins the rows and slices that lie end to end in both boxes. */
void kp_boxes_flatten(kp_box *a, kp_box *b, kp_box_size *size);

/* transfer.c */
/* As kp_copy(), where one side is memory of the queue's device that is in no registry. */
kp_status kp_copy_variable(kp_queue *queue, void *to, const void *from, size_t bytes, bool is_write);

#endif
