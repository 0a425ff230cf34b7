/* What a pass works on. driver/pipeline.c lists the passes. */
#ifndef KPORTCC_UNIT_H
#define KPORTCC_UNIT_H

#include "llvm_passes.h"
#include "symbols.h"

typedef LIST(kp_blob_image) image_list;
typedef LIST(LLVMModuleRef) module_list;

/* One of the several images of the SPIR-V target. */
typedef struct variant {
    uint32_t features;
    uint32_t warp_size; /* 0 for kernels without warps */
    bool is_direct;     /* a second image, of the kernels that take rounds only for PoCL's sake */
} variant;

typedef struct unit {
    struct program *program;
    target_family family;
    LLVMModuleRef module;
    kp_blob_tables tables;

    /* Until the sources are linked there is no module, but these. */
    module_list parts; /* one for each source, and then any of kport's */
    values pinned;     /* the kernels, and then the variables */

    /* Each image is built from a copy of the family's unit, which also has these. */
    const struct target *target;
    struct variant variant;
    LLVMTargetMachineRef machine;
    image_list *images;
} unit;

typedef void pass(unit *u);

void run_passes(const unit *u, const char *passes);

/* The functions of the wanted kernels, or of all if `wanted` is NULL. */
values kernels_that(const unit *u, bool (*wanted)(const kernel *k));
/* Their general and simple entries. */
values entries_that(const unit *u, bool (*wanted)(const kernel *k));
/* False where the checks or a debugger want the code as it was written. */
bool may_optimise(const unit *u);

#endif
