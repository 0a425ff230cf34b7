#include "placement.h"
#include "cpu/affinity.h"
#include "cpu/workers.h"

#include <stdlib.h>
#include <string.h>

static int node_of(hwloc_topology_t topology, hwloc_const_cpuset_t cpus) {
    for (hwloc_obj_t node = NULL; (node = hwloc_get_next_obj_by_type(topology, HWLOC_OBJ_NUMANODE, node));)
        if (hwloc_bitmap_isset(node->cpuset, (unsigned)hwloc_bitmap_first(cpus)))
            return (int)node->logical_index;
    return 0;
}

void kp_places_cut(hwloc_topology_t topology, hwloc_const_cpuset_t allowed, int count, kp_place *places) {
    memset(places, 0, (size_t)count * sizeof *places);
    if (hwloc_topology_restrict(topology, allowed, HWLOC_RESTRICT_FLAG_REMOVE_CPULESS) ||
        count > hwloc_get_nbobjs_by_type(topology, HWLOC_OBJ_PU))
        return;
    hwloc_cpuset_t *sets = (hwloc_cpuset_t *)calloc((size_t)count, sizeof(hwloc_cpuset_t));
    hwloc_obj_t root = hwloc_get_root_obj(topology);
    if (sets)
        hwloc_distrib(topology, &root, 1, sets, (unsigned)count, INT_MAX, 0);
    for (int i = 0; sets && i < count; i++) {
        for (int cpu = -1; sets[i] && (cpu = hwloc_bitmap_next(sets[i], cpu)) >= 0 && cpu < CPU_SETSIZE;)
            CPU_SET((size_t)cpu, &places[i].cpus);
        places[i].node = sets[i] ? node_of(topology, sets[i]) : 0;
        hwloc_bitmap_free(sets[i]);
    }
    free((void *)sets);
}

bool kp_take_share(hwloc_topology_t topology, kp_share share, hwloc_cpuset_t allowed) {
    int depth = hwloc_get_type_or_below_depth(topology, HWLOC_OBJ_CORE), cores = 0;
    hwloc_obj_t core = NULL;
    while ((core = hwloc_get_next_obj_covering_cpuset_by_depth(topology, allowed, depth, core)))
        cores++;
    if (share.count > cores)
        return false;
    int first = cores * share.index / share.count, end = cores * (share.index + 1) / share.count;
    for (int i = 0; (core = hwloc_get_next_obj_covering_cpuset_by_depth(topology, allowed, depth, core)); i++)
        if (i < first || i >= end)
            hwloc_bitmap_andnot(allowed, allowed, core->cpuset);
    return true;
}

/* Returns how many CPUs are this process's, or 0, and cuts them into places unless `count` is 0. Placement
 * only helps speed, so a failure leaves the pool unbound. */
static int survey(kp_share share, int count, kp_place *places) {
    kp_cpus mask;
    kp_find_process_cpus(&mask);
    hwloc_topology_t topology;
    if (CPU_COUNT(mask.sets) != CPU_COUNT_S(sizeof mask, mask.sets) || hwloc_topology_init(&topology))
        return 0;
    /* That component visits each CPU in turn, which is slow and moves the caller. */
    hwloc_topology_set_components(topology, HWLOC_TOPOLOGY_COMPONENTS_FLAG_BLACKLIST, "x86");
    hwloc_cpuset_t allowed = hwloc_bitmap_alloc();
    for (unsigned cpu = 0; allowed && cpu < CPU_SETSIZE; cpu++)
        if (CPU_ISSET(cpu, mask.sets))
            hwloc_bitmap_set(allowed, cpu);
    bool has_share = allowed && !hwloc_topology_load(topology) && kp_take_share(topology, share, allowed);
    int cpus = has_share ? hwloc_bitmap_weight(allowed) : 0;
    if (has_share && count)
        kp_places_cut(topology, allowed, count, places);
    hwloc_bitmap_free(allowed);
    hwloc_topology_destroy(topology);
    return cpus;
}

void kp_places_find(int count, kp_place *places) {
    memset(places, 0, (size_t)count * sizeof *places);
    if (count > 1)
        survey(kp_find_share(), count, places);
}

int kp_own_cpus(void) {
    kp_share share = kp_find_share();
    int all = kp_allowed_cpus(), usable = kp_within_quota("", all);
    if (share.count == 1)
        return usable;
    int own = survey(share, 0, NULL);
    return usable < all && usable / share.count < own ? usable / share.count : own;
}
