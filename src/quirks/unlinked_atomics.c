/* Intel's CPU runtime 2026.2 cannot link an atomic on a generic pointer unless the build names a standard of
 * OpenCL C, though the program is SPIR-V. We know of no report. Every runtime is told its own. */
#include "shared/runtimes.h"

const kp_cl_quirk kp_unlinked_atomics = {.name = "unlinked_atomics",
                                         .runtime = KP_CL_ANY_RUNTIME,
                                         .option_on_2 = "-cl-std=CL2.0",
                                         .option = "-cl-std=CL3.0"};
