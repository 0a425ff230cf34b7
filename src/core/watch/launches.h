#ifndef KP_WATCH_LAUNCHES_H
#define KP_WATCH_LAUNCHES_H

#include "core/launch/workdiv.h"
#include "span.h"

/* Logs a launch's division, and begins its span, as far as each was asked for. */
kp_span *kp_watch_launch(kp_queue *queue, const kp_kernel *kernel, const kp_dispatch *dispatch,
                         const unsigned char *args);

#endif
