#include "print.h"
#include "core/base/base.h"

#include <stdlib.h>
#include <string.h>

enum { MOST_WIDTH = 4096 };

typedef struct cursor {
    const uint64_t *first, *at, *end;
} cursor;

typedef struct value {
    unsigned tag;
    size_t size;
    const char *bytes;
    uint64_t bits;
} value;

/* Its tag is 0 when there is none left. */
static value next_value(cursor *c) {
    value v = {0, 0, "", 0};
    if (c->at == c->end)
        return v;
    uint64_t head = *c->at++, words = ((head >> 8) + 7) / 8;
    if (words > (uint64_t)(c->end - c->at)) {
        c->at = c->end;
        return v;
    }
    v = (value){head & 0xff, head >> 8, (const char *)c->at, words ? *c->at : 0};
    c->at += words;
    return v;
}

/* Moves to the value that a `2$` or the like names, if one is next. The format is value 0. */
static void go_to_position(const char **at, cursor *c) {
    size_t digits = strspn(*at, "0123456789");
    if (!digits || (*at)[digits] != '$')
        return;
    c->at = c->first;
    for (unsigned long n = strtoul(*at, NULL, 10); n > 0 && c->at != c->end; n--)
        next_value(c);
    *at += digits + 1;
}

/* Digits, or a `*` and its value. */
static int read_number(const char **at, cursor *c) {
    int64_t n = 0;
    if (**at == '*') {
        ++*at;
        go_to_position(at, c);
        n = (int32_t)next_value(c).bits;
    }
    for (; **at >= '0' && **at <= '9'; ++*at)
        n = n > MOST_WIDTH ? n : n * 10 + (**at - '0');
    return (int)(n > MOST_WIDTH ? MOST_WIDTH : n < -MOST_WIDTH ? -MOST_WIDTH : n);
}

static double real_of(value v) {
    float single;
    double real;
    memcpy(&single, &v.bits, sizeof single);
    memcpy(&real, &v.bits, sizeof real);
    return v.tag == KP_PRINT_FLOAT ? single : real;
}

#pragma GCC diagnostic ignored "-Wformat-nonliteral"

/* Prints the conversion that starts after a `%`, and returns its end. */
static const char *convert(FILE *out, const char *at, cursor *c) {
    char spec[32] = "%";
    const char *position = at;
    go_to_position(&at, c);
    size_t flags = strspn(at, "-+ #0'I");
    kp_append(spec, sizeof spec, "%.*s*.*", (int)(flags < 8 ? flags : 8), at);
    at += flags;
    int width = read_number(&at, c), precision = -1;
    if (*at == '.') {
        at++;
        precision = read_number(&at, c);
    }
    size_t modifiers = strspn(at, "hljzt");
    int unused_bits = modifiers == 0 ? 32 : *at != 'h' ? 0 : modifiers == 1 ? 48 : 56;
    char kind = at[modifiers];
    if (!kind)
        return at + modifiers;
    go_to_position(&position, c);
    value v = next_value(c);
    bool is_real = v.tag == KP_PRINT_FLOAT || v.tag == KP_PRINT_DOUBLE;
    kp_append(spec, sizeof spec, "%s%c", strchr("dibouxX", kind) ? "ll" : "", kind);
    if (strchr("di", kind) && v.tag == KP_PRINT_INTEGER)
        fprintf(out, spec, width, precision, (long long)(v.bits << unused_bits) >> unused_bits);
    else if (strchr("bouxX", kind) && v.tag == KP_PRINT_INTEGER)
        fprintf(out, spec, width, precision, (unsigned long long)(v.bits << unused_bits) >> unused_bits);
    else if (strchr("aAeEfFgG", kind) && is_real)
        fprintf(out, spec, width, precision, real_of(v));
    else if (kind == 'c' && v.tag == KP_PRINT_INTEGER)
        fprintf(out, spec, width, -1, (int)v.bits);
    else if (kind == 'p' && v.tag == KP_PRINT_INTEGER)
        fprintf(out, "%#*llx", width, (unsigned long long)v.bits);
    else if (kind == 's' && v.tag == KP_PRINT_STRING && v.size && !v.bytes[v.size - 1])
        fprintf(out, spec, width, precision, v.bytes);
    else
        fprintf(out, "(no value for %%%c)", kind);
    return at + modifiers + 1;
}

static void print_record(FILE *out, cursor c) {
    value format = next_value(&c);
    if (format.tag != KP_PRINT_STRING || !format.size || format.bytes[format.size - 1])
        return;
    for (const char *at = format.bytes; *at;) {
        if (*at == '%' && *++at != '%')
            at = convert(out, at, &c);
        else
            putc(*at++, out);
    }
}

void kp_print_records(FILE *out, const uint64_t *words, size_t count) {
    flockfile(out);
    for (size_t at = 0; at < count && words[at] > 0 && words[at] <= count - at; at += words[at])
        print_record(out, (cursor){words + at + 1, words + at + 1, words + at + words[at]});
    funlockfile(out);
}
