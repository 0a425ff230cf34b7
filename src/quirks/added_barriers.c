/* PoCL 7.1 adds barriers to the loops of a kernel that has none, also to a loop that some threads leave
 * early. All then go the way of the first. We know of no report. Only the environment turns that off. */
#include "shared/runtimes.h"

const kp_cl_quirk kp_added_barriers = {.name = "added_barriers",
                                       .runtime = KP_CL_POCL,
                                       .variable = "POCL_FORCE_PARALLEL_OUTER_LOOP",
                                       .value = "0"};
