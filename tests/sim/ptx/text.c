/* PTX's words and names. */
#include "ptx.h"

#include <ctype.h>
#include <stdlib.h>

static bool is_in_word(char c) {
    return isalnum((unsigned char)c) || c == '_' || c == '$' || c == '%' || c == '.';
}

static cursor after(cursor at, const char *end) {
    const char *found = strstr(at, end);
    return found ? found + strlen(end) : at + strlen(at);
}

token next_token(cursor *at) {
    cursor start = *at;
    while (isspace((unsigned char)*start) || (start[0] == '/' && (start[1] == '/' || start[1] == '*')))
        start = *start != '/' ? start + 1 : after(start + 2, start[1] == '/' ? "\n" : "*/");
    cursor end = start;
    while (is_in_word(*end) || (end > start && end[0] == ':' && end[1] == ':'))
        end += *end == ':' ? 2 : 1;
    if (end == start && *end)
        end = *end == '"' ? after(end + 1, "\"") : end + 1;
    *at = end;
    return (token){start, (size_t)(end - start)};
}

token peek_token(cursor at) {
    return next_token(&at);
}

bool is(token t, const char *text) {
    return *t.start == *text && !strncmp(t.start, text, t.length) && !text[t.length];
}

bool accept(cursor *at, const char *text) {
    cursor past = *at;
    if (!is(next_token(&past), text))
        return false;
    *at = past;
    return true;
}

void refuse(const char *what, token t) {
    fault(BAD_IMAGE, "%s '%.*s'", what, (int)t.length, t.start);
}

void expect(cursor *at, const char *text) {
    if (!accept(at, text))
        fault(BAD_IMAGE, "'%s' should stand before '%.20s'", text, peek_token(*at).start);
}

bool is_number(token t) {
    return isdigit((unsigned char)*t.start) || *t.start == '-';
}

u64 read_number(cursor *at) {
    bool is_negative = accept(at, "-");
    token t = next_token(at);
    bool is_float = t.length > 2 && t.start[0] == '0' && strchr("fFdD", t.start[1]);
    char *end;
    u64 value = is_float ? strtoull(t.start + 2, &end, 16) : strtoull(t.start, &end, 0);
    if (!t.length || end + (*end == 'U') != *at)
        refuse("unknown number", t);
    return is_negative ? -value : value;
}

unsigned type_bytes(const char *name, size_t length) {
    if (length < 2 || !strchr("busf", *name) || strspn(name + 1, "0123456789") != length - 1)
        return 0;
    return (unsigned)strtoul(name + 1, NULL, 10) / 8;
}

static size_t bucket_of(token name) {
    size_t hash = 0;
    for (size_t i = 0; i < name.length; i++)
        hash = hash * 131 + (unsigned char)name.start[i];
    return hash % LENGTH(((scope *)NULL)->buckets);
}

symbol *look_up(const scope *s, token name) {
    symbol *found = s->buckets[bucket_of(name)];
    while (found &&
           (found->name.length != name.length || memcmp(found->name.start, name.start, name.length) != 0))
        found = found->same_hash;
    return found;
}

symbol *declare(pool *memory, scope *s, symbol added) {
    symbol **bucket = &s->buckets[bucket_of(added.name)];
    added.same_hash = *bucket;
    return *bucket = memcpy(take(memory, sizeof added), &added, sizeof added);
}

symbol read_declaration(cursor *at, symbol_kind kind) {
    symbol s = {.kind = kind, .count = 1};
    while (*(s.name = next_token(at)).start == '.') {
        /* After the type, this describes what a pointer points to. */
        u64 alignment = is(s.name, ".align") ? read_number(at) : 0;
        if (s.element_bytes)
            continue;
        s.alignment = MOST(s.alignment, alignment);
        s.element_bytes = is(s.name, ".pred") ? 1 : type_bytes(s.name.start + 1, s.name.length - 1);
        if (!alignment && !s.element_bytes)
            refuse("unknown type", s.name);
    }
    s.alignment = MOST(s.alignment, s.element_bytes);
    if (!s.element_bytes)
        refuse("no type for", s.name);
    if (accept(at, "[") || accept(at, "<")) {
        s.count = is(peek_token(*at), "]") ? 0 : read_number(at);
        next_token(at);
    }
    return s;
}
