/* Loads an HSACO as ROCm's loader does, and finds its kernels. */
#include "amd.h"
#include "elf_file.h"

#include <stdio.h>

enum { PAGE = 4096, ABSOLUTE_64 = 3, RELATIVE_64 = 13, MOST_THREADS = 1024 };

static bool starts_with(const char *text, const char *start) {
    return !strncmp(text, start, strlen(start));
}

static bool is_for(const amd_image *image, const char *target) {
    char text[96];
    for (const char *const *features =
             (const char *const[]){"", ":xnack-", ":sramecc+", ":sramecc+:xnack-", NULL};
         *features; features++) {
        snprintf(text, sizeof text, "amdgcn-amd-amdhsa--%s%s", target, *features);
        if (is_text(member(image->metadata, "amdhsa.target"), text))
            return true;
    }
    return false;
}

static void check_target(const amd_image *image) {
    static const char *const families[][2] = {{"gfx908", ""},
                                              {"gfx90a", ""},
                                              {"gfx90", "gfx9-generic"},
                                              {"gfx9", "gfx9-4-generic"},
                                              {"gfx101", "gfx10-1-generic"},
                                              {"gfx103", "gfx10-3-generic"},
                                              {"gfx11", "gfx11-generic"},
                                              {"gfx120", "gfx12-generic"},
                                              {"", ""}};
    size_t i = 0;
    while (!starts_with(image->processor, families[i][0]))
        i++;
    if (!is_for(image, image->processor) && !is_for(image, families[i][1]))
        fault(NO_CODE, "an image that is not for this device");
}

static void describe_processor(amd_image *image, const char *processor) {
    image->processor = processor;
    image->generation = processor[3] == '1' ? 10 + processor[4] - '0' : processor[3] - '0';
    bool is_cdna_3 = starts_with(processor, "gfx94") || starts_with(processor, "gfx95");
    image->sets_up_scratch = is_cdna_3 || image->generation >= 11;
    image->packs_thread_ids = image->sets_up_scratch || !strcmp(processor, "gfx90a");
    image->has_device_atomics_on_host = is_cdna_3 || image->generation >= 12;
}

static void map_segments(amd_image *image) {
    const Elf64_Ehdr *header = (const void *)image->file;
    const Elf64_Phdr *first = (const void *)(image->file + header->e_phoff), *end = first + header->e_phnum;
    u64 size = 0;
    for (const Elf64_Phdr *p = first; p < end; p++)
        size = MOST(size, p->p_vaddr + p->p_memsz);
    image->loaded = (unsigned char *)round_up((uintptr_t)take(image->memory, size + 2 * (size_t)PAGE), PAGE);
    for (const Elf64_Phdr *p = first; p < end; p++) {
        if (p->p_type != PT_LOAD)
            continue;
        u64 start = (uintptr_t)memcpy(image->loaded + p->p_vaddr, image->file + p->p_offset, p->p_filesz);
        region *r = p->p_flags & PF_X ? &image->text : &image->segments[!!(p->p_flags & PF_W)];
        r->start = r->start ? r->start : start;
        r->bytes = start + p->p_memsz - r->start;
    }
    image->segments[1].kind = DEVICE_REGION;
}

static void relocate(const amd_image *image) {
    size_t size = 0, unused;
    const Elf64_Rela *all = find_section(image->file, ".rela.dyn", &size);
    const Elf64_Sym *symbols = find_section(image->file, ".dynsym", &unused);
    for (size_t i = 0; all && i < size / sizeof *all; i++) {
        u64 type = ELF64_R_TYPE(all[i].r_info);
        if (type != ABSOLUTE_64 && type != RELATIVE_64)
            fault(BAD_IMAGE, "unknown relocation %u", (unsigned)type);
        u64 value =
            (uintptr_t)image->loaded + symbols[ELF64_R_SYM(all[i].r_info)].st_value + (u64)all[i].r_addend;
        memcpy(image->loaded + all[i].r_offset, &value, sizeof value);
    }
}

void *load_hsaco(pool *memory, const void *file, const char *processor) {
    amd_image *image = take(memory, sizeof *image);
    *image = (amd_image){.memory = memory, .file = file};
    describe_processor(image, processor);
    size_t size;
    item note = memcmp(file, ELFMAG, SELFMAG) ? NULL : find_section(file, ".note", &size);
    if (!note)
        fault(BAD_IMAGE, "not a code object");
    image->metadata = note + sizeof(Elf64_Nhdr) + round_up(sizeof "AMDGPU", 4);
    check_target(image);
    map_segments(image);
    relocate(image);
    for (size_t i = 0; i < LENGTH(image->decoded); i++)
        image->decoded[i] = take(memory, image->text.bytes / 4 * sizeof *image->decoded[i]);
    return image;
}

static const descriptor *find_descriptor(const amd_image *image, item symbol) {
    size_t size = 0, unused;
    const char *names = find_section(image->file, ".dynstr", &unused);
    const Elf64_Sym *symbols = find_section(image->file, ".dynsym", &size);
    for (size_t i = 0; i < size / sizeof *symbols; i++)
        if (is_text(symbol, names + symbols[i].st_name))
            return (const void *)(image->loaded + symbols[i].st_value);
    fault(BAD_IMAGE, "a kernel has no descriptor");
}

static void read_layout(item params, layout *out) {
    item param = first_of(params);
    for (u64 left = number_of(params); left; left--, param = after(param)) {
        item kind = member(param, ".value_kind");
        if (!is_text(kind, "by_value") && !is_text(kind, "global_buffer"))
            continue;
        u32 offset = (u32)number_of(member(param, ".offset")), size = (u32)number_of(member(param, ".size"));
        out->params[out->count].offset = offset;
        out->params[out->count++].size = size;
        out->bytes = offset + size;
    }
}

/* The card goes by the descriptor, which counts registers in granules. */
static void read_descriptor(amd_code *code, kernel *out) {
    enum { WAVE_32 = 1 << 10, DYNAMIC_STACK = 1 << 11, NEAREST_WITH_SUBNORMALS = 0xf0 };
    const amd_image *image = code->image;
    const descriptor *d = code->descriptor;
    if (d->properties & DYNAMIC_STACK || d->preloaded ||
        (d->resources1 >> 12 & 0xff) != NEAREST_WITH_SUBNORMALS)
        fault(BAD_IMAGE, "%s has a dynamic stack or preloaded arguments, or does not keep subnormals",
              out->name);
    bool shares_file = image->generation == 9 && image->packs_thread_ids;
    out->lanes = d->properties & WAVE_32 ? 32 : 64;
    out->registers = ((d->resources1 & 63) + 1) * (shares_file || out->lanes == 32 ? 8 : 4);
    code->vectors = shares_file ? LEAST(((d->resources3 & 63) + 1) * 4, out->registers) : out->registers;
    code->accumulators = shares_file                          ? out->registers - code->vectors
                         : strcmp(image->processor, "gfx908") ? 0
                                                              : code->vectors;
    out->shared_bytes = d->shared_bytes;
    out->stack_bytes = d->stack_bytes;
    out->param_bytes = d->param_bytes;
}

bool find_amd_kernel(void *loaded, const char *name, kernel *out) {
    amd_image *image = loaded;
    item kernels = member(image->metadata, "amdhsa.kernels"), found = first_of(kernels);
    u64 left = number_of(kernels);
    for (; left && !is_text(member(found, ".name"), name); left--)
        found = after(found);
    if (!left)
        return false;
    amd_code *code = out->code = take(image->memory, sizeof *code);
    *code =
        (amd_code){image, find_descriptor(image, member(found, ".symbol")), .params = member(found, ".args")};
    out->name = take_text(image->memory, name, strlen(name));
    out->most_threads = (u32)LEAST(number_of(member(found, ".max_flat_workgroup_size")), MOST_THREADS);
    out->warp_bytes = sizeof(wave);
    memcpy(out->own_memory, image->segments, sizeof out->own_memory);
    read_layout(code->params, &out->layout);
    read_descriptor(code, out);
    return true;
}
