/* PoCL 7.1 repeats a load where its value is next used, also after a barrier, though the memory has changed.
 * We know of no report. Only the environment turns that off. */
#include "shared/runtimes.h"

const kp_cl_quirk kp_repeated_loads = {
    .name = "repeated_loads", .runtime = KP_CL_POCL, .variable = "POCL_PREGION_VALUE_REMAT", .value = "0"};
