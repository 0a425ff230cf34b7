#ifndef KP_CPU_SCHEDULE_H
#define KP_CPU_SCHEDULE_H

#include "team.h"

#include <stdatomic.h>

/* Parses OMP_SCHEDULE's form, `[modifier:]kind[,chunk]`. NULL and "" are KP_SCHEDULE_AUTO. */
kp_status kp_schedule_parse(const char *text, kp_schedule *out_schedule);

/* Deals `0..count-1` out to a team of `workers`, as OpenMP's schedules do. */
kp_status kp_schedule_run(kp_schedule schedule, int workers, atomic_bool *was_brief, kp_range_fn *fn,
                          void *job, kp_idx count);

#endif
