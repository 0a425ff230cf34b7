/* What tests ask of a simulated driver, through dlsym(). */
#ifndef KP_SIM_CONTROL_H
#define KP_SIM_CONTROL_H

#include <stdbool.h>
#include <stdint.h>

/* What launches have executed. These are counts, and say nothing of time. */
typedef struct kp_sim_counts {
    uint64_t instructions; /* once for each warp */
    /* Of global memory, read and then written. An atomic is both. A sector is 32 aligned bytes, and counts
     * once for each instruction of a warp that touches it. */
    uint64_t bytes[2], sectors[2];
    uint64_t bank_conflicts; /* passes over shared memory's 32 banks, beyond the fewest for that width */
} kp_sim_counts;

typedef struct kp_sim_control {
    /* A broken contract aborts the process, unless this is set; then it is kept for take_violation(). */
    bool tolerates;
    const char *(*take_violation)(void);
    /* Fails the call that many calls from now. Returns how many of the last order were still to go. */
    long (*fail_call)(long calls_before);
    /* Allocations, modules, streams, events and graphs. */
    long (*live_objects)(void);
    /* Of the launches that have ended since the last call. */
    void (*take_counts)(kp_sim_counts *out);
    long graph_launches;
} kp_sim_control;

#endif
