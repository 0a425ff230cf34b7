/* Recognises what other compilers make. */
#include "commands.h"

#include <elf.h>
#include <string.h>

enum { MACHINE_CUDA = 190, MACHINE_AMDGPU = 224, CUDA_ABI_OF_13 = 8 };

/* The word after `start`, or NULL. */
static const char *word_after(bytes content, const char *start) {
    const char *found = memmem(content.data, content.size, start, strlen(start));
    if (!found)
        return NULL;
    found += strlen(start);
    return text_of("%.*s", (int)strspn(found, "abcdefghijklmnopqrstuvwxyz0123456789_:+-"), found);
}

static void identify_elf(const char *path, bytes content, kp_image *image) {
    Elf64_Ehdr header;
    memcpy(&header, content.data, sizeof header);
    if (header.e_shoff + (uint64_t)header.e_shnum * header.e_shentsize > content.size)
        die("%s is cut short", path);
    if (header.e_machine == MACHINE_CUDA) {
        image->kind = KP_IMAGE_CUBIN;
        image->target = text_of(
            "sm_%u", header.e_flags >> (header.e_ident[EI_ABIVERSION] >= CUDA_ABI_OF_13 ? 8 : 0) & 0xff);
    } else if (header.e_type != ET_DYN) {
        die("%s is not a shared object; link it with -shared", path);
    } else if (header.e_machine == MACHINE_AMDGPU) {
        image->kind = KP_IMAGE_HSACO;
        image->target = word_after(content, "amdgcn-amd-amdhsa--");
    } else if (header.e_machine == EM_X86_64 || header.e_machine == EM_AARCH64) {
        image->kind = KP_IMAGE_HOST;
        image->target = header.e_machine == EM_X86_64 ? "x86-64" : "aarch64";
    }
}

kp_image identify_binary(const char *path) {
    bytes content = read_file(path);
    kp_image image = {.bytes = content.data, .size = content.size};
    if (content.size >= sizeof(Elf64_Ehdr) && starts_with(content.data, ELFMAG "\2")) {
        identify_elf(path, content, &image);
    } else if (starts_with(content.data, "\x03\x02\x23\x07")) {
        image.kind = KP_IMAGE_SPIRV;
        image.target = "spirv";
    } else if (starts_with(content.data, "__CLANG_OFFLOAD_BUNDLE__") || starts_with(content.data, "CCOB")) {
        die("%s is a bundle; build it with `hipcc --genco --no-gpu-bundle-output`", path);
    } else if (strstr(content.data, ".version ") && strstr(content.data, ".entry")) {
        image.kind = KP_IMAGE_PTX;
        image.target = word_after(content, "\n.target ");
    }
    if (!image.kind)
        die("%s is not PTX, a cubin, an HSACO, SPIR-V or a host shared object", path);
    return image;
}

/* Every format has its symbols as plain text. */
bool has_symbol(kp_image image, const char *symbol) {
    const char *at = image.bytes, *end = at + image.size;
    for (size_t length = strlen(symbol); (at = memmem(at, (size_t)(end - at), symbol, length)); at++)
        if (!at[length] || (image.kind == KP_IMAGE_PTX && strchr("( \r\n", at[length])))
            return true;
    return false;
}
