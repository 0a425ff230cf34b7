/* KPORT_TRACE, KPORT_PROFILE and KPORT_LOG. */
#ifndef KP_WATCH_H
#define KP_WATCH_H

#include "core/base/settings.h"
#include "core/device/observers.h"

/* Fills in the slots that the settings need. Call it after the device's driver has started. */
kp_status kp_install_watch(const kp_settings *settings, kp_observers *observers);

#endif
