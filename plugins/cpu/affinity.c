#include "affinity.h"

#include <dlfcn.h>
#include <limits.h>
#include <link.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

typedef struct search {
    int left_to_skip;
    char path[PATH_MAX];
} search;

/* Python's wheels bring copies under names such as libgomp-a34b3233.so.1. */
static int find_runtime(struct dl_phdr_info *library, size_t size, void *argument) {
    (void)size;
    search *s = argument;
    const char *name = basename(library->dlpi_name);
    if (!(strstr(name, "libgomp") || strstr(name, "libomp") || strstr(name, "libiomp")) || s->left_to_skip--)
        return 0;
    snprintf(s->path, sizeof s->path, "%s", library->dlpi_name);
    return 1;
}

static void add_places(void *runtime, kp_cpus *cpus) {
    int (*count_places)(void), (*count_cpus)(int place);
    void (*list_cpus)(int place, int *ids);
    *(void **)&count_places = dlsym(runtime, "omp_get_num_places");
    *(void **)&count_cpus = dlsym(runtime, "omp_get_place_num_procs");
    *(void **)&list_cpus = dlsym(runtime, "omp_get_place_proc_ids");
    for (int place = 0; count_places && count_cpus && list_cpus && place < count_places(); place++) {
        int ids[CPU_SETSIZE], count = count_cpus(place);
        if (count > CPU_SETSIZE)
            continue;
        list_cpus(place, ids);
        for (int i = 0; i < count; i++)
            CPU_SET_S((size_t)ids[i], sizeof *cpus, cpus->sets);
    }
}

void kp_find_process_cpus(kp_cpus *out) {
    memset(out, 0, sizeof *out);
    /* Not the calling thread's, which a framework may have pinned. */
    sched_getaffinity(getpid(), sizeof *out, out->sets);
    if (!getenv("OMP_PROC_BIND") && !getenv("OMP_PLACES") && !getenv("GOMP_CPU_AFFINITY") &&
        !getenv("KMP_AFFINITY"))
        return;
    search s;
    for (int known = 0; s.left_to_skip = known, dl_iterate_phdr(find_runtime, &s); known++) {
        void *runtime = dlopen(s.path, RTLD_LAZY | RTLD_NOLOAD);
        if (runtime) {
            add_places(runtime, out);
            dlclose(runtime);
        }
    }
}

static kp_cpus at_open;

void kp_remember_process_cpus(void) {
    kp_find_process_cpus(&at_open);
}

void kp_unbind_this_thread(void) {
    sched_setaffinity(0, sizeof at_open, at_open.sets);
}
