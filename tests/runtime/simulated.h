/* Reaches the simulated driver of the backend that KPORT_BACKEND names. */
#ifndef KP_RUNTIME_SIMULATED_H
#define KP_RUNTIME_SIMULATED_H

#include "sim/control.h"
#include "testing.h"

#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

static inline const char *backend(void) {
    const char *name = getenv("KPORT_BACKEND");
    return name ? name : "cuda";
}

static inline bool is_hip(void) {
    return !strncmp(backend(), "hip", 3);
}

static inline void *driver_symbol(const char *name) {
    void *library = dlopen(is_hip() ? "libamdhip64.so.7" : "libcuda.so.1", RTLD_NOW),
         *symbol = library ? dlsym(library, name) : NULL;
    if (!symbol)
        abort();
    return symbol;
}

static inline kp_sim_control *control(void) {
    return driver_symbol("kp_sim");
}

typedef int driver_call(uintptr_t, ...);

static inline driver_call *driver_function(const char *name) {
    driver_call *call;
    *(void **)&call = driver_symbol(name);
    return call;
}

/* On both architectures, a variadic call passes integers and pointers as any other does. */
#define DRIVER(cuda, hip, ...) driver_function(is_hip() ? #hip : #cuda)((uintptr_t)__VA_ARGS__)

#endif
