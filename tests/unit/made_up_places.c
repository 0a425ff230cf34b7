/* In place of placement.c: unbound places, in NUMA nodes of one size. */
#include "made_up_places.h"
#include "pthreads/placement.h"

int places_in_node = 1 << 20;

void kp_places_find(int count, kp_place *places) {
    for (int i = 0; i < count; i++)
        places[i] = (kp_place){.node = i / places_in_node};
}

/* So that no thread spins. */
int kp_own_cpus(void) {
    return 1;
}

static kp_status return_status(kp_status status, const char *format, ...) {
    (void)format;
    return status;
}

const kp_core *kp_services = &(const kp_core){.fail = return_status};
