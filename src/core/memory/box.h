/* Boxes of bytes, which copies and fills work on. */
#ifndef KP_BOX_H
#define KP_BOX_H

#include "memory.h"

typedef struct kp_box_size {
    size_t row_bytes, rows, slices;
} kp_box_size;

typedef struct kp_box {
    char *start;
    size_t pitch, slice_pitch;
    kp_device *owner; /* NULL unless only that device's driver can reach the memory */
} kp_box;

static inline bool kp_box_is_empty(kp_box_size size) {
    return !size.row_bytes || !size.rows || !size.slices;
}

static inline size_t kp_box_bytes(kp_box_size size) {
    return size.row_bytes * size.rows * size.slices;
}

/* Rows are numbered through all slices. */
static inline char *kp_box_row(const kp_box *box, kp_box_size size, size_t row) {
    return box->start + row / size.rows * box->slice_pitch + row % size.rows * box->pitch;
}

/* Checks a box that is not empty against its allocation, which it describes in `out_info`, and sets `owner`.
 */
kp_status kp_box_check(kp_box *box, kp_box_size size, const char *role, kp_pointer_info *out_info);
bool kp_boxes_overlap(const kp_box *a, const kp_box *b, kp_box_size size);
/* Joins the rows and slices that lie end to end in both boxes. */
void kp_boxes_flatten(kp_box *a, kp_box *b, kp_box_size *size);

/* transfer.c */
/* Starts a copy on the queue's device, from inside one of its commands. */
kp_status kp_start_copy(kp_queue *queue, const kp_box *to, const kp_box *from, kp_box_size size);
/* Copies between the host and `owner`, or by the queue's device if that is NULL, and waits for it. */
kp_status kp_copy_now(kp_queue *queue, kp_device *owner, void *to, const void *from, size_t bytes);

#endif
