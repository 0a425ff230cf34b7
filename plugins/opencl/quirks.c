/* Applies the runtimes' quirks, but for the one that KPORT_WITHOUT_QUIRK names. */
#include "opencl.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const kp_cl_quirk *const quirks[] = {&kp_added_barriers, &kp_lone_threads, &kp_own_loops,
                                            &kp_repeated_loads, &kp_stray_ones,   &kp_unlinked_atomics};

static bool set_variable(const kp_cl_quirk *quirk) {
    const char *given = quirk->is_appended ? getenv(quirk->variable) : NULL;
    char *all = NULL;
    if (!given || !*given)
        return !setenv(quirk->variable, quirk->value, true);
    if (strstr(given, quirk->value))
        return true;
    if (asprintf(&all, "%s %s", given, quirk->value) < 0)
        return false;
    const bool is_set = !setenv(quirk->variable, all, true);
    free(all);
    return is_set;
}

static kp_status find_unwanted(const kp_cl_quirk **out_quirk) {
    const char *name = getenv("KPORT_WITHOUT_QUIRK");
    for (size_t i = 0; name && i < KP_COUNT(quirks); i++)
        if (!strcmp(quirks[i]->name, name))
            *out_quirk = quirks[i];
    return name && *name && !*out_quirk
               ? kp_fail(KP_ERR_INVALID, "KPORT_WITHOUT_QUIRK is '%s', which is not a quirk of this plugin",
                         name)
               : KP_OK;
}

static void add_option(kp_cl_device *device, const char *start, const char *rest) {
    const size_t used = strlen(device->build_options);
    snprintf(device->build_options + used, sizeof device->build_options - used, "%s%s%s", used ? " " : "",
             start, rest);
}

kp_status kp_cl_apply_quirks(kp_cl_device *device, kp_cl_runtime runtime, bool is_version_2) {
    const kp_cl_quirk *unwanted = NULL;
    KP_TRY(find_unwanted(&unwanted));
    for (size_t i = 0; i < KP_COUNT(quirks); i++) {
        const kp_cl_quirk *quirk = quirks[i];
        if (quirk == unwanted || (quirk->runtime != runtime && quirk->runtime != KP_CL_ANY_RUNTIME))
            continue;
        if (quirk->option)
            add_option(device, is_version_2 ? quirk->option_on_2 : quirk->option, "");
        else if (set_variable(quirk))
            add_option(device, "-DKP_", quirk->name); /* so that no cache gives what was built without it */
        else
            return kp_fail_memory("the environment");
    }
    return KP_OK;
}
