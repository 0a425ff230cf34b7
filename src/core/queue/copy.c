/* Runs copies. */
#include "queue.h"

#include <stdlib.h>

enum { STAGE_BYTES = 8 << 20 };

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
static kp_status copy_staged(kp_queue *queue, const kp_copy_command *command) {
    kp_device *to_owner = command->to.owner, *from_owner = command->from.owner;
    kp_box_size size = command->size;
    size_t step = size.row_bytes;
    char *stage = NULL;
    if (to_owner && from_owner && to_owner != from_owner) {
        step = step < STAGE_BYTES ? step : STAGE_BYTES;
        stage = malloc(step);
        if (!stage)
            return kp_fail_memory("a copy between two devices");
    }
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
    return status;
}

kp_status kp_perform_copy(kp_queue *queue, const kp_copy_command *command) {
    return command->head.is_on_host ? copy_staged(queue, command)
                                    : kp_start_copy(queue, &command->to, &command->from, command->size);
}
