#include "on_device.h"
#include "skipping.h"

kp_queue *queue;

void open_queue(kp_queue_kind kind) {
    kp_device *device;
    const kp_status status = kp_device_open(NULL, &device);
    if (status == KP_ERR_UNAVAILABLE)
        skip(kp_last_error());
    check(status);
    check(kp_queue_create(device, kind, &queue));
}

void *copy_in(const void *from, size_t bytes) {
    void *p = kp_alloc(kp_queue_device(queue), KP_MEM_DEVICE, bytes);
    check(p ? kp_copy(queue, p, from, bytes) : kp_last_status());
    return p;
}

void copy_out(void *to, const void *from, size_t bytes) {
    check(kp_copy(queue, to, from, bytes));
}
