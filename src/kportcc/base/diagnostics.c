#include "program.h"

#include <stdarg.h>
#include <stdlib.h>

static words given;
static bool has_errors;

__attribute__((format(printf, 3, 0))) static void report(place where, const char *kind, const char *format,
                                                         va_list values) {
    char message[1024];
    vsnprintf(message, sizeof message, format, values);
    const char *key = text_of("%s:%u %s", where.file, where.line, message);
    if (has_word(given, key))
        return;
    PUSH(given, key);
    fprintf(stderr, "%s:%u:%u: %s: %s\n", where.file, where.line, where.column ? where.column : 1, kind,
            message);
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

void stop_on_errors(void) {
    if (has_errors)
        exit(1);
}
