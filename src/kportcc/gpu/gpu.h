/* The passes for PTX, HSACO and SPIR-V images. */
#ifndef KPORTCC_GPU_H
#define KPORTCC_GPU_H

#include "kportcc/ir/unit.h"
#include "rewrites.h"

/* subset.c */
pass refuse_other_layouts, refuse_outside_subset, disguise_long_doubles, make_reducible;

/* libclc.c: the first sends __builtin_sinf() and its kin to the library too, since a GPU's own instructions
 * are rough. */
pass route_builtin_math, link_libclc;

/* barriers.c: chooses, for each kernel that has any, between the target's own and rounds. */
pass settle_kernels;

/* limits.c */
pass limit_blocks, drop_oversized, refuse_undefined;

/* native.c */
pass copy_constants, place_volatile_accesses, aim_at_nvidia, aim_at_amd, optimise_for_gpu, emit_ptx,
    emit_hsaco;

/* spirv.c */
typedef LIST(variant) variant_list;
variant_list spirv_variants(const unit *u);
pass keep_variant, aim_at_spirv, peel_strides, emit_spirv;

/* validate.c: ends in fail_inside() if SPIRV-Tools refuses the module. */
void validate_spirv(bytes code);

#endif
