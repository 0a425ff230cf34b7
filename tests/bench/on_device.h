/* The device and the memory of the contenders that use kport. */
#ifndef KP_BENCH_ON_DEVICE_H
#define KP_BENCH_ON_DEVICE_H

#include "contender.h"

#include <kport/kport.h>

extern kp_queue *queue;

void open_queue(kp_queue_kind kind);

static inline void check(kp_status status) {
    if (status)
        give_up(kp_last_error());
}

#endif
