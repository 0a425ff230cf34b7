/* Checks fills, and enqueues them. */
#include "memory.h"

#include <string.h>

static size_t shortest_period(const unsigned char *pattern, size_t bytes) {
    size_t period = 1;
    while (bytes % period || memcmp(pattern, pattern + period, bytes - period) != 0)
        period++;
    return period;
}

static kp_status fill(kp_queue *queue, kp_box to, const void *pattern, size_t pattern_bytes,
                      kp_box_size size) {
    if (!pattern || pattern_bytes < 1 || pattern_bytes > KP_MOST_PATTERN_BYTES)
        return kp_fail(KP_ERR_INVALID, "a fill needs a pattern of 1 to %d bytes, not %zu",
                       KP_MOST_PATTERN_BYTES, pattern ? pattern_bytes : 0);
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
    kp_fill_command command = {
        {KP_COMMAND_FILL, (uint16_t)(offsetof(kp_fill_command, pattern) + period), !is_direct},
        .to = to,
        .size = size,
        .pattern_bytes = period};
    memcpy(command.pattern, pattern, period);
    return kp_submit(queue, &command.head);
}

kp_status kp_memset(kp_queue *queue, void *p, int byte, size_t bytes) {
    KP_NEED(queue);
    unsigned char pattern = (unsigned char)byte;
    return kp_enqueued(queue, fill(queue, (kp_box){.start = p}, &pattern, 1, (kp_box_size){bytes, 1, 1}));
}

kp_status kp_fill(kp_queue *queue, void *p, const void *pattern, size_t pattern_bytes, size_t bytes) {
    KP_NEED(queue);
    return kp_enqueued(queue,
                       fill(queue, (kp_box){.start = p}, pattern, pattern_bytes, (kp_box_size){bytes, 1, 1}));
}

kp_status kp_fill_2d(kp_queue *queue, void *p, size_t pitch, const void *pattern, size_t pattern_bytes,
                     size_t row_bytes, size_t rows) {
    KP_NEED(queue);
    return kp_enqueued(queue, fill(queue, (kp_box){.start = p, .pitch = pitch}, pattern, pattern_bytes,
                                   (kp_box_size){row_bytes, rows, 1}));
}

kp_status kp_fill_3d(kp_queue *queue, void *p, size_t pitch, size_t slice_pitch, const void *pattern,
                     size_t pattern_bytes, size_t row_bytes, size_t rows, size_t slices) {
    KP_NEED(queue);
    return kp_enqueued(queue, fill(queue, (kp_box){p, pitch, slice_pitch, NULL}, pattern, pattern_bytes,
                                   (kp_box_size){row_bytes, rows, slices}));
}
