#include "mark.h"
#include "os/thread.h"
#include "report.h"

#include <stdlib.h>
#include <string.h>

void kp_mark_release(kp_mark *mark) {
    if (!mark || !kp_unref(&mark->refs))
        return;
    kp_device *device = mark->queue->device;
    if (mark->native && kp_is_running())
        device->backend.destroy_event(device->native, mark->native);
    kp_queue_unref(mark->queue);
    free(mark->message);
    free(mark);
}

static kp_status submit(kp_queue *queue, kp_command_kind kind, bool is_on_host, kp_mark *mark,
                        uint64_t *out_position) {
    kp_mark_command command = {{kind, sizeof command, is_on_host}, mark};
    uint64_t position = UINT64_MAX;
    kp_ref(&mark->refs);
    kp_status status = kp_submit_at(queue, &command.head, &position);
    if (position == UINT64_MAX)
        kp_unref(&mark->refs);
    *out_position = position;
    return status;
}

kp_status kp_perform_record(kp_queue *queue, kp_mark *mark) {
    kp_device *device = queue->device;
    kp_status status = kp_queue_note(queue, kp_need_driver(device));
    if (!status && kp_has_streams(device))
        status =
            kp_queue_note(queue, device->backend.record_event(device->native, queue->stream, &mark->native));
    /* Only the report tells whether a kernel failed; and with no native event, the mark is done when it ran.
     */
    if (status || kp_report_is_unread(queue))
        kp_queue_settle(queue);
    kp_error error;
    mark->status = kp_queue_read_error(queue, mark->takes_error, &error);
    mark->message = mark->status ? strdup(error.message) : NULL;
    mark->time_ns = kp_now_ns();
    return status;
}

static kp_status record(kp_queue *queue, bool takes_error, kp_mark **out_mark) {
    kp_mark *mark = calloc(1, sizeof *mark);
    if (!mark)
        return kp_fail_memory("an event's record");
    atomic_init(&mark->refs, 1);
    kp_ref(&queue->refs);
    mark->queue = queue;
    mark->takes_error = takes_error;
    mark->recorder = queue->recorder;
    kp_status status =
        mark->recorder ? mark->recorder->record(queue, mark)
                       : submit(queue, KP_COMMAND_RECORD, kp_report_is_unread(queue), mark, &mark->position);
    if (status)
        kp_mark_release(mark);
    else
        *out_mark = mark;
    return status;
}

kp_status kp_mark_record(kp_queue *queue, kp_mark **out_mark) {
    return record(queue, false, out_mark);
}

kp_status kp_mark_take_error(kp_queue *queue, kp_mark **out_mark) {
    return record(queue, true, out_mark);
}

static bool has_run(kp_mark *mark) {
    return atomic_load(&mark->queue->executed) >= mark->position;
}

static kp_status raise_error(const kp_mark *mark) {
    return mark->status
               ? kp_fail(mark->status, "%s", mark->message ? mark->message : "work before an event failed")
               : KP_OK;
}

bool kp_mark_is_done(kp_mark *mark) {
    if (!has_run(mark))
        return false;
    kp_device *device = mark->queue->device;
    bool is_done = true;
    kp_status status = mark->native && kp_is_running()
                           ? device->backend.query_event(device->native, mark->native, &is_done)
                           : KP_OK;
    return status ? status == KP_ERR_DEVICE_LOST : is_done;
}

kp_status kp_mark_need_real(const kp_mark *mark) {
    return mark->recorder ? kp_enqueued(mark->queue,
                                        kp_fail(KP_ERR_INVALID,
                                                "the event was recorded in a capture, so only that capture's "
                                                "queues can wait for it; record it after kp_enqueue_graph"))
                          : KP_OK;
}

kp_status kp_mark_wait(kp_mark *mark) {
    kp_device *device = mark->queue->device;
    KP_TRY(kp_mark_need_real(mark));
    KP_TRY(kp_queue_reach(mark->queue, mark->position));
    KP_TRY(kp_need_driver(device));
    if (mark->native)
        KP_TRY(kp_queue_note(mark->queue, device->backend.wait_event(device->native, mark->native)));
    return raise_error(mark);
}

static bool stream_can_wait(const kp_queue *queue, kp_mark *mark) {
    return mark->queue->device == queue->device && has_run(mark) && mark->native && kp_is_running();
}

/* A stream shows that an earlier kernel failed only after a wait. */
static void note_own_error_first(kp_queue *queue) {
    kp_error received;
    kp_error_save(&received);
    kp_queue_settle(queue);
    kp_error_restore(&received);
}

kp_status kp_perform_wait(kp_queue *queue, kp_mark *mark) {
    kp_device *device = queue->device;
    kp_status status = kp_queue_reach(mark->queue, mark->position);
    if (!status && stream_can_wait(queue, mark)) {
        status = device->backend.stream_wait_event(device->native, queue->stream, mark->native);
        status = status ? status : raise_error(mark);
    } else if (!status) {
        status = kp_mark_wait(mark);
    }
    /* It is the other device that is lost, not this one. */
    if (status == KP_ERR_DEVICE_LOST && mark->queue->device != device)
        status = kp_fail(KP_ERR_DRIVER, "an event's device is lost: %s", kp_last_error());
    if (status && kp_report_is_unread(queue))
        note_own_error_first(queue);
    kp_queue_note(queue, status);
    /* The error is the next wait's to return, also where this ran inside the call that enqueued it. */
    return queue->kind == KP_QUEUE_BLOCKING ? status : KP_OK;
}

kp_status kp_mark_enqueue_wait(kp_queue *queue, kp_mark *mark) {
    const kp_recorder *recorder = mark->recorder ? mark->recorder : queue->recorder;
    if (recorder)
        return kp_enqueued(queue, recorder->wait(queue, mark));
    uint64_t position;
    return submit(queue, KP_COMMAND_WAIT, !stream_can_wait(queue, mark) || mark->status, mark, &position);
}
