/* What each of kport's own plugins starts from. */
#ifndef KP_PLUGINS_COMMON_H
#define KP_PLUGINS_COMMON_H

#include "macros.h"

#include <kport/plugin.h>

/* Set by kp_backend_query(). */
extern const kp_core *kp_services;

#define kp_fail(status, ...) (kp_services->fail(status, __VA_ARGS__), kp_same(status))
#define kp_fail_memory(what) kp_fail(KP_ERR_NOMEM, "out of host memory for %s", what)

/* kp_fail() gives its status back through this, where compilers and analysers can follow it. */
static inline kp_status kp_same(kp_status status) {
    return status;
}

#endif
