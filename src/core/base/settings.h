/* The environment variables for checking, testing and watching, and KPORT_LOG's output. */
#ifndef KP_SETTINGS_H
#define KP_SETTINGS_H

#include "base.h"

typedef struct kp_settings {
    bool checks, continues, logs, profiles, prefers_general;
    const char *trace_path, *suppressions_path; /* or NULL */
} kp_settings;

kp_status kp_settings_read(kp_settings *out_settings);

/* A line on stderr: the first always, and the second under KPORT_LOG. */
__attribute__((format(printf, 1, 2))) void kp_say(const char *format, ...);
__attribute__((format(printf, 1, 2))) void kp_log(const char *format, ...);

#endif
