/* Reads a kernel's parameters from PTX text, a cubin's attributes, or an HSACO's MessagePack note. */
#include "sim.h"

#include <elf.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static void add_param(layout *l, uint64_t offset, uint64_t size) {
    l->params[l->count].offset = (uint32_t)offset;
    l->params[l->count++].size = (uint32_t)size;
    l->bytes = (uint32_t)(offset + size);
}

/* A line is `.param .u32 name` or `.param .align 8 .b8 name[24]`. */
static bool read_ptx(const char *text, const char *symbol, layout *out) {
    char head[KP_BLOB_MAX_NAME + 16];
    snprintf(head, sizeof head, ".entry %s(", symbol);
    const char *at = strstr(text, head);
    if (!at)
        return false;
    for (const char *end = strchr(at, ')'); (at = strstr(at + 1, ".param .")) && at < end;) {
        const char *type = at + strlen(".param .");
        bool is_array = !strncmp(type, "align ", strlen("align "));
        uint64_t size = is_array ? strtoul(strchr(type, '[') + 1, NULL, 10) : strtoul(type + 1, NULL, 10) / 8;
        add_param(out, kp_align_up(out->bytes, is_array ? strtoul(type + strlen("align "), NULL, 10) : size),
                  size);
    }
    const char *start = strstr(text, head), *limit = strstr(start, ".maxntid ");
    if (limit && limit < strchr(start, '{'))
        out->most_threads = (uint32_t)strtoul(limit + strlen(".maxntid "), NULL, 10);
    return true;
}

static const unsigned char *find_section(const unsigned char *elf, const char *name, size_t *out_size) {
    Elf64_Ehdr header;
    Elf64_Shdr names, section;
    memcpy(&header, elf, sizeof header);
    memcpy(&names, elf + header.e_shoff + header.e_shstrndx * sizeof names, sizeof names);
    for (size_t i = 0; i < header.e_shnum; i++) {
        memcpy(&section, elf + header.e_shoff + i * sizeof section, sizeof section);
        *out_size = section.sh_size;
        if (!strcmp((const char *)elf + names.sh_offset + section.sh_name, name))
            return elf + section.sh_offset;
    }
    return NULL;
}

static bool read_cubin(const unsigned char *elf, const char *symbol, layout *out) {
    enum { SIZED = 4, PARAM_INFO = 0x17 };
    char name[KP_BLOB_MAX_NAME + 16];
    snprintf(name, sizeof name, ".nv.info.%s", symbol);
    size_t size = 0;
    const unsigned char *info = find_section(elf, name, &size);
    for (size_t at = 0; info && at < size;
         at += 4 + (info[at] == SIZED ? info[at + 2] + info[at + 3] * 256U : 0)) {
        struct {
            uint32_t index;
            uint16_t ordinal, offset;
            uint32_t bits;
        } param;
        if (info[at] != SIZED || info[at + 1] != PARAM_INFO)
            continue;
        memcpy(&param, info + at + 4, sizeof param);
        out->params[param.ordinal].offset = param.offset;
        out->params[param.ordinal].size = param.bits >> 18;
        out->count++;
    }
    if (out->count)
        out->bytes = out->params[out->count - 1].offset + out->params[out->count - 1].size;
    return info;
}

/* A number, the size of a map or an array, or a string. */
typedef struct token {
    uint64_t number, children;
    const char *text;
} token;

static uint64_t big_endian(const unsigned char **at, int bytes) {
    uint64_t value = 0;
    while (bytes--)
        value = value << 8 | *(*at)++;
    return value;
}

static token next_token(const unsigned char **at) {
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

static const unsigned char *after(const unsigned char *at) {
    for (uint64_t left = 1; left; left--)
        left += next_token(&at).children;
    return at;
}

static bool is_text(const unsigned char *at, const char *text) {
    token t = next_token(&at);
    return t.text && t.number == strlen(text) && !memcmp(t.text, text, t.number);
}

/* Where a map has the value of a key. A missing one reads as 0. */
static const unsigned char *member(const unsigned char *at, const char *key) {
    for (uint64_t left = next_token(&at).number; left; left--, at = after(after(at)))
        if (is_text(at, key))
            return after(at);
    return (const unsigned char *)"";
}

static uint64_t number_at(const unsigned char *at) {
    return next_token(&at).number;
}

static bool read_hsaco(const unsigned char *elf, const char *symbol, layout *out) {
    size_t size;
    const unsigned char *note = find_section(elf, ".note", &size);
    const unsigned char *kernel = member(note + sizeof(Elf64_Nhdr) + sizeof "AMDGPU" + 1, "amdhsa.kernels");
    for (uint64_t left = next_token(&kernel).number; left; left--, kernel = after(kernel)) {
        if (!is_text(member(kernel, ".name"), symbol))
            continue;
        out->most_threads = (uint32_t)number_at(member(kernel, ".max_flat_workgroup_size"));
        const unsigned char *arg = member(kernel, ".args");
        for (uint64_t args = next_token(&arg).number; args; args--, arg = after(arg))
            if (is_text(member(arg, ".value_kind"), "by_value") ||
                is_text(member(arg, ".value_kind"), "global_buffer"))
                add_param(out, number_at(member(arg, ".offset")), number_at(member(arg, ".size")));
        return true;
    }
    return false;
}

bool read_layout(const kp_image *image, const char *symbol, layout *out) {
    out->most_threads = MOST_THREADS;
    return image->kind == KP_IMAGE_PTX
               ? read_ptx(image->bytes, symbol, out)
               : (image->kind == KP_IMAGE_CUBIN ? read_cubin : read_hsaco)(image->bytes, symbol, out);
}
