/* The pool's threads: one for each place, which ends when it is idle and is started again when there is work.
 */
#ifndef KP_PTHREADS_ROSTER_H
#define KP_PTHREADS_ROSTER_H

#include "placement.h"

/* Each thread is bound to its place, and then calls `serve`. On failure some may be running. */
kp_status kp_roster_start(const kp_place *places, int count, void (*serve)(int place));
/* Returns once every thread has left `serve`. */
void kp_roster_await_end(void);
/* Starts one that has ended, which starts the others. */
void kp_roster_revive(void);

#endif
