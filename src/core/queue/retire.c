/* Destroys memory and modules once the queues are past them, so that launches count no references.
 *
 * It goes in rounds. A round notes each queue's position, and ends when all have passed theirs; what is
 * retired meanwhile waits for the next round. So it allocates nothing, and cannot fail. */
#include "queue.h"

static bool has_passed(kp_queue *queue) {
    kp_device *device = queue->device;
    if (atomic_load(&queue->executed) < queue->retire_position)
        return false;
    if (!kp_has_streams(device))
        return true;
    bool is_done = false;
    kp_status status = atomic_load(&queue->has_outside_work)
                           ? KP_OK
                           : device->backend.query_stream(device->native, queue->stream, &is_done);
    /* A stream that is never idle still gets past an event. */
    if (!status && !is_done && !queue->retire_event)
        status = device->backend.record_event(device->native, queue->stream, &queue->retire_event);
    else if (!status && !is_done)
        status = device->backend.query_event(device->native, queue->retire_event, &is_done);
    is_done |= status == KP_ERR_DEVICE_LOST;
    if (is_done && queue->retire_event) {
        device->backend.destroy_event(device->native, queue->retire_event);
        queue->retire_event = NULL;
    }
    return is_done;
}

/* Under the device's lock. Returns what the round that it ends had held, or NULL. */
static kp_retired *try_end_round(kp_device *device) {
    if (!device->retiring) {
        device->retiring = device->retired;
        device->retired = NULL;
        for (kp_queue *queue = device->queues; queue; queue = queue->next) {
            queue->holds_retired = device->retiring != NULL;
            queue->retire_position = atomic_load(&queue->pushed);
        }
    }
    bool is_held = false;
    for (kp_queue *queue = device->queues; queue; queue = queue->next) {
        queue->holds_retired = queue->holds_retired && !has_passed(queue);
        is_held |= queue->holds_retired;
    }
    kp_retired *due = is_held ? NULL : device->retiring;
    if (due)
        device->retiring = NULL;
    atomic_store(&device->has_retired, device->retiring || device->retired);
    return due;
}

void kp_collect(kp_device *device) {
    while (atomic_load(&device->has_retired) && kp_is_running()) {
        pthread_mutex_lock(&device->lock);
        kp_retired *item = try_end_round(device);
        pthread_mutex_unlock(&device->lock);
        if (!item)
            return;
        while (item) {
            kp_retired *next = item->next;
            item->destroy(item);
            item = next;
        }
    }
}

void kp_retire(kp_device *device, kp_retired *item, void (*destroy)(kp_retired *)) {
    item->destroy = destroy;
    pthread_mutex_lock(&device->lock);
    item->next = device->retired;
    device->retired = item;
    atomic_store(&device->has_retired, true);
    pthread_mutex_unlock(&device->lock);
    kp_collect(device);
}
