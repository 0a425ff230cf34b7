/* A span is the time that one command took, for KPORT_TRACE and KPORT_PROFILE. */
#ifndef KP_SPAN_H
#define KP_SPAN_H

#include "core/base/settings.h"
#include "core/queue/queue.h"

typedef enum kp_span_kind { KP_SPAN_KERNEL, KP_SPAN_COPY, KP_SPAN_FILL, KP_SPAN_HOST } kp_span_kind;

struct kp_span {
    kp_span *next;
    kp_queue *queue;
    kp_span_kind kind;
    bool has_failed;
    size_t bytes;
    kp_workdiv div;    /* of a kernel */
    const char *place; /* likewise; it lies behind the name */
    void *first_event, *last_event;
    int64_t start_ns, end_ns;
    char name[];
};

/* Opens the trace, the first time that the settings ask for it. */
kp_status kp_spans_start(const kp_settings *settings);
/* At exit. What has not finished by then is left out. */
void kp_spans_finish(void);

kp_span *kp_span_create(kp_queue *queue, kp_span_kind kind, const char *name, const char *place,
                        size_t bytes);
void kp_span_close(kp_span *span, bool has_failed);
/* Records the queue's spans that its stream has finished. */
void kp_spans_collect(kp_queue *queue);
/* For a queue that ends. */
void kp_spans_forget(kp_queue *queue);

/* These two go around the work, inside a command. The span is NULL if nobody asked for it. */
static inline kp_span *kp_span_begin(kp_queue *queue, kp_span_kind kind, const char *name, size_t bytes) {
    return queue->device->is_timed ? kp_span_create(queue, kind, name, "", bytes) : NULL;
}

static inline kp_status kp_span_end(kp_span *span, kp_status status) {
    if (span)
        kp_span_close(span, status != KP_OK);
    return status;
}

/* trace.c and profile.c: the caller holds the spans' lock. */
kp_status kp_trace_open(const char *path);
void kp_trace_add(const kp_span *span);
void kp_trace_flush(bool is_last);
void kp_profile_add(const kp_span *span);
void kp_profile_print(void);

#endif
