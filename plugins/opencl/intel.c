/* Intel's CPU runtime 2026.2, its pass x86-scalar-to-vector. `*p = min(*p, ~x)` and its kin take a stray
 * value: the pass moves such integers into vector registers, and with AVX-512 the instruction that should
 * fill one with ones is encoded as another. No form of the kernel avoids the pass, so the environment turns
 * it off. */
#include "opencl.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

kp_status kp_cl_restrain_intel(void) {
    static const char variable[] = "CL_CONFIG_LLVM_OPTIONS", option[] = "-disable-x86-scalar-to-vector";
    const char *given = getenv(variable);
    char *all = NULL;
    if (given && strstr(given, option))
        return KP_OK;
    if (asprintf(&all, "%s %s", given ? given : "", option) < 0)
        return kp_fail_memory("the environment");
    const bool is_set = !setenv(variable, all + (*all == ' '), true);
    free(all);
    return is_set ? KP_OK : kp_fail_memory("the environment");
}
