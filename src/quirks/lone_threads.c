/* PoCL 7.1 compiles a kernel anew for each shape of block. In the code for one thread, parts after a barrier
 * in a branch run twice. We know of no report. kportcc gives PoCL no such barrier, but a packed kernel may
 * have one. Only the environment turns that off. */
#include "shared/runtimes.h"

const kp_cl_quirk kp_lone_threads = {.name = "lone_threads",
                                     .runtime = KP_CL_POCL,
                                     .variable = "POCL_WORK_GROUP_SPECIALIZATION",
                                     .value = "0"};
