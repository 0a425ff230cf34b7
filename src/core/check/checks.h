/* KPORT_CHECK: the core's part. A checked image, and the CPU plugins, do the rest. */
#ifndef KP_CHECK_H
#define KP_CHECK_H

#include "core/base/settings.h"
#include "core/launch/workdiv.h"

/* install.c */
kp_status kp_install_checks(const kp_settings *settings, kp_device *device);

/* limits.c */
/* Gives a CPU's description the limits that both CUDA and HIP allow. */
void kp_limit_as_gpu(kp_device_info *info);
/* Refuses a kernel that is past a limit which no description holds. */
kp_status kp_check_as_gpu(const kp_kernel *kernel);
/* For a launch that was refused: says why the limit is so low, and makes that the queue's error too. */
kp_status kp_note_refusal(kp_queue *queue, const kp_kernel *kernel, kp_status status);

/* reach.c: tells the plugin what memory the launch may touch. Without a checked image, it also refuses
 * arguments that point where a GPU could not go. */
kp_status kp_start_checked_launch(kp_queue *queue, const kp_launch_command *command);

#endif
