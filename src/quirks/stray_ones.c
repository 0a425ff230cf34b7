/* Intel's CPU runtime 2026.2, its pass x86-scalar-to-vector. `*p = min(*p, ~x)` and its kin take a stray
 * value: the pass moves such integers into vector registers, and with AVX-512 the instruction that should
 * fill one with ones is encoded as another. We know of no report. No form of the kernel avoids the pass, so
 * the environment turns it off. A runtime that lacks the pass would end the process at this option. */
#include "shared/runtimes.h"

const kp_cl_quirk kp_stray_ones = {.name = "stray_ones",
                                   .runtime = KP_CL_INTEL_CPU_2026_2,
                                   .variable = "CL_CONFIG_LLVM_OPTIONS",
                                   .is_appended = true,
                                   .value = "-disable-x86-scalar-to-vector"};
