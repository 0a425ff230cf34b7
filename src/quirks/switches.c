/* Intel's GPU compiler corrupts its heap on some switches that lead to a phi. We know of no report. Each
 * switch becomes branches. */
#include "known.h"
#include "shared/gpu.h"

void lower_switches(unit *u) {
    if (quirk_is_on("switches"))
        run_passes(u, "function(lower-switch)");
}
