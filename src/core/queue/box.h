/* Boxes of bytes, which copies and fills work on. */
#ifndef KP_BOX_H
#define KP_BOX_H

#include "core/device/device.h"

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

#endif
