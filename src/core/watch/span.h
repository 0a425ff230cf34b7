/* A span is the time that one command took, for KPORT_TRACE and KPORT_PROFILE. */
#ifndef KP_SPAN_H
#define KP_SPAN_H

#include "core/base/settings.h"
#include "core/queue/queue.h"

typedef enum kp_span_kind { KP_SPAN_KERNEL, KP_SPAN_COPY, KP_SPAN_FILL, KP_SPAN_HOST } kp_span_kind;

typedef struct kp_span kp_span;

/* What a queue's `observed` points to, under the spans' lock. */
typedef struct kp_timeline {
    struct kp_timeline *next;
    kp_queue *queue;
    kp_span *oldest, *newest; /* still on the stream */
    void *anchor;             /* an event that came at `anchor_ns` */
    int64_t anchor_ns;
    uint64_t trace_id;
    int device_trace_id;
} kp_timeline;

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
/* NULL if there is no memory, or the driver refuses. */
kp_span *kp_span_create(kp_queue *queue, kp_span_kind kind, const char *name, const char *place,
                        size_t bytes);
void kp_span_close(void *token, kp_status status);
/* Records the queue's spans that its stream has finished. */
void kp_spans_collect(kp_queue *queue);
/* For a queue that ends. */
void kp_spans_forget(kp_queue *queue);

/* trace.c and profile.c: the caller holds the spans' lock. */
kp_status kp_trace_open(const char *path);
void kp_trace_add(const kp_span *span);
void kp_trace_flush(bool is_last);
void kp_profile_add(const kp_span *span);
void kp_profile_print(void);

#endif
