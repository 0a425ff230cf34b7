#include "program.h"

#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

static words given, warning_flags;
static bool has_errors, was_new;

static void print(place where, const char *kind, const char *message) {
    fprintf(stderr, "%s:%u:%u: %s: %s\n", where.file, where.line, where.column ? where.column : 1, kind,
            message);
}

__attribute__((format(printf, 3, 0))) static void report(place where, const char *kind, const char *format,
                                                         va_list values) {
    char message[1024];
    vsnprintf(message, sizeof message, format, values);
    const char *key = text_of("%s:%u %s", where.file, where.line, message);
    was_new = !has_word(given, key);
    if (!was_new)
        return;
    PUSH(given, key);
    print(where, kind, message);
}

void note_at(place where, const char *format, ...) {
    char message[1024];
    va_list values;
    va_start(values, format);
    vsnprintf(message, sizeof message, format, values);
    va_end(values);
    if (was_new)
        print(where, "note", message);
}

void error_at(place where, const char *format, ...) {
    va_list values;
    va_start(values, format);
    report(where, "error", format, values);
    va_end(values);
    has_errors = true;
}

void obey_warning_flags(const options *o) {
    push_all(&warning_flags, o->warning_flags);
    push_all(&warning_flags, o->own_error_flags);
}

static bool is_made_an_error(const char *warning) {
    bool is_error = false;
    FOR_EACH(flag, warning_flags) {
        const char *name = strchr(*flag, '=');
        if (!name || ends_with(warning, text_of("[-W%s]", name + 1)))
            is_error = starts_with(*flag, "-Werror") || (is_error && !starts_with(*flag, "-Wno-error"));
    }
    return is_error;
}

void warning_at(place where, const char *format, ...) {
    was_new = false;
    if (has_word(warning_flags, "-w"))
        return;
    const bool is_error = is_made_an_error(format);
    va_list values;
    va_start(values, format);
    report(where, is_error ? "error" : "warning", format, values);
    va_end(values);
    has_errors |= is_error;
}

void inform_at(place where, const char *format, ...) {
    va_list values;
    va_start(values, format);
    report(where, "note", format, values);
    va_end(values);
}

void stop_on_errors(void) {
    if (has_errors)
        exit(1);
}
