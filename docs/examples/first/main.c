#include "saxpy.kp.h"

#include <stdio.h>

enum { N = 1000 };

static int fail(void) {
    fprintf(stderr, "%s\n", kp_last_error());
    return 1;
}

int main(void) {
    static float host_x[N], host_y[N];
    for (int i = 0; i < N; i++)
        host_x[i] = host_y[i] = (float)i;

    kp_device *device;
    kp_queue *queue;
    if (kp_device_open(NULL, &device) || kp_queue_create(device, KP_QUEUE_ASYNC, &queue))
        return fail();
    size_t bytes = sizeof host_x;
    float *x = kp_alloc(device, KP_MEM_DEVICE, bytes), *y = kp_alloc(device, KP_MEM_DEVICE, bytes);
    if (!x || !y || kp_copy(queue, x, host_x, bytes) || kp_copy(queue, y, host_y, bytes) ||
        saxpy_launch(queue, kp_over(N), N, 2.0F, x, y) || kp_copy(queue, host_y, y, bytes) ||
        kp_queue_wait(queue))
        return fail();
    printf("y[%d] = %g on %s\n", N - 1, host_y[N - 1], kp_device_backend(device));

    kp_free(device, x);
    kp_free(device, y);
    kp_queue_release(queue);
    kp_device_release(device);
    return 0;
}
