/* Finds the vendor's library. */
#include "driver.h"
#include "gpu.h"

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { REASON_BYTES = 512 };

/* With no `home`, the loader searches. */
static void *open_in(const char *home, const char *name, char reason[REASON_BYTES]) {
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s%s%s", home ? home : "", home ? "/lib/" : "", name);
    void *library = kp_driver_open(path);
    /* A library that is there and broken is the more useful news. */
    const char *error = library ? NULL : dlerror();
    if (error &&
        (!*reason || !strstr(error, "cannot open shared object") || strncmp(error, path, strlen(path)) != 0))
        snprintf(reason, REASON_BYTES, "%s", error);
    return library;
}

kp_status kp_gpu_open_library(void **out_library, const char **out_name) {
    enum { LOADED, SEARCHED, AT_USUAL_HOME, WAYS };
    const char *home = kp_vendor.home_variable ? secure_getenv(kp_vendor.home_variable) : NULL;
    char tried[256] = "", reason[REASON_BYTES] = "";
    /* A program's own copy comes first, since handles do not pass between two versions. */
    for (int way = LOADED; way < (kp_vendor.usual_home ? WAYS : AT_USUAL_HOME); way++)
        for (const char *const *name = kp_vendor.libraries; *name; name++) {
            *out_name = *name;
            *out_library = way == LOADED
                               ? dlopen(*name, RTLD_NOW | RTLD_NOLOAD | RTLD_NODELETE)
                               : open_in(way == SEARCHED ? NULL : kp_vendor.usual_home, *name, reason);
            if (!*out_library && way == SEARCHED && home && *home == '/')
                *out_library = open_in(home, *name, reason);
            if (*out_library)
                return KP_OK;
            if (way == SEARCHED)
                snprintf(tried + strlen(tried), sizeof tried - strlen(tried), "%s%s", *tried ? ", " : "",
                         *name);
        }
    return kp_fail(KP_ERR_UNAVAILABLE, "cannot load %s (%s); %s", tried, reason, kp_vendor.advice);
}
