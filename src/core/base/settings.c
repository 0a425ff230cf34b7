#include "settings.h"
#include "os/switch.h"

#include <stdarg.h>
#include <stdio.h>

static bool is_on(const char *name) {
    return kp_read_switch(name) >= KP_SWITCH_ON;
}

static kp_status read_switch(const char *name, bool *out_is_on) {
    *out_is_on = is_on(name);
    return kp_read_switch(name) == KP_SWITCH_UNCLEAR
               ? kp_fail(KP_ERR_INVALID, KP_UNCLEAR_SWITCH, name, getenv(name))
               : KP_OK;
}

static const char *read_path(const char *name) {
    const char *path = secure_getenv(name);
    return path && *path ? path : NULL;
}

kp_status kp_settings_read(kp_settings *out_settings) {
    out_settings->trace_path = read_path("KPORT_TRACE");
    out_settings->suppressions_path = read_path("KPORT_CHECK_SUPPRESS");
    out_settings->logs = is_on("KPORT_LOG");
    KP_TRY(read_switch("KPORT_CHECK", &out_settings->checks));
    KP_TRY(read_switch("KPORT_CHECK_CONTINUE", &out_settings->continues));
    KP_TRY(read_switch("KPORT_GENERAL_ENTRIES", &out_settings->prefers_general));
    return read_switch("KPORT_PROFILE", &out_settings->profiles);
}

__attribute__((format(printf, 1, 0))) static void say(const char *format, va_list values) {
    char line[KP_MESSAGE_BYTES];
    vsnprintf(line, sizeof line, format, values);
    fprintf(stderr, "kport: %s\n", line);
}

void kp_say(const char *format, ...) {
    va_list values;
    va_start(values, format);
    say(format, values);
    va_end(values);
}

void kp_log(const char *format, ...) {
    va_list values;
    va_start(values, format);
    if (is_on("KPORT_LOG"))
        say(format, values);
    va_end(values);
}
