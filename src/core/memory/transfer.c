/* Checks copies, and enqueues them. */
#include "memory.h"

static kp_status submit(kp_queue *queue, kp_box to, kp_box from, kp_box_size size) {
    bool is_staged = (to.owner && to.owner != queue->device) || (from.owner && from.owner != queue->device);
    kp_boxes_flatten(&to, &from, &size);
    kp_copy_command command = {{KP_COMMAND_COPY, sizeof command, is_staged}, to, from, size};
    return kp_submit(queue, &command.head);
}

kp_status kp_copy_variable(kp_queue *queue, void *to, const void *from, size_t bytes, bool is_write) {
    if (bytes == 0)
        return KP_OK;
    kp_box target = {.start = to}, source = {.start = (char *)from};
    kp_box_size size = {bytes, 1, 1};
    kp_pointer_info info;
    KP_TRY(kp_box_check(is_write ? &source : &target, size, "buffer for the variable", &info));
    (is_write ? &target : &source)->owner = kp_has_streams(queue->device) ? queue->device : NULL;
    return submit(queue, target, source, size);
}

static kp_status copy(kp_queue *queue, kp_box to, kp_box from, kp_box_size size) {
    if (kp_box_is_empty(size))
        return KP_OK;
    kp_pointer_info info;
    KP_TRY(kp_box_check(&to, size, "copy's destination", &info));
    KP_TRY(kp_box_check(&from, size, "copy's source", &info));
    if (kp_boxes_overlap(&to, &from, size))
        return kp_fail(KP_ERR_INVALID,
                       "the copy's source %p and destination %p overlap; go through a third buffer",
                       (void *)from.start, (void *)to.start);
    return submit(queue, to, from, size);
}

kp_status kp_copy(kp_queue *queue, void *to, const void *from, size_t bytes) {
    KP_NEED(queue);
    return kp_enqueued(queue, copy(queue, (kp_box){.start = to}, (kp_box){.start = (char *)from},
                                   (kp_box_size){bytes, 1, 1}));
}

kp_status kp_copy_2d(kp_queue *queue, void *to, size_t to_pitch, const void *from, size_t from_pitch,
                     size_t row_bytes, size_t rows) {
    KP_NEED(queue);
    return kp_enqueued(queue, copy(queue, (kp_box){.start = to, .pitch = to_pitch},
                                   (kp_box){.start = (char *)from, .pitch = from_pitch},
                                   (kp_box_size){row_bytes, rows, 1}));
}

kp_status kp_copy_3d(kp_queue *queue, void *to, size_t to_pitch, size_t to_slice_pitch, const void *from,
                     size_t from_pitch, size_t from_slice_pitch, size_t row_bytes, size_t rows,
                     size_t slices) {
    KP_NEED(queue);
    return kp_enqueued(queue, copy(queue, (kp_box){to, to_pitch, to_slice_pitch, NULL},
                                   (kp_box){(char *)from, from_pitch, from_slice_pitch, NULL},
                                   (kp_box_size){row_bytes, rows, slices}));
}
