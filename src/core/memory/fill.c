/* Fills. A backend repeats at most a word; the rest is built from that and from copies. */
#include "box.h"
#include "core/watch/span.h"

#include <stdlib.h>
#include <string.h>

enum { MOST_PATTERN_BYTES = 128, STAGE_BYTES = 1 << 20 };

typedef struct fill_command {
    kp_command head;
    kp_box to;
    kp_box_size size;
    size_t pattern_bytes;
    unsigned char pattern[MOST_PATTERN_BYTES];
} fill_command;

static size_t least(size_t a, size_t b) {
    return a < b ? a : b;
}

static kp_status fill_first_row(kp_queue *queue, const fill_command *command) {
    kp_device *device = queue->device;
    char *row = command->to.start;
    size_t period = command->pattern_bytes, bytes = command->size.row_bytes, word = 4;
    while (((uintptr_t)row | period) % word)
        word /= 2;
    for (size_t at = 0; at < period; at += word) {
        uint32_t value = 0;
        memcpy(&value, command->pattern + at, word);
        KP_TRY(device->backend.fill(device->native, queue->stream, row + at, value, word,
                                    word == period ? bytes : word));
    }
    for (size_t done = word == period ? bytes : period; done < bytes; done *= 2)
        KP_TRY(
            device->backend.copy(device->native, queue->stream, row + done, row, least(done, bytes - done)));
    return KP_OK;
}

static kp_status start_fill(kp_queue *queue, const fill_command *command) {
    kp_box_size size = command->size;
    kp_box to = command->to;
    KP_TRY(fill_first_row(queue, command));
    for (size_t done = 1; done < size.rows; done *= 2) {
        to.start = command->to.start + done * to.pitch;
        KP_TRY(kp_start_copy(queue, &to, &command->to,
                             (kp_box_size){size.row_bytes, least(done, size.rows - done), 1}));
    }
    to.start = command->to.start + (size.slices > 1 ? to.slice_pitch : 0);
    kp_box first_slice = {command->to.start, to.pitch, 0, to.owner};
    return kp_start_copy(queue, &to, &first_slice, (kp_box_size){size.row_bytes, size.rows, size.slices - 1});
}

static kp_status run_fill(kp_queue *queue, kp_command *head) {
    const fill_command *command = (fill_command *)head;
    kp_span *span = kp_span_begin(queue, KP_SPAN_FILL, "fill", kp_box_bytes(command->size));
    return kp_span_end(span, start_fill(queue, command));
}

/* For memory that the queue's driver may not be able to fill. */
static kp_status run_staged_fill(kp_queue *queue, kp_command *head) {
    const fill_command *command = (fill_command *)head;
    kp_box_size size = command->size;
    size_t period = command->pattern_bytes, step = least(size.row_bytes, STAGE_BYTES / period * period);
    char *stage = malloc(step);
    if (!stage)
        return kp_fail_memory("a fill");
    for (size_t at = 0; at < step; at += period)
        memcpy(stage + at, command->pattern, period);
    kp_queue_settle(queue);
    kp_span *span = kp_span_begin(queue, KP_SPAN_FILL, "fill", kp_box_bytes(size));
    kp_status status = KP_OK;
    for (size_t row = 0; !status && row < size.rows * size.slices; row++)
        for (size_t at = 0; !status && at < size.row_bytes; at += step)
            status = kp_copy_now(queue, command->to.owner, kp_box_row(&command->to, size, row) + at, stage,
                                 least(step, size.row_bytes - at));
    free(stage);
    return kp_span_end(span, status);
}

static size_t shortest_period(const unsigned char *pattern, size_t bytes) {
    size_t period = 1;
    while (bytes % period || memcmp(pattern, pattern + period, bytes - period) != 0)
        period++;
    return period;
}

static kp_status fill(kp_queue *queue, kp_box to, const void *pattern, size_t pattern_bytes,
                      kp_box_size size) {
    if (!pattern || pattern_bytes < 1 || pattern_bytes > MOST_PATTERN_BYTES)
        return kp_fail(KP_ERR_INVALID, "a fill needs a pattern of 1 to %d bytes, not %zu", MOST_PATTERN_BYTES,
                       pattern ? pattern_bytes : 0);
    if (kp_box_is_empty(size))
        return KP_OK;
    if (size.row_bytes % pattern_bytes)
        return kp_fail(KP_ERR_INVALID, "a fill of %zu bytes is not a whole number of patterns of %zu bytes",
                       size.row_bytes, pattern_bytes);
    kp_pointer_info info;
    KP_TRY(kp_box_check(&to, size, "fill's destination", &info));
    kp_box same = to;
    kp_boxes_flatten(&to, &same, &size);
    bool is_direct = kp_has_streams(queue->device) ? info.device == queue->device : !to.owner;
    size_t period = shortest_period(pattern, pattern_bytes);
    fill_command command = {{is_direct ? run_fill : run_staged_fill,
                             (uint32_t)(offsetof(fill_command, pattern) + period),
                             is_direct ? KP_COMMAND_LAZY : KP_COMMAND_ON_HOST},
                            .to = to,
                            .size = size,
                            .pattern_bytes = period};
    memcpy(command.pattern, pattern, period);
    return kp_submit(queue, &command.head);
}

kp_status kp_memset(kp_queue *queue, void *p, int byte, size_t bytes) {
    KP_NEED(queue);
    unsigned char pattern = (unsigned char)byte;
    return fill(queue, (kp_box){.start = p}, &pattern, 1, (kp_box_size){bytes, 1, 1});
}

kp_status kp_fill(kp_queue *queue, void *p, const void *pattern, size_t pattern_bytes, size_t bytes) {
    KP_NEED(queue);
    return fill(queue, (kp_box){.start = p}, pattern, pattern_bytes, (kp_box_size){bytes, 1, 1});
}

kp_status kp_fill_2d(kp_queue *queue, void *p, size_t pitch, const void *pattern, size_t pattern_bytes,
                     size_t row_bytes, size_t rows) {
    KP_NEED(queue);
    return fill(queue, (kp_box){.start = p, .pitch = pitch}, pattern, pattern_bytes,
                (kp_box_size){row_bytes, rows, 1});
}

kp_status kp_fill_3d(kp_queue *queue, void *p, size_t pitch, size_t slice_pitch, const void *pattern,
                     size_t pattern_bytes, size_t row_bytes, size_t rows, size_t slices) {
    KP_NEED(queue);
    return fill(queue, (kp_box){p, pitch, slice_pitch, NULL}, pattern, pattern_bytes,
                (kp_box_size){row_bytes, rows, slices});
}
