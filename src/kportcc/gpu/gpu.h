/* The passes for PTX, HSACO and SPIR-V images. Each is in the file of its name. */
#ifndef KPORTCC_GPU_H
#define KPORTCC_GPU_H

#include "kportcc/ir/steps.h"

/* Once for each family. */
pass route_builtin_math, refuse_outside_subset, link_libclc, copy_constants, settle_kernels;
module_pass pad_shared_arrays, lower_memory_calls;

/* For each image of PTX and HSACO. */
pass aim_at_nvidia, aim_at_amd, limit_blocks, optimise_for_gpu, use_native_casts, drop_oversized;
pass refuse_undefined, emit_ptx, emit_hsaco;
module_pass spare_own_variables, widen_copies, share_roll_calls, unalign_barriers;

/* For each image of SPIR-V. */
pass keep_variant, aim_at_spirv, emit_spirv;
module_pass lower_builtins, lower_memory_types;
function_pass peel_strides, make_reducible, lower_integers;

typedef LIST(variant) variant_list;
/* The images that the SPIR-V target gets. */
variant_list spirv_variants(const unit *u);

/* Ends the name of an entry's twin, which takes no rounds. */
#define DIRECT_TWIN ".direct"

static inline uint32_t wave_size(const target *amd) {
    return starts_with(amd->name, "gfx9") ? 64 : 32;
}

#endif
