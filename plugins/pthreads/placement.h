/* Where the pool's members run. */
#ifndef KP_PTHREADS_PLACEMENT_H
#define KP_PTHREADS_PLACEMENT_H

#include "cpu/ranks.h"

#include <hwloc.h>
#include <sched.h>

typedef struct kp_place {
    cpu_set_t cpus; /* empty where the system is left to choose */
    int node;
} kp_place;

/* Cuts the allowed CPUs into `count` places, in the order of the topology, so that neighbours share caches
 * and a NUMA node. With fewer places than CPUs each spans several; with more, none is bound. */
void kp_places_cut(hwloc_topology_t topology, hwloc_const_cpuset_t allowed, int count, kp_place *places);

/* Narrows `allowed` to the whole cores that are a rank's share of it. False, and no change, if there are more
 * ranks than cores. */
bool kp_take_share(hwloc_topology_t topology, kp_share share, hwloc_cpuset_t allowed);

/* The places on this machine, within the process's share of its affinity mask. */
void kp_places_find(int count, kp_place *places);
/* How many workers that share and the quota have room for; 0 if there are more ranks than cores. */
int kp_own_cpus(void);

#endif
