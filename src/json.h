/* Text as a string of JSON. */
#ifndef KP_JSON_H
#define KP_JSON_H

#include <stdbool.h>
#include <stdio.h>
#include <string.h>

#define KP_JSON_BYTES(length) (6 * (length) + 3)

/* 0 if no well-formed character of several bytes starts here. */
static inline int kp_utf8_length(const unsigned char *c) {
    int length = *c < 0xc2 ? 0 : *c < 0xe0 ? 2 : *c < 0xf0 ? 3 : *c < 0xf5 ? 4 : 0;
    for (int i = 1; i < length; i++)
        if ((c[i] & 0xc0) != 0x80)
            return 0;
    bool is_out_of_range = (*c == 0xe0 && c[1] < 0xa0) || (*c == 0xed && c[1] > 0x9f) ||
                           (*c == 0xf0 && c[1] < 0x90) || (*c == 0xf4 && c[1] > 0x8f);
    return is_out_of_range ? 0 : length;
}

/* Writes at most KP_JSON_BYTES, with the quotes and a NUL, and returns where that is. */
static inline char *kp_put_json(char *to, const char *text) {
    *to++ = '"';
    for (const unsigned char *c = (const unsigned char *)text; *c;) {
        int length = *c >= ' ' && *c < 0x7f && *c != '"' && *c != '\\' ? 1 : kp_utf8_length(c);
        to = length ? mempcpy(to, c, (size_t)length)
                    : to + snprintf(to, 7, "\\u%04x", *c < 0x80 ? *c : 0xfffd);
        c += length ? length : 1;
    }
    return stpcpy(to, "\"");
}

#endif
