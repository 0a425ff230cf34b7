/* The quirks that the opencl plugin applies. Each sets a variable that a runtime's compiler reads, or an
 * option of the build. */
#ifndef KP_QUIRKS_RUNTIMES_H
#define KP_QUIRKS_RUNTIMES_H

#include <stdbool.h>

typedef enum kp_cl_runtime { KP_CL_ANY_RUNTIME, KP_CL_POCL, KP_CL_INTEL_CPU_2026_2 } kp_cl_runtime;

typedef struct kp_cl_quirk {
    const char *name;
    kp_cl_runtime runtime;
    const char *variable, *value;
    bool is_appended;                 /* to the options that the variable holds */
    const char *option, *option_on_2; /* the second is for OpenCL 2 */
} kp_cl_quirk;

extern const kp_cl_quirk kp_added_barriers, kp_lone_threads, kp_own_loops, kp_repeated_loads, kp_stray_ones,
    kp_unlinked_atomics;

#endif
