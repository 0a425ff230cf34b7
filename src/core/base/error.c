#include "base.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

static _Thread_local kp_error last;
static _Thread_local unsigned failures;

__attribute__((format(printf, 1, 0))) static void set_message(const char *format, va_list args) {
    char message[KP_MESSAGE_BYTES];
    vsnprintf(message, sizeof message, format, args);
    memcpy(last.message, message, strlen(message) + 1);
}

void kp_set_message(const char *format, ...) {
    va_list args;
    va_start(args, format);
    set_message(format, args);
    va_end(args);
}

void kp_set_status(kp_status status) {
    last.status = status;
    failures++;
}

__attribute__((format(printf, 2, 3))) static kp_status fail_in_plugin(kp_status status, const char *format,
                                                                      ...) {
    va_list args;
    va_start(args, format);
    set_message(format, args);
    va_end(args);
    return kp_failed(status);
}

const kp_core kp_core_services = {KP_PLUGIN_ABI_MAJOR, sizeof(kp_core), fail_in_plugin, KP_VERSION_MAJOR,
                                  KP_VERSION_MINOR};

unsigned kp_failure_count(void) {
    return failures;
}

void kp_error_save(kp_error *error) {
    *error = last;
}

void kp_error_restore(const kp_error *error) {
    last = *error;
}

kp_status kp_error_raise(const kp_error *error) {
    return error->status ? kp_fail(error->status, "%s", error->message) : KP_OK;
}

void kp_append(char *text, size_t size, const char *format, ...) {
    size_t used = strlen(text);
    va_list args;
    va_start(args, format);
    vsnprintf(text + used, size - used, format, args);
    va_end(args);
}

kp_status kp_last_status(void) {
    return last.status;
}

const char *kp_last_error(void) {
    return last.message;
}

kp_status kp_set_last_error(kp_status status, const char *message) {
    return kp_fail(status, "%s", status && message ? message : "");
}

const char *kp_version(void) {
    return KP_VERSION;
}

const char *kp_status_name(kp_status status) {
#define NAMED(status) [status] = #status
    static const char *const names[] = {
        NAMED(KP_OK),
        NAMED(KP_ERR_INVALID),
        NAMED(KP_ERR_NOMEM),
        NAMED(KP_ERR_UNAVAILABLE),
        NAMED(KP_ERR_NOT_FOUND),
        NAMED(KP_ERR_UNSUPPORTED),
        NAMED(KP_ERR_LIMIT),
        NAMED(KP_ERR_BAD_BLOB),
        NAMED(KP_ERR_NO_IMAGE),
        NAMED(KP_ERR_IO),
        NAMED(KP_ERR_DRIVER),
        NAMED(KP_ERR_DEVICE_LOST),
        NAMED(KP_ERR_KERNEL),
        NAMED(KP_ERR_DEADLOCK),
        NAMED(KP_ERR_FORKED),
        NAMED(KP_ERR_NOT_READY),
        NAMED(KP_ERR_TASK),
    };
    return (size_t)status < KP_COUNT(names) ? names[status] : "unknown status";
}
