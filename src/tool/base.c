#include "tool.h"

#include <errno.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

void die(const char *format, ...) {
    va_list values;
    va_start(values, format);
    fprintf(stderr, "%s: error: ", program_invocation_short_name);
    vfprintf(stderr, format, values);
    fputc('\n', stderr);
    va_end(values);
    exit(1);
}

static void *needed(void *p) {
    if (!p)
        die("out of memory");
    return p;
}

void *allocate(size_t count, size_t size) {
    return needed(calloc(count + 1, size));
}

void *make_room(void *items, size_t count, size_t size) {
    if ((count & (count - 1)) == 0)
        items = needed(reallocarray(items, 2 * count + 2, size));
    memset((char *)items + count * size, 0, 2 * size);
    return items;
}

char *text_of(const char *format, ...) {
    va_list values;
    va_start(values, format);
    char *text = NULL;
    int length = vasprintf(&text, format, values);
    va_end(values);
    return needed(length < 0 ? NULL : text);
}

bool starts_with(const char *text, const char *start) {
    return !strncmp(text, start, strlen(start));
}

bool ends_with(const char *text, const char *end) {
    return strlen(text) >= strlen(end) && !strcmp(text + strlen(text) - strlen(end), end);
}

bool is_identifier(const char *text) {
    static const char allowed[] = "0123456789_abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ";
    return *text > '9' && !text[strspn(text, allowed)];
}

bool has_word(words list, const char *word) {
    FOR_EACH(item, list)
        if (!strcmp(*item, word))
            return true;
    return false;
}

void push_all(words *list, words more) {
    FOR_EACH(word, more)
        PUSH(*list, *word);
}

FILE *open_text(bytes *out) {
    return needed(open_memstream(&out->data, &out->size));
}

void close_text(FILE *stream) {
    if (ferror(stream) || fclose(stream))
        die("out of memory");
}
