/* A queue's life, its waits and its error. */
#include "queue.h"
#include "os/thread.h"
#include "report.h"
#include "retire.h"

#include <stdlib.h>
#include <string.h>

static kp_status create(kp_device *device, kp_queue_kind kind, bool wraps, void *stream,
                        kp_queue **out_queue) {
    if (kind != KP_QUEUE_ASYNC && kind != KP_QUEUE_BLOCKING)
        return kp_fail(KP_ERR_INVALID, "%d is neither KP_QUEUE_ASYNC nor KP_QUEUE_BLOCKING", (int)kind);
    KP_TRY(kp_need_driver(device));
    kp_queue *queue = aligned_alloc(_Alignof(kp_queue), sizeof *queue);
    if (!queue)
        return kp_fail_memory("a queue");
    memset(queue, 0, sizeof *queue);
    queue->device = device;
    queue->owns_stream = !wraps && kp_has_streams(device);
    atomic_init(&queue->has_outside_work, wraps);
    kp_status status = queue->owns_stream ? device->backend.create_stream(device->native, &stream) : KP_OK;
    atomic_init(&queue->stream, stream);
    if (!status) {
        status = kp_retire_join(queue);
        if (status && queue->owns_stream)
            device->backend.destroy_stream(device->native, stream);
    }
    if (status) {
        free(queue);
        return status;
    }
    kp_device_retain(device);
    queue->kind = kind;
    atomic_init(&queue->users, 1);
    atomic_init(&queue->refs, 1);
    atomic_init(&queue->wake_at, UINT64_MAX);
    pthread_mutex_init(&queue->submit_lock, NULL);
    pthread_mutex_init(&queue->lock, NULL);
    pthread_cond_init(&queue->progress, NULL);

    pthread_mutex_lock(&device->lock);
    queue->number = device->queues_made++;
    queue->next = device->queues;
    device->queues = queue;
    pthread_mutex_unlock(&device->lock);
    *out_queue = queue;
    return KP_OK;
}

static kp_status need_streams(const kp_device *device) {
    return kp_has_streams(device)
               ? KP_OK
               : kp_fail(KP_ERR_UNSUPPORTED, "%s has no native queues; use kp_enqueue_host for outside code",
                         device->info.backend);
}

kp_status kp_queue_create(kp_device *device, kp_queue_kind kind, kp_queue **out_queue) {
    KP_NEED(device);
    KP_NEED(out_queue);
    return create(device, kind, false, NULL, out_queue);
}

kp_status kp_queue_wrap(kp_device *device, kp_queue_kind kind, void *native, kp_queue **out_queue) {
    KP_NEED(device);
    KP_TRY(need_streams(device));
    KP_NEED(native);
    KP_NEED(out_queue);
    KP_TRY(kp_need_driver(device));
    /* Older releases of HIP know that stream only as NULL. */
    if (native == KP_DEFAULT_STREAM && !strcmp(device->info.backend, "hip"))
        native = NULL;
    KP_TRY(device->backend.check_stream(device->native, native));
    return create(device, kind, true, native, out_queue);
}

kp_status kp_queue_need_running(kp_queue *queue, const char *function) {
    return queue->recorder
               ? kp_enqueued(
                     queue, kp_fail(KP_ERR_INVALID,
                                    "%s: the queue is capturing, and runs nothing until kp_queue_capture_end",
                                    function))
               : KP_OK;
}

kp_status kp_queue_native(kp_queue *queue, void **out_native) {
    KP_NEED(queue);
    KP_NEED_IN(queue, out_native);
    KP_TRY(kp_enqueued(queue, need_streams(queue->device)));
    KP_TRY(kp_queue_need_running(queue, __func__));
    if (!kp_is_inside(queue))
        KP_TRY(kp_queue_reach(queue, atomic_load(&queue->pushed)));
    atomic_store(&queue->has_outside_work, true);
    *out_native = queue->stream;
    return KP_OK;
}

kp_device *kp_queue_device(const kp_queue *queue) {
    return KP_HAS(queue) ? queue->device : NULL;
}

kp_queue *kp_queue_retain(kp_queue *queue) {
    if (queue)
        kp_ref(&queue->users);
    return queue;
}

void kp_queue_unref(kp_queue *queue) {
    if (!kp_unref(&queue->refs) || !kp_is_running())
        return;
    kp_device *device = queue->device;
    if (queue->owns_stream)
        device->backend.destroy_stream(device->native, queue->stream);
    kp_report_destroy(queue);
    kp_fifo_destroy(&queue->fifo);
    pthread_mutex_destroy(&queue->submit_lock);
    pthread_mutex_destroy(&queue->lock);
    pthread_cond_destroy(&queue->progress);
    free(queue);
}

void kp_queue_finish(kp_queue *queue) {
    kp_device *device = queue->device;
    if (device->observers.queue_finished)
        device->observers.queue_finished(queue);
    atomic_store(&queue->is_finished, true);
    pthread_mutex_lock(&device->lock);
    kp_queue **link = &device->queues;
    while (*link != queue)
        link = &(*link)->next;
    *link = queue->next;
    pthread_mutex_unlock(&device->lock);
    kp_retire_leave(queue);
    kp_device_release(device);
}

/* A wrapped stream's owner may destroy it as soon as it is idle, so a stream of kport's sees the work out. */
static void leave_wrapped_stream(kp_queue *queue) {
    const kp_backend *backend = &queue->device->backend;
    void *native = queue->device->native, *own = NULL, *event = NULL;
    if (backend->create_stream(native, &own) || backend->record_event(native, queue->stream, &event) ||
        backend->stream_wait_event(native, own, event))
        kp_queue_settle(queue);
    if (event)
        backend->destroy_event(native, event);
    queue->owns_stream = own != NULL;
    /* Retiring asks each queue's stream under this lock. */
    pthread_mutex_lock(&queue->device->lock);
    if (own)
        queue->stream = own;
    pthread_mutex_unlock(&queue->device->lock);
}

void kp_queue_release(kp_queue *queue) {
    if (!queue || !kp_unref(&queue->users) || !kp_is_running())
        return;
    const kp_recorder *recorder = queue->recorder;
    if (recorder)
        recorder->leave(queue);
    if (queue->stream && !queue->owns_stream && atomic_load(&queue->executed) == atomic_load(&queue->pushed))
        leave_wrapped_stream(queue);
    /* Without a thread to see the work out, the only safe thing left is to wait for it here. */
    if (kp_queue_is_idle(queue) ||
        (kp_pump_start(queue) && !kp_queue_reach(queue, atomic_load(&queue->pushed)))) {
        kp_queue_settle(queue);
        kp_queue_finish(queue);
    } else if (!queue->has_pump) {
        return; /* from its own task, too: all that can be done is to keep the queue */
    }
    KP_ANNOUNCE(&queue->is_closing, true);
    kp_pump_wake(queue);
    kp_queue_unref(queue);
}

kp_status kp_queue_note(kp_queue *queue, kp_status status) {
    if (status == KP_OK)
        return KP_OK;
    kp_device *device = queue->device;
    if (status == KP_ERR_DEVICE_LOST && !atomic_load(&device->is_lost)) {
        pthread_mutex_lock(&device->lock);
        if (!atomic_load(&device->is_lost))
            kp_error_save(&device->loss);
        atomic_store(&device->is_lost, true);
        pthread_mutex_unlock(&device->lock);
    }
    pthread_mutex_lock(&queue->lock);
    if (!atomic_load(&queue->has_error))
        kp_error_save(&queue->error);
    atomic_store(&queue->has_error, true);
    atomic_fetch_add(&queue->failures, 1);
    pthread_mutex_unlock(&queue->lock);
    return status;
}

kp_status kp_queue_read_error(kp_queue *queue, bool clear, kp_error *out_error) {
    out_error->status = KP_OK;
    if (atomic_load(&queue->has_error)) {
        pthread_mutex_lock(&queue->lock);
        if (atomic_load(&queue->has_error))
            *out_error = queue->error;
        if (clear)
            atomic_store(&queue->has_error, false);
        pthread_mutex_unlock(&queue->lock);
    }
    if (!out_error->status && atomic_load(&queue->device->is_lost))
        *out_error = queue->device->loss;
    return out_error->status;
}

kp_status kp_queue_peek_error(kp_queue *queue, kp_error *out_error) {
    return kp_queue_read_error(queue, false, out_error);
}

kp_status kp_queue_settle(kp_queue *queue) {
    kp_device *device = queue->device;
    if (!kp_has_streams(device))
        return KP_OK;
    KP_TRY(kp_queue_note(queue, kp_stream_wait(device, queue->stream)));
    return kp_report_read(queue);
}

static kp_status wait(kp_queue *queue, bool clear) {
    KP_TRY(kp_queue_reach(queue, atomic_load(&queue->pushed)));
    kp_queue_settle(queue);
    if (queue->device->observers.queue_waited && kp_is_running())
        queue->device->observers.queue_waited(queue);
    kp_collect(queue->device);
    kp_error error;
    return kp_queue_read_error(queue, clear, &error) ? kp_error_raise(&error) : KP_OK;
}

kp_status kp_queue_wait(kp_queue *queue) {
    KP_NEED(queue);
    KP_TRY(kp_queue_need_running(queue, __func__));
    kp_ref(&queue->refs);
    kp_status status = wait(queue, true);
    kp_queue_unref(queue);
    return status;
}

bool kp_queue_is_idle(kp_queue *queue) {
    if (!KP_HAS(queue))
        return false;
    uint64_t pushed = atomic_load(&queue->pushed);
    if (atomic_load(&queue->executed) < pushed) {
        kp_queue_nudge(queue, pushed);
        return false;
    }
    kp_device *device = queue->device;
    if (kp_queue_note(queue, kp_need_driver(device)))
        return true;
    bool is_idle = true;
    if (kp_has_streams(device) &&
        kp_queue_note(queue, device->backend.query_stream(device->native, queue->stream, &is_idle)))
        return atomic_load(&device->is_lost);
    return is_idle;
}

size_t kp_queue_backlog(const kp_queue *queue) {
    if (!KP_HAS(queue))
        return 0;
    const uint64_t executed = atomic_load(&queue->executed);
    return atomic_load(&queue->pushed) - executed;
}

/* The newest queue below `number`, with a reference. */
static kp_queue *queue_before(kp_device *device, uint64_t number) {
    pthread_mutex_lock(&device->lock);
    kp_queue *queue = device->queues;
    while (queue && queue->number >= number)
        queue = queue->next;
    if (queue)
        kp_ref(&queue->refs);
    pthread_mutex_unlock(&device->lock);
    return queue;
}

kp_status kp_device_wait(kp_device *device) {
    KP_NEED(device);
    if (kp_is_inside_device(device))
        return kp_fail(KP_ERR_DEADLOCK, "a host task or callback may not wait for its own device, as that "
                                        "would never end; wait for other queues one by one");
    kp_error first = {.status = KP_OK};
    for (kp_queue *queue = queue_before(device, UINT64_MAX); queue;) {
        if (wait(queue, false) && !first.status)
            kp_error_save(&first);
        uint64_t number = queue->number;
        kp_queue_unref(queue);
        queue = queue_before(device, number);
    }
    kp_collect(device);
    return kp_error_raise(first.status || !atomic_load(&device->is_lost) ? &first : &device->loss);
}
