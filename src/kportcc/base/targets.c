#include "targets.h"
#include "blob/targets.h"

#include <stdlib.h>
#include <string.h>

static const char *const groups[][2] = {
    {"default", "host,cuda,hip,opencl"},
    {"host", NATIVE_FAMILY == FAMILY_X86 ? "x86-64,x86-64-v3,x86-64-v4" : "aarch64"},
    {"cuda", "sm_70"},
    {"ptx", "sm_70"},
    {"hip", "gfx906,gfx908,gfx90a,gfx942,gfx950,gfx1100,gfx1201,gfx10-3-generic,gfx11-generic,gfx12-generic"},
    {"opencl", "spirv"},
};

static const char *const members[FAMILIES] = {KP_X86_TARGETS, KP_ARM_TARGETS, KP_PTX_TARGETS, KP_AMD_TARGETS,
                                              KP_SPIRV_TARGETS};

static target_family family_of(const char *name) {
    for (target_family f = 0; f < FAMILIES; f++)
        if (strstr(members[f], text_of(" %s ", name)))
            return f;
    die("unknown target '%s'. The groups are default, host, cuda, hip and opencl, and the targets are\n %s\n "
        "%s\n %s\n %s\n %s",
        name, members[0], members[1], members[2], members[3], members[4]);
}

static void add_targets(const char *names, words *seen) {
    char *rest = text_of("%s", names);
    for (char *name; (name = strsep(&rest, ", "));) {
        size_t group = 0;
        while (group < COUNT(groups) && strcmp(name, groups[group][0]) != 0)
            group++;
        if (group < COUNT(groups))
            add_targets(groups[group][1], seen);
        else if (*name && !has_word(*seen, name))
            PUSH(*seen, name);
    }
}

static int compare(const void *left, const void *right) {
    const target *a = left, *b = right;
    return a->family != b->family ? (int)a->family - (int)b->family : strverscmp(a->name, b->name);
}

target_list parse_targets(const char *names) {
    words seen = {0};
    add_targets(names, &seen);
    target_list targets = {0};
    FOR_EACH(name, seen)
        PUSH(targets, (target){family_of(*name), *name});
    if (!targets.items)
        die("--targets names no target; leave it out for the default ones");
    qsort(targets.items, targets.count, sizeof *targets.items, compare);
    return targets;
}

const char *family_name(target_family family) {
    static const char *const names[FAMILIES] = {"x86-64", "aarch64", "cuda", "hip", "opencl"};
    return names[family];
}

const char *family_triple(target_family family) {
    static const char *const triples[FAMILIES] = {"x86_64-unknown-linux-gnu", "aarch64-unknown-linux-gnu",
                                                  "nvptx64-nvidia-cuda", "amdgcn-amd-amdhsa",
                                                  "spirv64v1.3-unknown-unknown"};
    return triples[family];
}
