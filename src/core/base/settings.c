#include "settings.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

static bool is_among(const char *value, const char *const words[4]) {
    value += strspn(value, " \t");
    size_t length = strcspn(value, " \t\r\n");
    for (int i = 0; i < 4; i++)
        if (strlen(words[i]) == length && !strncasecmp(value, words[i], length))
            return true;
    return false;
}

static bool is_on(const char *name) {
    const char *value = secure_getenv(name);
    return value && value[strspn(value, " \t\r\n")] &&
           !is_among(value, (const char *const[]){"0", "off", "no", "false"});
}

static kp_status read_switch(const char *name, bool *out_is_on) {
    const char *value = secure_getenv(name);
    *out_is_on = is_on(name);
    if (value && *out_is_on && !is_among(value, (const char *const[]){"1", "on", "yes", "true"}))
        return kp_fail(KP_ERR_INVALID, "%s is '%s'; set it to 1 or 0", name, value);
    return KP_OK;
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
