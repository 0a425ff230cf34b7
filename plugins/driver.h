/* Opening a vendor's library. */
#ifndef KP_PLUGINS_DRIVER_H
#define KP_PLUGINS_DRIVER_H

#include "common.h"

#include <dlfcn.h>

/* Drivers leave threads and exit handlers behind, so none is ever unmapped. */
static inline void *kp_driver_open(const char *name) {
    return dlopen(name, RTLD_NOW | RTLD_LOCAL | RTLD_NODELETE);
}

/* Fills a function pointer. `*missing` keeps the first name that is not there. */
static inline void kp_driver_find(void *library, const char *name, void *out_pointer, const char **missing) {
    *(void **)out_pointer = dlsym(library, name);
    if (!*(void **)out_pointer && !*missing)
        *missing = name;
}

#endif
