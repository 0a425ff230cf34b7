/* Two members of the pool write one word. TSan must say so, or its silence elsewhere means nothing. */
#include "cpu/team.h"

#include <stdatomic.h>

const kp_core *kp_services;
static volatile kp_idx unguarded;

static void race(void *job, kp_idx first, kp_idx end) {
    atomic_int *arrived = job;
    atomic_fetch_add_explicit(arrived, 1, memory_order_relaxed);
    while (atomic_load_explicit(arrived, memory_order_relaxed) < 2)
        unguarded = first;
    unguarded = end;
}

int main(void) {
    atomic_int arrived = 0;
    if (kp_team_start(2) == KP_OK)
        kp_team_share(race, &arrived, 2);
    return 0;
}
