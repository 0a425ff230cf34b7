/* Notices fork and exit. */
#include "base.h"

#include <stdlib.h>

_Atomic kp_phase kp_process_phase;

static void on_fork(void) {
    atomic_store(&kp_process_phase, KP_PHASE_FORKED);
}

static void on_exit_begun(void) {
    kp_phase running = KP_PHASE_RUNNING;
    atomic_compare_exchange_strong(&kp_process_phase, &running, KP_PHASE_EXITING);
}

kp_status kp_watch_process(void) {
    if (pthread_atfork(NULL, NULL, on_fork))
        return kp_fail_memory("a fork handler");
    /* This fails once exit has run every handler, and then there is nothing to get ahead of. */
    (void)atexit(on_exit_begun);
    return KP_OK;
}
