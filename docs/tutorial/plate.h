/* plate.h: what each step's host program uses */
#include <kport/algorithms.h>
#include <stdio.h>
#include <stdlib.h>

enum { SIDE = 256, CELLS = SIDE * SIDE, BYTES = CELLS * sizeof(float) };

static inline void check(kp_status status) {
    if (status != KP_OK) {
        fprintf(stderr, "%s\n", kp_last_error());
        exit(1);
    }
}

static inline kp_queue *open_queue(void) {
    kp_device *device = NULL;
    kp_queue *queue = NULL;
    check(kp_device_open(NULL, &device));
    check(kp_queue_create(device, KP_QUEUE_ASYNC, &queue));
    return queue;
}

static inline void *zeros(kp_queue *queue, size_t bytes) {
    void *memory = kp_queue_alloc(queue, KP_MEM_DEVICE, bytes);
    check(memory ? kp_memset(queue, memory, 0, bytes) : kp_last_status());
    return memory;
}

static inline void fetch(kp_queue *queue, void *to, const void *from, size_t bytes) {
    check(kp_copy(queue, to, from, bytes));
    check(kp_queue_wait(queue));
}
