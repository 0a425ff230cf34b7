/* Reads where a kernel's parameters lie from an HSACO's note, which is MessagePack. */
#include "gpu/gpu.h"

#include <elf.h>
#include <string.h>

enum { AMDGPU_METADATA = 32 };

/* Past its end, every value reads as 0. */
typedef struct reader {
    const unsigned char *at, *end;
} reader;

typedef struct value {
    uint64_t number; /* or the length of a text, an array or a map */
    uint64_t children;
    const unsigned char *text;
} value;

static uint64_t read_bytes(reader *r, unsigned count) {
    uint64_t number = 0;
    for (; count && r->at < r->end; count--)
        number = number << 8 | *r->at++;
    return number;
}

static value read_value(reader *r) {
    unsigned tag = (unsigned)read_bytes(r, 1);
    value v = {0};
    if (tag < 0x80 || (tag >= 0xcc && tag <= 0xd3)) {
        v.number = tag < 0x80 ? tag : read_bytes(r, 1U << (tag & 3));
    } else if (tag < 0xa0 || (tag >= 0xdc && tag <= 0xdf)) {
        v.number = tag < 0xa0 ? tag & 15 : read_bytes(r, 2U << (tag & 1));
        v.children = tag < 0x90 || tag >= 0xde ? 2 * v.number : v.number;
    } else if (tag < 0xc0 || (tag >= 0xd9 && tag <= 0xdb)) {
        v.number = tag < 0xc0 ? tag & 31 : read_bytes(r, 1U << (tag - 0xd9));
        v.text = v.number <= (size_t)(r->end - r->at) ? r->at : NULL;
        r->at = v.text ? r->at + v.number : r->end;
    }
    return v;
}

static void skip(reader *r) {
    for (uint64_t left = 1; left && r->at < r->end; left--)
        left += read_value(r).children;
}

static bool starts_with(reader r, const char *text, bool is_whole) {
    value v = read_value(&r);
    size_t length = strlen(text);
    return v.text && (is_whole ? v.number == length : v.number >= length) && !memcmp(v.text, text, length);
}

static reader member(reader map, const char *key) {
    for (uint64_t left = read_value(&map).number; left && map.at < map.end; left--) {
        bool is_wanted = starts_with(map, key, true);
        skip(&map);
        if (is_wanted)
            return map;
        skip(&map);
    }
    return (reader){map.end, map.end};
}

static uint64_t number_in(reader map, const char *key) {
    reader found = member(map, key);
    return read_value(&found).number;
}

static reader find_in_notes(const unsigned char *at, const unsigned char *end) {
    for (Elf64_Nhdr note; (size_t)(end - at) >= sizeof note;) {
        memcpy(&note, at, sizeof note);
        at += sizeof note;
        size_t name_bytes = ((size_t)note.n_namesz + 3) / 4 * 4,
               bytes = name_bytes + ((size_t)note.n_descsz + 3) / 4 * 4;
        if (bytes > (size_t)(end - at))
            break;
        if (note.n_type == AMDGPU_METADATA)
            return (reader){at + name_bytes, at + bytes};
        at += bytes;
    }
    return (reader){end, end};
}

static reader find_metadata(const kp_gpu_image *image) {
    const Elf64_Ehdr *header = (const void *)image->bytes;
    reader found = {image->bytes, image->bytes};
    if (image->size < sizeof *header || header->e_phoff > image->size ||
        header->e_phnum > (image->size - header->e_phoff) / sizeof(Elf64_Phdr))
        return found;
    for (size_t i = 0; i < header->e_phnum && found.at == found.end; i++) {
        Elf64_Phdr segment;
        memcpy(&segment, image->bytes + header->e_phoff + i * sizeof segment, sizeof segment);
        if (segment.p_type == PT_NOTE && segment.p_offset <= image->size &&
            segment.p_filesz <= image->size - segment.p_offset)
            found = find_in_notes(image->bytes + segment.p_offset,
                                  image->bytes + segment.p_offset + segment.p_filesz);
    }
    return found;
}

static bool read_params(reader params, kp_gpu_layout *out) {
    out->count = 0;
    for (uint64_t left = read_value(&params).number; left; left--, skip(&params)) {
        if (starts_with(member(params, ".value_kind"), "hidden_", false))
            continue;
        if (out->count == KP_GPU_MOST_PARAMS)
            return false;
        out->params[out->count].offset = number_in(params, ".offset");
        out->params[out->count++].size = number_in(params, ".size");
    }
    return true;
}

bool kp_vendor_read_layout(const kp_gpu_image *image, gpu_function function, const char *symbol,
                           kp_gpu_layout *out) {
    (void)function;
    reader kernels = member(find_metadata(image), "amdhsa.kernels");
    for (uint64_t left = read_value(&kernels).number; left && kernels.at < kernels.end;
         left--, skip(&kernels))
        if (starts_with(member(kernels, ".name"), symbol, true))
            return read_params(member(kernels, ".args"), out);
    return false;
}
