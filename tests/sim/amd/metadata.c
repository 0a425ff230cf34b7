/* Reads an HSACO's MessagePack note. */
#include "amd.h"

/* A number, the size of a map or an array, or a string. */
typedef struct token {
    u64 number, children;
    const char *text;
} token;

static u64 big_endian(item *at, int bytes) {
    u64 value = 0;
    while (bytes--)
        value = value << 8 | *(*at)++;
    return value;
}

static token next_token(item *at) {
    unsigned tag = *(*at)++;
    token t = {0};
    if (tag < 0x80 || (tag >= 0xcc && tag <= 0xcf)) {
        t.number = tag < 0x80 ? tag : big_endian(at, 1 << (tag - 0xcc));
    } else if (tag < 0xa0 || tag == 0xdc || tag == 0xde) {
        t.number = tag < 0xa0 ? tag & 15 : big_endian(at, 2);
        t.children = tag < 0x90 || tag == 0xde ? 2 * t.number : t.number;
    } else if (tag < 0xc0 || tag == 0xd9 || tag == 0xda) {
        t.number = tag < 0xc0 ? tag & 31 : big_endian(at, tag == 0xd9 ? 1 : 2);
        t.text = (const char *)*at;
        *at += t.number;
    }
    return t;
}

item after(item any) {
    for (u64 left = 1; left; left--)
        left += next_token(&any).children;
    return any;
}

bool is_text(item text, const char *wanted) {
    token t = next_token(&text);
    return t.text && t.number == strlen(wanted) && !memcmp(t.text, wanted, t.number);
}

item member(item map, const char *key) {
    for (u64 left = next_token(&map).number; left; left--, map = after(after(map)))
        if (is_text(map, key))
            return after(map);
    return (item) "";
}

u64 number_of(item number_or_array) {
    return next_token(&number_or_array).number;
}

item first_of(item array) {
    next_token(&array);
    return array;
}
