#include "mark.h"

#include <stdlib.h>

struct kp_event {
    kp_refs refs;
    kp_device *device;
    pthread_mutex_t lock;
    kp_mark *mark;
};

kp_status kp_event_create(kp_device *device, kp_event **out_event) {
    KP_NEED(device);
    KP_NEED(out_event);
    kp_event *event = calloc(1, sizeof *event);
    if (!event)
        return kp_fail_memory("an event");
    atomic_init(&event->refs, 1);
    event->device = device;
    pthread_mutex_init(&event->lock, NULL);
    *out_event = event;
    return KP_OK;
}

kp_event *kp_event_retain(kp_event *event) {
    if (event)
        kp_ref(&event->refs);
    return event;
}

void kp_event_release(kp_event *event) {
    if (!event || !kp_unref(&event->refs) || !kp_is_running())
        return;
    kp_mark_release(event->mark);
    pthread_mutex_destroy(&event->lock);
    free(event);
}

/* The record in force, with a reference, or NULL. */
static kp_mark *present_mark(kp_event *event) {
    pthread_mutex_lock(&event->lock);
    kp_mark *mark = event->mark;
    if (mark)
        kp_ref(&mark->refs);
    pthread_mutex_unlock(&event->lock);
    return mark;
}

static kp_status record(kp_event *event, kp_queue *queue, kp_status (*make_mark)(kp_queue *, kp_mark **)) {
    if (event->device != queue->device)
        return kp_enqueued(
            queue,
            kp_fail(
                KP_ERR_INVALID,
                "the event belongs to %s:%d and the queue to %s:%d; create the event on the queue's device",
                event->device->info.backend, event->device->info.index, queue->device->info.backend,
                queue->device->info.index));
    kp_mark *mark = NULL;
    KP_TRY(kp_enqueued(queue, make_mark(queue, &mark)));
    pthread_mutex_lock(&event->lock);
    kp_mark *earlier = event->mark;
    event->mark = mark;
    pthread_mutex_unlock(&event->lock);
    kp_mark_release(earlier);
    return KP_OK;
}

kp_status kp_event_record(kp_event *event, kp_queue *queue) {
    KP_NEED(queue);
    KP_NEED_IN(queue, event);
    return record(event, queue, kp_mark_record);
}

kp_status kp_event_take_error(kp_event *event, kp_queue *queue) {
    KP_NEED(queue);
    KP_NEED_IN(queue, event);
    KP_TRY(kp_queue_need_running(queue, __func__));
    return record(event, queue, kp_mark_take_error);
}

kp_status kp_event_wait(kp_event *event) {
    KP_NEED(event);
    kp_mark *mark = present_mark(event);
    kp_status status = mark ? kp_mark_wait(mark) : KP_OK;
    kp_mark_release(mark);
    return status;
}

bool kp_event_is_done(kp_event *event) {
    if (!KP_HAS(event))
        return false;
    kp_mark *mark = present_mark(event);
    bool is_done = !mark || kp_mark_is_done(mark);
    if (!is_done)
        kp_queue_nudge(mark->queue, mark->position);
    kp_mark_release(mark);
    return is_done;
}

static kp_status time_marks(kp_device *device, kp_mark *start, kp_mark *end, double *out_seconds) {
    if (!start || !end)
        return kp_fail(KP_ERR_INVALID, "the %s event was never recorded", start ? "end" : "start");
    KP_TRY(kp_mark_need_real(start));
    KP_TRY(kp_mark_need_real(end));
    if (!kp_mark_is_done(start) || !kp_mark_is_done(end))
        return kp_fail(KP_ERR_NOT_READY, "an event is still pending; call kp_event_wait first");
    KP_TRY(kp_need_driver(device));
    if (start->native && end->native)
        return device->backend.time_events(device->native, start->native, end->native, out_seconds);
    *out_seconds = (double)(end->time_ns - start->time_ns) * 1e-9;
    return KP_OK;
}

kp_status kp_event_elapsed(kp_event *start, kp_event *end, double *out_seconds) {
    KP_NEED(start);
    KP_NEED(end);
    KP_NEED(out_seconds);
    if (start->device != end->device)
        return kp_fail(KP_ERR_INVALID, "the events belong to two devices, which share no clock");
    kp_mark *first = present_mark(start), *last = present_mark(end);
    kp_status status = time_marks(start->device, first, last, out_seconds);
    kp_mark_release(first);
    kp_mark_release(last);
    return status;
}

kp_status kp_queue_wait_event(kp_queue *queue, kp_event *event) {
    KP_NEED(queue);
    KP_NEED_IN(queue, event);
    kp_mark *mark = present_mark(event);
    kp_status status = mark ? kp_mark_enqueue_wait(queue, mark) : KP_OK;
    kp_mark_release(mark);
    return status;
}
