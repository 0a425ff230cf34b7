/* Loads the blob that BLOB names, and runs its kernels as a program of its release would. */
#ifndef KP_RUNNING_H
#define KP_RUNNING_H

#include "testing.h"

#include <kport/kport.h>
#include <stdio.h>
#include <stdlib.h>

enum { N = 64 };

static kp_device *device;
static kp_queue *queue;
static kp_module *module;
static int32_t *x, host[N];

__attribute__((constructor)) static void open_all(void) {
    if (kp_device_open(NULL, &device) || kp_queue_create(device, KP_QUEUE_ASYNC, &queue) ||
        kp_module_load_file(device, BLOB, &module) || !(x = kp_alloc(device, KP_MEM_DEVICE, sizeof host)))
        exit(fprintf(stderr, "%s\n", kp_last_error()) != 0);
}

/* `x` starts as 100, 101 and so on, and ends up in `host`. */
static kp_status run(const char *name, kp_launch launch, size_t count, const void *const *args,
                     const size_t *sizes) {
    kp_kernel *kernel;
    for (int i = 0; i < N; i++)
        host[i] = 100 + i;
    assert_ok(kp_module_kernel(module, name, &kernel));
    assert_ok(kp_copy(queue, x, host, sizeof host));
    kp_status status = kp_enqueue_kernel(queue, kernel, &launch, count, args, sizes);
    kp_kernel_release(kernel);
    assert_ok(kp_copy(queue, host, x, sizeof host));
    kp_status waited = kp_queue_wait(queue);
    return status ? status : waited;
}

static kp_status run_on_x(const char *name, kp_launch launch) {
    return run(name, launch, 1, (const void *[]){(void *)&x}, (size_t[]){sizeof x});
}

#endif
