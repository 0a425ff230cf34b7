#include "gpu.h"
#include "kportcc/link/long_doubles.h"

void disguise_long_doubles(unit *u) {
    values entries = {0};
    FOR_EACH(k, u->program->kernels)
        for (kp_entry_kind kind = KP_ENTRY_GENERAL; kind <= KP_ENTRY_SIMPLE; kind++)
            PUSH(entries, find_entry(u->module, k, kind));
    const values reached = reached_from_all(entries);
    respell_long_doubles(reached.items, reached.count);
}
