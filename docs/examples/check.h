/* The examples give up at the first error. */
#ifndef CHECK_H
#define CHECK_H

#include <kport/kport.h>

#include <stdio.h>
#include <stdlib.h>

static inline void check(kp_status status) {
    if (status != KP_OK) {
        fprintf(stderr, "%s\n", kp_last_error());
        exit(1);
    }
}

static inline void *checked(void *allocated) {
    check(allocated ? KP_OK : kp_last_status());
    return allocated;
}

/* The queue keeps its device alive. */
static inline kp_queue *open_queue(const char *selector) {
    kp_device *device;
    kp_queue *queue;
    check(kp_device_open(selector, &device));
    check(kp_queue_create(device, KP_QUEUE_ASYNC, &queue));
    kp_device_release(device);
    return queue;
}

#endif
