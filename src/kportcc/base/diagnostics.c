#include "program.h"

#include <stdarg.h>
#include <stdlib.h>

static words given;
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

void warning_at(place where, const char *format, ...) {
    va_list values;
    va_start(values, format);
    report(where, "warning", format, values);
    va_end(values);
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
