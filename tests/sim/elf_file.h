/* Sections of a cubin or an HSACO, which must be aligned in memory. */
#ifndef KP_SIM_ELF_FILE_H
#define KP_SIM_ELF_FILE_H

#include <elf.h>
#include <string.h>

static inline const void *find_section(const void *file, const char *name, size_t *out_size) {
    const Elf64_Ehdr *header = file;
    const Elf64_Shdr *sections = (const void *)((const char *)file + header->e_shoff);
    const char *names = (const char *)file + sections[header->e_shstrndx].sh_offset;
    for (const Elf64_Shdr *s = sections; s < sections + header->e_shnum; s++)
        if (!strcmp(names + s->sh_name, name)) {
            *out_size = s->sh_size;
            return (const char *)file + s->sh_offset;
        }
    return NULL;
}

/* A driver is told no size, and goes by the headers. */
static inline size_t elf_bytes(const void *file) {
    const Elf64_Ehdr *header = file;
    size_t sections = header->e_shoff + header->e_shnum * sizeof(Elf64_Shdr),
           segments = header->e_phoff + header->e_phnum * sizeof(Elf64_Phdr);
    return sections > segments ? sections : segments;
}

#endif
