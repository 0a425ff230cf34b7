/* The top layer: it finds and opens devices, and gives each its observers. */
#ifndef KP_OPEN_H
#define KP_OPEN_H

#include "core/device/loader.h"

/* open.c: the same device each time, with one more reference. */
kp_status kp_open_described(const kp_plugin *plugin, const kp_device_info *info, kp_device **out_device);

#endif
