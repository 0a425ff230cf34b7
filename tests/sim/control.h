/* What tests ask of a simulated driver, through dlsym(). */
#ifndef KP_SIM_CONTROL_H
#define KP_SIM_CONTROL_H

#include <stdbool.h>

typedef struct kp_sim_control {
    /* A broken contract aborts the process, unless this is set; then it is kept for take_violation(). */
    bool tolerates;
    const char *(*take_violation)(void);
    /* Fails the call that many calls from now. Returns how many of the last order were still to go. */
    long (*fail_call)(long calls_before);
    /* Allocations, modules, streams and events. */
    long (*live_objects)(void);
} kp_sim_control;

#endif
