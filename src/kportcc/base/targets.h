#ifndef KPORTCC_TARGETS_H
#define KPORTCC_TARGETS_H

#include "tool/tool.h"

/* The targets of a family share one run of the front end. */
typedef enum target_family {
    FAMILY_X86,
    FAMILY_ARM,
    FAMILY_PTX,
    FAMILY_AMD,
    FAMILY_SPIRV,
    FAMILIES
} target_family;

#ifdef __aarch64__
#define NATIVE_FAMILY FAMILY_ARM
#else
#define NATIVE_FAMILY FAMILY_X86
#endif

typedef struct target {
    target_family family;
    const char *name;
} target;

typedef LIST(target) target_list;

/* In one order, however they were listed. */
target_list parse_targets(const char *names);
const char *family_name(target_family family);
const char *family_triple(target_family family);

static inline bool is_host(target_family family) {
    return family <= FAMILY_ARM;
}

#endif
