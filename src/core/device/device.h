#ifndef KP_DEVICE_H
#define KP_DEVICE_H

#include "core/base/base.h"

/* Something to destroy once every queue of a device has passed its present position. */
typedef struct kp_retired {
    struct kp_retired *next;
    void (*destroy)(struct kp_retired *);
} kp_retired;

typedef struct kp_allocation kp_allocation;
enum { KP_MEM_KINDS = 3, KP_SIZE_CLASSES = 256 };

/* An open device stays open for the life of the process: its threads and its driver cannot safely go. */
struct kp_device {
    kp_refs refs;
    kp_device *next;
    kp_backend backend;
    void *native;
    kp_device_info info;
    bool is_checked, is_logged, is_timed; /* by KPORT_CHECK; KPORT_LOG; KPORT_TRACE or KPORT_PROFILE */
    bool prefers_general;                 /* by KPORT_GENERAL_ENTRIES */
    bool prefers_elements;
    int trace_id; /* under the spans' lock */

    pthread_mutex_t lock; /* guards the rest */
    kp_queue *queues;     /* newest first */
    uint64_t queues_made;
    kp_retired *retiring; /* these wait for each queue's retire_position */
    kp_retired *retired;  /* these wait for the next round */
    atomic_bool has_retired, is_lost;
    kp_error loss;
    struct kp_bin {
        kp_allocation *oldest, *newest;
    } cache[KP_MEM_KINDS][KP_SIZE_CLASSES];
};

static inline bool kp_has_streams(const kp_device *device) {
    return device->backend.create_stream != NULL;
}

kp_status kp_stream_wait(kp_device *device, void *stream);
/* A stream for one job that the caller waits for; NULL on a backend without streams. */
kp_status kp_scratch_stream_open(kp_device *device, void **out_stream);
/* Waits for the job, and returns `status` or else the wait's. */
kp_status kp_scratch_stream_close(kp_device *device, void *stream, kp_status status);

/* retire.c */
void kp_retire(kp_device *device, kp_retired *item, void (*destroy)(kp_retired *));
/* Destroys what is due. It never waits for a queue. */
void kp_collect(kp_device *device);

#endif
