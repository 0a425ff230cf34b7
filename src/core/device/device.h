#ifndef KP_DEVICE_H
#define KP_DEVICE_H

#include "observers.h"

/* An open device stays open for the life of the process: its threads and its driver cannot safely go. */
struct kp_device {
    kp_refs refs;
    kp_device *next;
    kp_backend backend;
    void *native;
    kp_device_info info;
    kp_observers observers;
    kp_status (*trim)(kp_device *device); /* for when the last reference goes */
    bool is_checked;      /* by KPORT_CHECK: it takes checked images, and divides work as a GPU does */
    bool prefers_general; /* by KPORT_GENERAL_ENTRIES */
    bool prefers_elements;

    pthread_mutex_t lock; /* guards the rest, which is for the layers above */
    kp_queue *queues;     /* newest first */
    uint64_t queues_made;
    struct kp_retire_gate *gates;
    struct kp_retired *retiring, *retired; /* in this round, and for the next */
    atomic_bool has_retired, is_lost;
    kp_error loss;
    struct kp_cache *cache;

    size_t live_bytes;        /* under the registry's lock */
    atomic_size_t peak_bytes; /* the most that were ever live */
};

static inline bool kp_has_streams(const kp_device *device) {
    return device->backend.create_stream != NULL;
}

/* The exit handlers that run after kport's may find a driver gone. */
kp_status kp_fail_exiting(const char *backend);
static inline kp_status kp_need_driver(const kp_device *device) {
    return kp_is_running() || !kp_has_streams(device) ? KP_OK : kp_fail_exiting(device->info.backend);
}

kp_status kp_stream_wait(kp_device *device, void *stream);
/* A stream for one job that the caller waits for; NULL on a backend without streams. */
kp_status kp_scratch_stream_open(kp_device *device, void **out_stream);
/* Waits for the job, and returns `status` or else the wait's. */
kp_status kp_scratch_stream_close(kp_device *device, void *stream, kp_status status);

#endif
