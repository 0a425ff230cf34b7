/* Copies. */
#include "box.h"
#include "core/watch/span.h"

#include <stdlib.h>

enum { STAGE_BYTES = 8 << 20 };

typedef struct copy_command {
    kp_command head;
    kp_box to, from;
    kp_box_size size;
} copy_command;

kp_status kp_start_copy(kp_queue *queue, const kp_box *to, const kp_box *from, kp_box_size size) {
    kp_device *device = queue->device;
    bool by_slice = device->backend.copy_rows && size.rows > 1;
    for (size_t row = 0; row < size.rows * size.slices; row += by_slice ? size.rows : 1) {
        char *target = kp_box_row(to, size, row), *source = kp_box_row(from, size, row);
        KP_TRY(by_slice
                   ? device->backend.copy_rows(device->native, queue->stream, target, to->pitch, source,
                                               from->pitch, size.row_bytes, size.rows)
                   : device->backend.copy(device->native, queue->stream, target, source, size.row_bytes));
    }
    return KP_OK;
}

static kp_status run_copy(kp_queue *queue, kp_command *head) {
    copy_command *command = (copy_command *)head;
    kp_span *span = kp_span_begin(queue, KP_SPAN_COPY, "copy", kp_box_bytes(command->size));
    return kp_span_end(span, kp_start_copy(queue, &command->to, &command->from, command->size));
}

kp_status kp_copy_now(kp_queue *queue, kp_device *owner, void *to, const void *from, size_t bytes) {
    kp_device *device = queue->device;
    if (!owner || owner == device) {
        KP_TRY(device->backend.copy(device->native, queue->stream, to, from, bytes));
        return kp_has_streams(device) ? kp_stream_wait(device, queue->stream) : KP_OK;
    }
    void *stream = NULL;
    kp_status status = kp_scratch_stream_open(owner, &stream);
    if (!status)
        status = kp_scratch_stream_close(owner, stream,
                                         owner->backend.copy(owner->native, stream, to, from, bytes));
    /* The queue's own device is not the lost one. */
    return status == KP_ERR_DEVICE_LOST
               ? kp_fail(KP_ERR_DRIVER, "a copy's other device is lost: %s", kp_last_error())
               : status;
}

/* Memory of another device goes through that device's driver, and through the host if both sides are such. */
static kp_status run_staged_copy(kp_queue *queue, kp_command *head) {
    const copy_command *command = (copy_command *)head;
    kp_device *to_owner = command->to.owner, *from_owner = command->from.owner;
    kp_box_size size = command->size;
    kp_queue_settle(queue);
    size_t step = size.row_bytes;
    char *stage = NULL;
    if (to_owner && from_owner && to_owner != from_owner) {
        step = step < STAGE_BYTES ? step : STAGE_BYTES;
        stage = malloc(step);
        if (!stage)
            return kp_fail_memory("a copy between two devices");
    }
    kp_span *span = kp_span_begin(queue, KP_SPAN_COPY, "copy", kp_box_bytes(size));
    kp_status status = KP_OK;
    for (size_t row = 0; !status && row < size.rows * size.slices; row++)
        for (size_t at = 0; !status && at < size.row_bytes; at += step) {
            char *to = kp_box_row(&command->to, size, row) + at,
                 *from = kp_box_row(&command->from, size, row) + at;
            size_t bytes = size.row_bytes - at < step ? size.row_bytes - at : step;
            if (stage)
                status = kp_copy_now(queue, from_owner, stage, from, bytes);
            if (!status)
                status =
                    kp_copy_now(queue, to_owner ? to_owner : from_owner, to, stage ? stage : from, bytes);
        }
    free(stage);
    return kp_span_end(span, status);
}

static kp_status submit(kp_queue *queue, kp_box to, kp_box from, kp_box_size size) {
    bool is_staged = (to.owner && to.owner != queue->device) || (from.owner && from.owner != queue->device);
    kp_boxes_flatten(&to, &from, &size);
    copy_command command = {{is_staged ? run_staged_copy : run_copy, sizeof command,
                             is_staged ? KP_COMMAND_ON_HOST : KP_COMMAND_LAZY},
                            to,
                            from,
                            size};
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
    return copy(queue, (kp_box){.start = to}, (kp_box){.start = (char *)from}, (kp_box_size){bytes, 1, 1});
}

kp_status kp_copy_2d(kp_queue *queue, void *to, size_t to_pitch, const void *from, size_t from_pitch,
                     size_t row_bytes, size_t rows) {
    KP_NEED(queue);
    return copy(queue, (kp_box){.start = to, .pitch = to_pitch},
                (kp_box){.start = (char *)from, .pitch = from_pitch}, (kp_box_size){row_bytes, rows, 1});
}

kp_status kp_copy_3d(kp_queue *queue, void *to, size_t to_pitch, size_t to_slice_pitch, const void *from,
                     size_t from_pitch, size_t from_slice_pitch, size_t row_bytes, size_t rows,
                     size_t slices) {
    KP_NEED(queue);
    return copy(queue, (kp_box){to, to_pitch, to_slice_pitch, NULL},
                (kp_box){(char *)from, from_pitch, from_slice_pitch, NULL},
                (kp_box_size){row_bytes, rows, slices});
}
