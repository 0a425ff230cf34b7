/* What each of kport's own plugins starts from. */
#ifndef KP_PLUGINS_COMMON_H
#define KP_PLUGINS_COMMON_H

#include "macros.h"

#include <kport/plugin.h>

/* Set by kp_greet(). */
extern const kp_core *kp_services;

#define kp_fail(status, ...) (kp_services->fail(status, __VA_ARGS__), kp_same(status))
#define kp_fail_memory(what) kp_fail(KP_ERR_NOMEM, "out of host memory for %s", what)

/* kp_fail() gives its status back through this, where compilers and analysers can follow it. */
static inline kp_status kp_same(kp_status status) {
    return status;
}

static inline kp_status kp_refuse_older_core(int *out_count) {
    *out_count = 0;
    return kp_fail(KP_ERR_UNAVAILABLE, "this plugin is of kport " KP_VERSION
                                       ", and libkport.so is older; install matching versions");
}

/* What kp_backend_query() returns. Under an older libkport, whose structs may lack fields, it has no device.
 */
static inline const kp_backend *kp_greet(const kp_core *core, kp_backend *backend) {
    kp_services = core;
    if (core->struct_size < sizeof *core ||
        (core->version_major << 16 | core->version_minor) < (KP_VERSION_MAJOR << 16 | KP_VERSION_MINOR))
        backend->count_devices = kp_refuse_older_core;
    return backend;
}

#endif
