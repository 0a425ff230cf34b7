/* It goes in rounds. A round notes each queue's position, and ends when all have passed theirs; what is
 * retired meanwhile waits for the next round. So retiring allocates nothing, and cannot fail. */
#include "retire.h"

#include <stdlib.h>

/* One for each queue, under the device's lock. */
typedef struct kp_retire_gate {
    struct kp_retire_gate *next;
    kp_queue *queue;
    bool holds_round;
    uint64_t position;
    void *event;
    kp_retired *oldest, *newest; /* these wait for a mark of this queue alone */
} gate;

static bool has_passed(gate *g) {
    kp_queue *queue = g->queue;
    kp_device *device = queue->device;
    if (atomic_load(&queue->executed) < g->position)
        return false;
    if (!kp_has_streams(device))
        return true;
    bool is_done = false;
    kp_status status = atomic_load(&queue->has_outside_work)
                           ? KP_OK
                           : device->backend.query_stream(device->native, queue->stream, &is_done);
    /* A stream that is never idle still gets past an event. */
    if (!status && !is_done && !g->event)
        status = device->backend.record_event(device->native, queue->stream, &g->event);
    else if (!status && !is_done)
        status = device->backend.query_event(device->native, g->event, &is_done);
    is_done |= status == KP_ERR_DEVICE_LOST;
    if (is_done && g->event) {
        device->backend.destroy_event(device->native, g->event);
        g->event = NULL;
    }
    return is_done;
}

/* Returns what the round that it ends had held, or NULL. */
static kp_retired *try_end_round(kp_device *device) {
    if (!device->retiring) {
        device->retiring = device->retired;
        device->retired = NULL;
        for (gate *g = device->gates; g; g = g->next) {
            g->holds_round = device->retiring != NULL;
            g->position = atomic_load(&g->queue->pushed);
        }
    }
    bool is_held = false;
    for (gate *g = device->gates; g; g = g->next) {
        g->holds_round = g->holds_round && !has_passed(g);
        is_held |= g->holds_round;
    }
    kp_retired *due = is_held ? NULL : device->retiring;
    if (due)
        device->retiring = NULL;
    return due;
}

static kp_retired *take_due(kp_device *device) {
    pthread_mutex_lock(&device->lock);
    kp_retired *due = try_end_round(device);
    bool has_more = device->retiring || device->retired;
    for (gate *g = device->gates; g; g = g->next) {
        for (kp_retired *item; (item = g->oldest) && kp_mark_is_done(item->after); due = item) {
            g->oldest = item->next;
            item->next = due;
        }
        has_more |= g->oldest != NULL;
    }
    atomic_store(&device->has_retired, has_more);
    pthread_mutex_unlock(&device->lock);
    return due;
}

static void destroy_all(kp_retired *item) {
    while (item) {
        kp_retired *next = item->next;
        kp_mark_release(item->after);
        item->destroy(item);
        item = next;
    }
}

/* What is destroyed may retire more, as deep as graphs are nested, so that is left to the loop in hand. */
void kp_collect(kp_device *device) {
    static _Thread_local const kp_device *collecting;
    if (!atomic_load(&device->has_retired) || collecting == device)
        return;
    const kp_device *outer = collecting;
    collecting = device;
    for (kp_retired *due; atomic_load(&device->has_retired) && kp_is_running() && (due = take_due(device));)
        destroy_all(due);
    collecting = outer;
}

void kp_retire(kp_device *device, kp_retired *item, void (*destroy)(kp_retired *)) {
    pthread_mutex_lock(&device->lock);
    *item = (kp_retired){device->retired, destroy, NULL};
    device->retired = item;
    atomic_store(&device->has_retired, true);
    pthread_mutex_unlock(&device->lock);
    kp_collect(device);
}

static gate **link_to(const kp_queue *queue) {
    gate **link = &queue->device->gates;
    while (*link && (*link)->queue != queue)
        link = &(*link)->next;
    return link;
}

void kp_retire_after(kp_mark *mark, kp_retired *item, void (*destroy)(kp_retired *)) {
    kp_device *device = mark->queue->device;
    *item = (kp_retired){NULL, destroy, mark};
    pthread_mutex_lock(&device->lock);
    gate *g = *link_to(mark->queue);
    if (g) {
        *(g->oldest ? &g->newest->next : &g->oldest) = item;
        g->newest = item;
        atomic_store(&device->has_retired, true);
    }
    pthread_mutex_unlock(&device->lock);
    if (g)
        kp_collect(device);
    else if (kp_is_running())
        destroy_all(item);
}

kp_status kp_retire_join(kp_queue *queue) {
    kp_device *device = queue->device;
    gate *g = malloc(sizeof *g);
    if (!g)
        return kp_fail_memory("a queue");
    pthread_mutex_lock(&device->lock);
    *g = (gate){device->gates, .queue = queue};
    device->gates = g;
    pthread_mutex_unlock(&device->lock);
    return KP_OK;
}

void kp_retire_leave(kp_queue *queue) {
    kp_device *device = queue->device;
    pthread_mutex_lock(&device->lock);
    gate **link = link_to(queue), *g = *link;
    if (g)
        *link = g->next;
    pthread_mutex_unlock(&device->lock);
    if (!g)
        return;
    if (g->event)
        device->backend.destroy_event(device->native, g->event);
    destroy_all(g->oldest);
    free(g);
    kp_collect(device);
}
