/* Runs fills. A backend repeats at most a word; the rest is built from that and from copies. */
#include "queue.h"

#include <stdlib.h>
#include <string.h>

enum { STAGE_BYTES = 1 << 20, SEED_BYTES = 32 << 10 };

static size_t least(size_t a, size_t b) {
    return a < b ? a : b;
}

/* On a CPU: one copy for all, so that its workers first touch the parts that a launch will give them. */
static kp_status repeat_first(kp_queue *queue, char *first, size_t bytes, size_t pitch, size_t count) {
    return kp_start_copy(queue, &(kp_box){first + pitch, .pitch = pitch}, &(kp_box){first, .pitch = 0},
                         (kp_box_size){bytes, count - 1, 1});
}

static kp_status fill_first_row(kp_queue *queue, const kp_fill_command *command) {
    kp_device *device = queue->device;
    char *row = command->to.start;
    size_t period = command->pattern_bytes, bytes = command->size.row_bytes, word = 4;
    /* A CPU takes the pattern as a row that it copies again and again. */
    if (period > 1 && !kp_has_streams(device) && device->backend.copy_rows)
        return kp_start_copy(queue, &(kp_box){row, .pitch = period},
                             &(kp_box){(char *)command->pattern, .pitch = 0},
                             (kp_box_size){period, bytes / period, 1});
    while (((uintptr_t)row | period) % word)
        word /= 2;
    for (size_t at = 0; at < period; at += word) {
        uint32_t value = 0;
        memcpy(&value, command->pattern + at, word);
        KP_TRY(device->backend.fill(device->native, queue->stream, row + at, value, word,
                                    word == period ? bytes : word));
    }
    size_t done = word == period ? bytes : period;
    while (done < bytes) {
        size_t count = done >= SEED_BYTES && !kp_has_streams(device) ? bytes / done : 1;
        KP_TRY(count > 1 ? repeat_first(queue, row, done, done, count)
                         : device->backend.copy(device->native, queue->stream, row + done, row,
                                                least(done, bytes - done)));
        done *= count > 1 ? count : 2;
    }
    return KP_OK;
}

static kp_status start_fill(kp_queue *queue, const kp_fill_command *command) {
    kp_box_size size = command->size;
    kp_box to = command->to;
    KP_TRY(fill_first_row(queue, command));
    if (!kp_has_streams(queue->device))
        KP_TRY(repeat_first(queue, to.start, size.row_bytes, to.pitch, size.rows));
    for (size_t done = 1; kp_has_streams(queue->device) && done < size.rows; done *= 2) {
        to.start = command->to.start + done * to.pitch;
        KP_TRY(kp_start_copy(queue, &to, &command->to,
                             (kp_box_size){size.row_bytes, least(done, size.rows - done), 1}));
    }
    to.start = command->to.start + (size.slices > 1 ? to.slice_pitch : 0);
    kp_box first_slice = {command->to.start, to.pitch, 0, to.owner};
    return kp_start_copy(queue, &to, &first_slice, (kp_box_size){size.row_bytes, size.rows, size.slices - 1});
}

/* For memory that the queue's driver may not be able to fill. */
static kp_status fill_staged(kp_queue *queue, const kp_fill_command *command) {
    kp_box_size size = command->size;
    size_t period = command->pattern_bytes, step = least(size.row_bytes, STAGE_BYTES / period * period);
    char *stage = malloc(step);
    if (!stage)
        return kp_fail_memory("a fill");
    for (size_t at = 0; at < step; at += period)
        memcpy(stage + at, command->pattern, period);
    kp_status status = KP_OK;
    for (size_t row = 0; !status && row < size.rows * size.slices; row++)
        for (size_t at = 0; !status && at < size.row_bytes; at += step)
            status = kp_copy_now(queue, command->to.owner, kp_box_row(&command->to, size, row) + at, stage,
                                 least(step, size.row_bytes - at));
    free(stage);
    return status;
}

kp_status kp_perform_fill(kp_queue *queue, const kp_fill_command *command) {
    return command->head.is_on_host ? fill_staged(queue, command) : start_fill(queue, command);
}
