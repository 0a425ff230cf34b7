/* A team of OpenMP threads. The OMP_* variables place them and set how they wait. */
#include "cpu/team.h"
#include "cpu/ranks.h"
#include "cpu/workers.h"

#include <omp.h>
#include <stdlib.h>

static int team_size;

int kp_team_default_size(void) {
    int size = omp_get_max_threads();
    size = size < KP_MAX_WORKERS ? size : KP_MAX_WORKERS;
    if (getenv("OMP_NUM_THREADS"))
        return size;
    /* The runtime follows the affinity mask, but knows no quota and no other ranks. */
    size = kp_within_quota("", size) / kp_find_share().count;
    return size ? size : 1;
}

kp_status kp_team_start(int size) {
    team_size = size;
    return KP_OK;
}

void kp_team_share(kp_range_fn *fn, void *job, kp_idx count) {
#pragma omp parallel num_threads(team_size)
    {
        kp_idx first = kp_part_start(count, omp_get_num_threads(), omp_get_thread_num());
        kp_idx end = kp_part_start(count, omp_get_num_threads(), omp_get_thread_num() + 1);
        if (first < end)
            fn(job, first, end);
    }
}
