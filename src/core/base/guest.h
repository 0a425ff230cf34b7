/* Drivers and OpenMP runtimes change the process as they start or compile. This puts it back. */
#ifndef KP_GUEST_H
#define KP_GUEST_H

#include "os/float_mode.h"

#include <sched.h>
#include <stdbool.h>

typedef struct kp_visit {
    kp_float_mode float_mode;
    cpu_set_t cpus[8];
} kp_visit;

/* In between, the thread has the plain floating-point mode, which a driver's new threads inherit. */
void kp_visit_begin(kp_visit *visit);
/* Gives the thread its mode and affinity back, and the process its signal handlers. */
void kp_visit_end(const kp_visit *visit);

#endif
