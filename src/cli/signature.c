/* Reads a declared signature, where there is no compiler to ask. */
#include "commands.h"

#include <stdlib.h>
#include <string.h>

static char *trimmed(const char *text, size_t length) {
    while (length && strchr(" \t\n", text[length - 1]))
        length--;
    while (length && strchr(" \t\n", *text))
        text++, length--;
    return text_of("%.*s", (int)length, text);
}

/* 0 for a word that is no type. */
static uint32_t size_of_word(const char *word) {
    static const char *const by_size[] = {
        [1] = " bool _Bool char int8_t uint8_t uchar ",
        [2] = " short int16_t uint16_t ushort ",
        [4] = " int unsigned signed float int32_t uint32_t uint ",
        [8] = " long double int64_t uint64_t ulong size_t ptrdiff_t intptr_t uintptr_t kp_idx "};
    for (uint32_t size = 1; size < COUNT(by_size); size *= 2)
        if (strstr(by_size[size], text_of(" %s ", word)))
            return size;
    return 0;
}

/* A struct by value is written `bytes[SIZE:ALIGNMENT]`. */
static uint32_t size_of_type(const char *type, uint32_t *alignment) {
    if (starts_with(type, "bytes[")) {
        char *end;
        unsigned long size = strtoul(type + strlen("bytes["), &end, 10),
                      step = *end == ':' ? strtoul(end + 1, &end, 10) : 0;
        bool is_sound = !strcmp(end, "]") && step && step <= KP_BLOB_MAX_ARG_ALIGNMENT &&
                        !(step & (step - 1)) && size % step == 0 && size <= INT32_MAX;
        *alignment = (uint32_t)step;
        return is_sound ? (uint32_t)size : 0;
    }
    uint32_t size = 0;
    char *rest = text_of("%s", type);
    for (const char *word; (word = strsep(&rest, " \t\n"));) {
        if (!*word || !strcmp(word, "const"))
            continue;
        if (!size_of_word(word) || (size == 8 && !strcmp(word, "double")))
            return 0;
        /* In `unsigned char` and `long int`, the word that is not an int decides. */
        size = size && size_of_word(word) == 4 ? size : size_of_word(word);
    }
    return *alignment = size;
}

static void add_param(kp_blob_kernel *kernel, const char *text) {
    const char *name = text + strlen(text);
    while (name > text && is_identifier(text_of("_%c", name[-1])))
        name--;
    if (name == text || size_of_word(name))
        name = text + strlen(text);
    const char *type = trimmed(text, (size_t)(name - text));
    bool is_pointer = strchr(type, '*');
    uint32_t alignment = sizeof(void *), size = is_pointer ? alignment : size_of_type(type, &alignment);
    if (!size)
        die("'%s' in the signature has no known size; use C's number types, a pointer, or "
            "bytes[SIZE:ALIGNMENT] for a struct",
            text);
    uint32_t offset = (uint32_t)kp_align_up(kernel->arg_bytes, alignment);
    kernel->arg_bytes = offset + size;
    if (kernel->arg_bytes > KP_MAX_ARG_BYTES)
        die("the arguments of '%s' take %u bytes, and the limit is %d", kernel->name, kernel->arg_bytes,
            KP_MAX_ARG_BYTES);
    kernel->args[kernel->arg_count] = (kp_arg){is_pointer ? KP_ARG_POINTER : KP_ARG_VALUE, offset, size};
    if (is_pointer)
        kernel->pointers[kernel->pointer_count++] = (kp_blob_pointer){offset, name, 0};
    kernel->params[kernel->arg_count++] = (kp_field){.name = name, .spelling = type};
}

kp_blob_kernel parse_signature(const char *text) {
    text = trimmed(text, strlen(text));
    const char *open = strchr(text, '(');
    /* Nothing says which memory foreign code reaches, or which axes it uses. */
    kp_blob_kernel kernel = {.name = trimmed(text, open ? (size_t)(open - text) : 0),
                             .rank = 3,
                             .uses = KP_USES_INDIRECT,
                             .args = allocate(strlen(text), sizeof *kernel.args),
                             .params = allocate(strlen(text), sizeof *kernel.params),
                             .pointers = allocate(strlen(text), sizeof *kernel.pointers)};
    if (!open || !is_identifier(kernel.name) || !ends_with(text, ")"))
        die("'%s' is not a signature such as 'saxpy(long n, float a, const float *x, float *y)'", text);
    char *rest = trimmed(open + 1, strlen(open) - 2);
    if (*rest && strcmp(rest, "void") != 0)
        for (const char *param; (param = strsep(&rest, ","));)
            add_param(&kernel, trimmed(param, strlen(param)));
    return kernel;
}
