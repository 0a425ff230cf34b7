/* KPORT_CHECK: the core's part. A checked image, and the CPU plugins, do the rest. */
#ifndef KP_CHECK_H
#define KP_CHECK_H

#include "core/launch/workdiv.h"
#include "core/queue/queue.h"

/* limits.c */
/* Gives a CPU's description the limits that both CUDA and HIP allow. */
void kp_limit_as_gpu(kp_device_info *info);
/* Refuses a kernel that is past a limit which no description holds. */
kp_status kp_check_as_gpu(const kp_kernel *kernel);
/* For a launch that was refused: says why the limit is so low, and makes that the queue's error too. */
kp_status kp_note_refusal(kp_queue *queue, const kp_kernel *kernel, kp_status status);

/* reach.c: what memory one launch may touch. */
typedef struct kp_launch_check {
    kp_check services;
    const kp_kernel *kernel;
    const unsigned char *args;
    uint64_t frees;
} kp_launch_check;

/* Sets it up. Without a checked image, this also refuses arguments that point where a GPU could not go. */
kp_status kp_launch_check_start(kp_launch_check *check, const kp_kernel *kernel, const void *args,
                                uint64_t frees);

#endif
