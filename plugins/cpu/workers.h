/* How many CPU workers this process should have. */
#ifndef KP_CPU_WORKERS_H
#define KP_CPU_WORKERS_H

#include "common.h"

enum { KP_MAX_WORKERS = 1023 };

/* KPORT_THREADS, or 0 where it is not set. */
kp_status kp_requested_workers(int *out_count);
/* The CPUs in the process's affinity mask. */
int kp_allowed_cpus(void);
/* `cpus`, or fewer if a cgroup has a quota. The files are looked for under `root`, which is "" but in tests.
 */
int kp_within_quota(const char *root, int cpus);

#endif
