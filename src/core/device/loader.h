#ifndef KP_LOADER_H
#define KP_LOADER_H

#include "selector.h"

#include <sys/types.h>

typedef struct kp_plugin {
    struct kp_plugin *next;
    char name[KP_BACKEND_NAME_BYTES];
    kp_backend backend;         /* a copy, with NULL in the slots that the plugin is too old for */
    _Atomic pid_t driver_owner; /* the process in which its driver started, or 0 */
} kp_plugin;

/* Loads a backend's plugin once. Plugins last as long as the process. */
kp_status kp_plugin_get(const char *name, kp_plugin **out_plugin);
/* Also starts the driver. */
kp_status kp_plugin_count_devices(kp_plugin *plugin, int *out_count);

#endif
