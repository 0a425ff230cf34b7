/* The host's side of kp_assert and kp_printf. */
#ifndef KP_REPORT_H
#define KP_REPORT_H

#include "queue.h"

/* Runs a launch that may write to the queue's report. */
kp_status kp_launch_reporting(kp_queue *queue, kp_dispatch *dispatch);
bool kp_report_is_unread(kp_queue *queue);
/* Prints what kernels printed, and notes and returns their first failed assertion. */
kp_status kp_report_read(kp_queue *queue);
void kp_report_destroy(kp_queue *queue);

#endif
