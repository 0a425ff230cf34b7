/* Run with KPORT_CHECK=1, this prints a finding for each bug. */
#include "bugs.kp.h"

#include <stdio.h>
#include <stdlib.h>

enum { N = 1000 };

static kp_queue *queue;

static void report(void) {
    if (kp_queue_wait(queue))
        puts(kp_last_error());
}

int main(void) {
    kp_device *device;
    if (!getenv("KPORT_CHECK") || kp_device_open("pthreads", &device) ||
        kp_queue_create(device, KP_QUEUE_ASYNC, &queue)) {
        fprintf(stderr, "%s\n",
                kp_last_status() ? kp_last_error() : "these kernels are wrong; set KPORT_CHECK=1");
        return 1;
    }
    static float on_host[N];
    float *x = kp_alloc(device, KP_MEM_DEVICE, sizeof on_host),
          *y = kp_alloc(device, KP_MEM_DEVICE, sizeof on_host);
    kp_copy(queue, x, on_host, sizeof on_host);

    smooth_launch(queue, kp_over(N), N, x, y);
    report();
    smooth_launch(queue, kp_over(N - 1), N - 1, on_host, y);
    report();
    kp_free(device, y);
    smooth_launch(queue, kp_over(N - 1), N - 1, x, y);
    report();
    reverse_launch(queue, kp_frames(1, 64), x);
    report();
    count_positive_launch(queue, kp_over(N), N, x);
    report();
    normalise_launch(queue, kp_over(N), N, x);
    report();
    clear_rows_launch(queue, kp_frames_nd(KP_VEC(1, 100000), KP_VEC(1)), N, x);
    report();

    kp_free(device, x);
    kp_queue_release(queue);
    kp_device_release(device);
    return 0;
}
