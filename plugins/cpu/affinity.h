/* The CPUs that the process may use. */
#ifndef KP_CPU_AFFINITY_H
#define KP_CPU_AFFINITY_H

#include <sched.h>

typedef struct kp_cpus {
    cpu_set_t sets[8]; /* one mask, for a kernel that was built for many CPUs */
} kp_cpus;

/* The main thread's mask, as it was before an OpenMP runtime bound that thread. Empty on failure. */
void kp_find_process_cpus(kp_cpus *out);
/* The second gives a thread of kport's the CPUs that the first found. It would else share the place of the
 * thread that started it. */
void kp_remember_process_cpus(void);
void kp_unbind_this_thread(void);

#endif
