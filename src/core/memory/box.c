#include "memory.h"

static bool span_of(const kp_box *box, kp_box_size size, size_t *out_slice, size_t *out_span) {
    return !__builtin_mul_overflow(size.rows - 1, box->pitch, out_slice) &&
           !__builtin_add_overflow(*out_slice, size.row_bytes, out_slice) &&
           !__builtin_mul_overflow(size.slices - 1, box->slice_pitch, out_span) &&
           !__builtin_add_overflow(*out_span, *out_slice, out_span) && *out_span <= PTRDIFF_MAX;
}

kp_status kp_box_check(kp_box *box, kp_box_size size, const char *role, kp_pointer_info *out_info) {
    size_t slice, span;
    if (!box->start)
        return kp_fail(KP_ERR_INVALID, "the %s is NULL", role);
    if (!span_of(box, size, &slice, &span))
        return kp_fail(KP_ERR_INVALID, "the %s's size of %zu x %zu x %zu bytes overflows; was one negative?",
                       role, size.row_bytes, size.rows, size.slices);
    if (size.rows > 1 && box->pitch < size.row_bytes)
        return kp_fail(KP_ERR_INVALID, "the %s's pitch of %zu bytes is less than a row of %zu", role,
                       box->pitch, size.row_bytes);
    if (size.slices > 1 && box->slice_pitch < slice)
        return kp_fail(KP_ERR_INVALID, "the %s's slice pitch of %zu bytes is less than a slice of %zu", role,
                       box->slice_pitch, slice);
    box->owner = NULL;
    out_info->device = NULL;
    if (!kp_registry_find(box->start, span, out_info))
        return KP_OK;
    size_t offset = (uintptr_t)box->start - (uintptr_t)out_info->base;
    if (offset > out_info->bytes || span > out_info->bytes - offset)
        return kp_fail(
            KP_ERR_INVALID,
            "the %s overruns its allocation: %zu bytes at offset %td, in an allocation of %zu bytes", role,
            span, (ptrdiff_t)offset, out_info->bytes);
    if (out_info->kind == KP_MEM_DEVICE && kp_has_streams(out_info->device))
        box->owner = out_info->device;
    return KP_OK;
}

bool kp_boxes_overlap(const kp_box *a, const kp_box *b, kp_box_size size) {
    size_t rows = size.rows * size.slices;
    if ((uintptr_t)kp_box_row(a, size, rows - 1) + size.row_bytes <= (uintptr_t)b->start ||
        (uintptr_t)kp_box_row(b, size, rows - 1) + size.row_bytes <= (uintptr_t)a->start)
        return false;
    /* Boxes may interleave, as two columns of one array do. */
    for (size_t i = 0, j = 0; i < rows && j < rows;) {
        uintptr_t a_row = (uintptr_t)kp_box_row(a, size, i), b_row = (uintptr_t)kp_box_row(b, size, j);
        if (a_row + size.row_bytes <= b_row)
            i++;
        else if (b_row + size.row_bytes <= a_row)
            j++;
        else
            return true;
    }
    return false;
}

void kp_boxes_flatten(kp_box *a, kp_box *b, kp_box_size *size) {
    if (size->rows == 1) {
        a->pitch = a->slice_pitch;
        b->pitch = b->slice_pitch;
    }
    if (size->rows == 1 ||
        (a->slice_pitch == a->pitch * size->rows && b->slice_pitch == b->pitch * size->rows)) {
        size->rows *= size->slices;
        size->slices = 1;
    }
    if (size->slices == 1 && a->pitch == size->row_bytes && b->pitch == size->row_bytes) {
        size->row_bytes *= size->rows;
        size->rows = 1;
    }
}
