/* Each stream is a thread. */
#include "os/thread.h"
#include "sim.h"

#include <stdlib.h>

typedef struct stream {
    object head;
    work *first, *last;
    uint64_t added, done;
    int waiters;
    bool is_destroyed;
    capture_place place;
} stream;

/* One recording of an event. */
typedef struct record {
    int references;
    bool is_done;
    int64_t time_ns;
} record;

typedef struct event {
    object head;
    record *record;
    capture_place place;
} event;

typedef struct marker {
    work head;
    record *record;
    void (*callback)(void *);
    void *user;
} marker;

static void run_first(stream *s) {
    work *w = s->first;
    if (w->run && !sticky_errors[s->head.device]) {
        bool opens = !w->is_callback;
        if (opens)
            open_memory();
        pthread_mutex_unlock(&sim_lock);
        int code = w->run(w);
        pthread_mutex_lock(&sim_lock);
        if (opens)
            close_memory();
        if (code)
            sticky_errors[s->head.device] = code;
    }
    if (w->finish)
        w->finish(w);
    s->first = w->next;
    s->done++;
    free(w);
    pthread_cond_broadcast(&sim_changed);
}

static void *serve(void *argument) {
    stream *s = argument;
    pthread_mutex_lock(&sim_lock);
    while (s->first || s->waiters || !s->is_destroyed) {
        if (s->first)
            run_first(s);
        else
            pthread_cond_wait(&sim_changed, &sim_lock);
    }
    pthread_mutex_unlock(&sim_lock);
    free(s);
    return NULL;
}

capture_place *place_of(void *handle) {
    return &((stream *)handle)->place;
}

int add_work(void *handle, work *added) {
    stream *s = handle;
    if (is_capturing(s->place))
        return capture_work(&s->place, added);
    int code = added->hold ? added->hold(added) : 0;
    if (code) {
        free(added);
        return code;
    }
    *(s->first ? &s->last->next : &s->first) = added;
    s->last = added;
    s->added++;
    return pthread_cond_broadcast(&sim_changed);
}

static int refuse_in_capture(void) {
    return violation(NOT_IN_CAPTURE,
                     "a question about a capturing stream, or about an event that one recorded");
}

static int create_stream(int device, void **out_stream, unsigned flags) {
    if (flags != 1)
        return violation(INVALID_VALUE, "a stream that waits for the legacy one");
    pthread_t thread;
    *out_stream = new_object(STREAM, device, sizeof(stream));
    if (kp_thread_start(&thread, serve, *out_stream))
        abort();
    return pthread_detach(thread);
}

static void *legacy_streams[DEVICES];

void *stream_of(void *handle, int device) {
    /* CUDA also calls it 1. HIP does so only in later releases. */
    if ((uintptr_t)handle > !IS_HIP)
        return handle;
    if (!legacy_streams[device])
        create_stream(device, &legacy_streams[device], 1);
    return legacy_streams[device];
}

bool is_legacy_stream(const void *handle) {
    return handle == legacy_streams[((const object *)handle)->device];
}

static int destroy_stream(stream *s) {
    abandon_capture(s);
    unlist_object(s);
    s->is_destroyed = true;
    return pthread_cond_broadcast(&sim_changed);
}

static int wait_stream(stream *s) {
    if (is_capturing(s->place))
        return refuse_in_capture();
    s->waiters++;
    for (uint64_t position = s->added; s->done < position;)
        pthread_cond_wait(&sim_changed, &sim_lock);
    s->waiters--;
    if (s->is_destroyed)
        pthread_cond_broadcast(&sim_changed);
    return sticky_errors[s->head.device];
}

CALL(cuStreamCreate, hipStreamCreateWithFlags, void **s, unsigned flags) {
    RETURN(NEEDS_DEVICE, create_stream(c.device, s, flags));
}

CALL(cuStreamDestroy_v2, hipStreamDestroy, stream *s) {
    RETURN(UNDOES, WITH(s, STREAM, -1, destroy_stream(s)));
}

CALL(cuStreamSynchronize, hipStreamSynchronize, stream *s) {
    RETURN(FINISHES, WITH_STREAM(s, wait_stream(s)));
}

/* Waiting lets go of the lock, and the list may change meanwhile. */
static int wait_device(int device) {
    for (object *o = objects; o;) {
        stream *s = (stream *)o;
        const bool is_busy = o->kind == STREAM && o->device == device && s->first;
        if (is_busy)
            wait_stream(s);
        o = is_busy ? objects : o->next;
    }
    return sticky_errors[device];
}

CALL(cuCtxSynchronize, hipDeviceSynchronize, void) {
    RETURN(NEEDS_DEVICE, wait_device(c.device));
}

CALL(cuStreamQuery, hipStreamQuery, stream *s) {
    RETURN(NEEDS_DEVICE, WITH_STREAM(s, is_capturing(s->place) ? refuse_in_capture()
                                        : s->first             ? NOT_READY
                                                               : 0));
}

static int add_marker(stream *s, marker m) {
    if (m.record)
        m.record->references++;
    marker *added = allocate(sizeof *added);
    *added = m;
    return add_work(s, &added->head);
}

static int run_callback(work *w) {
    is_in_callback = true;
    ((marker *)w)->callback(((marker *)w)->user);
    is_in_callback = false;
    return 0;
}

CALL(cuLaunchHostFunc, hipLaunchHostFunc, stream *s, void (*callback)(void *), void *user) {
    RETURN(NEEDS_DEVICE,
           WITH_STREAM(
               s, add_marker(s, (marker){{.run = run_callback, .is_callback = true}, NULL, callback, user})));
}

static void drop(record *r) {
    if (r && --r->references == 0)
        free(r);
}

static void await(record *r) {
    while (!r->is_done)
        pthread_cond_wait(&sim_changed, &sim_lock);
    drop(r);
}

static void finish_record(work *w) {
    record *r = ((marker *)w)->record;
    r->is_done = true;
    r->time_ns = kp_now_ns();
    drop(r);
}

static void finish_wait(work *w) {
    await(((marker *)w)->record);
}

static bool is_pending(const event *e) {
    return e->record && !e->record->is_done;
}

static int record_event(event *e, stream *s) {
    if (IS_HIP && is_pending(e))
        return violation(INVALID_VALUE, "a pending event was recorded again");
    drop(e->record);
    e->record = NULL;
    e->place = is_capturing(s->place) ? s->place : (capture_place){0};
    if (e->place.graph)
        return 0;
    e->record = allocate(sizeof *e->record);
    e->record->references = 1;
    return add_marker(s, (marker){.head.finish = finish_record, .record = e->record});
}

static int destroy_event(event *e) {
    unlist_object(e);
    drop(e->record);
    free(e);
    return 0;
}

static int wait_event(const event *e) {
    int device = e->head.device;
    if (e->place.graph)
        return refuse_in_capture();
    if (e->record) {
        e->record->references++;
        await(e->record);
    }
    return sticky_errors[device];
}

static int time_events(float *milliseconds, const event *start, const event *end) {
    if (!start->record || !end->record)
        return violation(INVALID_HANDLE, "the time of an event that was never recorded");
    if (is_pending(start) || is_pending(end))
        return violation(NOT_READY, "the time of a pending event");
    *milliseconds = (float)(end->record->time_ns - start->record->time_ns) * 1e-6F;
    return 0;
}

CALL(cuEventCreate, hipEventCreateWithFlags, void **e, unsigned flags) {
    RETURN(NEEDS_DEVICE, flags > 1 ? violation(INVALID_VALUE, "an event without timing")
                                   : !(*e = new_object(EVENT, c.device, sizeof(event))));
}

CALL(cuEventRecord, hipEventRecord, event *e, stream *s) {
    RETURN(NEEDS_DEVICE, WITH(e, EVENT, c.device, WITH_STREAM(s, record_event(e, s))));
}

CALL(cuEventDestroy_v2, hipEventDestroy, event *e) {
    RETURN(UNDOES, WITH(e, EVENT, -1, destroy_event(e)));
}

CALL(cuEventSynchronize, hipEventSynchronize, event *e) {
    RETURN(FINISHES, WITH(e, EVENT, -1, wait_event(e)));
}

CALL(cuEventQuery, hipEventQuery, event *e) {
    RETURN(NEEDS_DEVICE, WITH(e, EVENT, -1,
                              e->place.graph  ? refuse_in_capture()
                              : is_pending(e) ? NOT_READY
                                              : 0));
}

CALL(cuEventElapsedTime, hipEventElapsedTime, float *milliseconds, event *start, event *end) {
    RETURN(NEEDS_DEVICE,
           WITH(start, EVENT, c.device, WITH(end, EVENT, c.device, time_events(milliseconds, start, end))));
}

static int add_wait(stream *s, const event *e) {
    if (e->place.graph || is_capturing(s->place))
        return capture_wait(&s->place, e->place);
    return e->record ? add_marker(s, (marker){.head.finish = finish_wait, .record = e->record}) : 0;
}

CALL(cuStreamWaitEvent, hipStreamWaitEvent, stream *s, event *e, unsigned flags) {
    RETURN(NEEDS_DEVICE, WITH_STREAM(s, WITH(e, EVENT, -1, flags ? INVALID_VALUE : add_wait(s, e))));
}
