/* Intel's CPU runtime 2026.2, where it vectorises a loop of one thread. `if (c[i]) total -= x[i]` may give a
 * wrong total, and `fabsf(c[i] ? x[i] : 3)` crashes its compiler. We know of no report. The environment keeps
 * it from such loops; it still vectorises across threads. */
#include "shared/runtimes.h"

const kp_cl_quirk kp_own_loops = {.name = "own_loops",
                                  .runtime = KP_CL_INTEL_CPU_2026_2,
                                  .variable = "CL_CONFIG_LLVM_OPTIONS",
                                  .is_appended = true,
                                  .value = "-disable-auto-vec-dir-insert"};
