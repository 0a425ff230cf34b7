/* Times commands: by the host's clock where they run on the host, and else between two of the driver's
 * events. */
#include "span.h"
#include "os/thread.h"

#include <stdlib.h>
#include <string.h>

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static bool traces, profiles;
static kp_timeline *timelines;

static void destroy_event(kp_device *device, void *event) {
    if (event)
        device->backend.destroy_event(device->native, event);
}

static void discard(kp_span *span) {
    destroy_event(span->queue->device, span->first_event);
    destroy_event(span->queue->device, span->last_event);
    free(span);
}

static void record(kp_span *span) {
    if (traces)
        kp_trace_add(span);
    if (profiles)
        kp_profile_add(span);
    discard(span);
}

/* An event whose time on the host's clock is known. It is on an idle stream, so nothing delays it. */
static void drop_anchor(kp_timeline *timing) {
    kp_device *device = timing->queue->device;
    void *stream, *event = NULL;
    if (kp_scratch_stream_open(device, &stream))
        return;
    if (!device->backend.record_event(device->native, stream, &event) &&
        !device->backend.wait_event(device->native, event)) {
        timing->anchor_ns = kp_now_ns();
        timing->anchor = event;
    } else {
        destroy_event(device, event);
    }
    kp_scratch_stream_close(device, stream, KP_OK);
}

/* Drivers give times as floats, so each is taken from the end of the span before. */
static bool read_times(kp_span *span) {
    kp_timeline *timing = span->queue->observed;
    kp_device *device = span->queue->device;
    double gap = 0, length = 0;
    if (device->backend.time_events(device->native, timing->anchor, span->first_event, &gap) ||
        device->backend.time_events(device->native, span->first_event, span->last_event, &length))
        return false;
    span->start_ns = timing->anchor_ns + (int64_t)(gap * 1e9 + 0.5);
    timing->anchor_ns = span->end_ns = span->start_ns + (int64_t)(length * 1e9 + 0.5);
    destroy_event(device, timing->anchor);
    timing->anchor = span->last_event;
    span->last_event = NULL;
    return true;
}

static void collect(kp_timeline *timing) {
    kp_device *device = timing->queue->device;
    for (kp_span *span; (span = timing->oldest);) {
        bool is_done = false,
             is_lost = device->backend.query_event(device->native, span->last_event, &is_done);
        if (!is_done && !is_lost)
            return;
        timing->oldest = span->next;
        if (!is_lost && read_times(span))
            record(span);
        else
            discard(span);
    }
}

/* A driver's refusal costs only the span, and is not the program's error. */
static void enter(kp_error *before) {
    kp_error_save(before);
    pthread_mutex_lock(&lock);
}

static void leave(const kp_error *before) {
    pthread_mutex_unlock(&lock);
    kp_error_restore(before);
}

static kp_timeline *timeline_of(kp_queue *queue) {
    kp_timeline *timing = queue->observed ? NULL : malloc(sizeof *timing);
    if (timing) {
        *timing = (kp_timeline){timelines, .queue = queue};
        queue->observed = timelines = timing;
    }
    return queue->observed;
}

static bool begin(kp_span *span) {
    kp_queue *queue = span->queue;
    kp_device *device = queue->device;
    kp_timeline *timing = timeline_of(queue);
    if (!timing || !kp_has_streams(device) || span->kind == KP_SPAN_HOST)
        return timing != NULL;
    if (!timing->anchor)
        drop_anchor(timing);
    collect(timing);
    return timing->anchor && !device->backend.record_event(device->native, queue->stream, &span->first_event);
}

kp_span *kp_span_create(kp_queue *queue, kp_span_kind kind, const char *name, const char *place,
                        size_t bytes) {
    size_t name_bytes = strlen(name) + 1, place_bytes = strlen(place) + 1;
    kp_span *span = malloc(sizeof *span + name_bytes + place_bytes);
    if (!span)
        return NULL;
    *span = (kp_span){.queue = queue, .kind = kind, .bytes = bytes};
    memcpy(span->name, name, name_bytes);
    span->place = memcpy(span->name + name_bytes, place, place_bytes);
    kp_error before;
    enter(&before);
    bool has_begun = begin(span);
    leave(&before);
    span->start_ns = kp_now_ns();
    if (has_begun)
        return span;
    free(span);
    return NULL;
}

void kp_span_close(void *token, kp_status status) {
    kp_span *span = token;
    kp_queue *queue = span->queue;
    kp_device *device = queue->device;
    span->end_ns = kp_now_ns();
    span->has_failed = status != KP_OK;
    kp_error before;
    enter(&before);
    if (!span->first_event) {
        record(span);
    } else if (device->backend.record_event(device->native, queue->stream, &span->last_event)) {
        discard(span);
    } else {
        kp_timeline *timing = queue->observed;
        *(timing->oldest ? &timing->newest->next : &timing->oldest) = span;
        timing->newest = span;
    }
    leave(&before);
}

void kp_spans_collect(kp_queue *queue) {
    kp_error before;
    enter(&before);
    if (queue->observed)
        collect(queue->observed);
    if (traces)
        kp_trace_flush(false);
    leave(&before);
}

static void forget(kp_timeline *timing) {
    collect(timing);
    for (kp_span *span; (span = timing->oldest); discard(span))
        timing->oldest = span->next;
    kp_timeline **link = &timelines;
    while (*link != timing)
        link = &(*link)->next;
    *link = timing->next;
    destroy_event(timing->queue->device, timing->anchor);
    free(timing);
}

void kp_spans_forget(kp_queue *queue) {
    kp_error before;
    enter(&before);
    if (queue->observed)
        forget(queue->observed);
    queue->observed = NULL;
    leave(&before);
}

/* What has not finished by now is left out. */
static void finish(void) {
    if (atomic_load(&kp_process_phase) == KP_PHASE_FORKED)
        return;
    pthread_mutex_lock(&lock);
    for (kp_timeline *timing = timelines; timing && (traces || profiles); timing = timing->next)
        collect(timing);
    if (traces)
        kp_trace_flush(true);
    if (profiles)
        kp_profile_print();
    traces = profiles = false;
    pthread_mutex_unlock(&lock);
}

kp_status kp_spans_start(const kp_settings *settings) {
    pthread_mutex_lock(&lock);
    kp_status status = settings->trace_path && !traces ? kp_trace_open(settings->trace_path) : KP_OK;
    traces |= settings->trace_path && !status;
    profiles |= settings->profiles;
    pthread_mutex_unlock(&lock);
    /* Once for each device, so that it runs before the exit handlers of every driver. */
    if (!status)
        (void)atexit(finish);
    return status;
}
