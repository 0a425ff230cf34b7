/* The quirks of the back ends for GPUs and of the OpenCL runtimes, which the pipeline or a pass runs. */
#ifndef KP_QUIRKS_GPU_H
#define KP_QUIRKS_GPU_H

#include "kportcc/ir/steps.h"

/* For PTX and HSACO. */
pass place_volatile_accesses;
module_pass fence_ordered_updates, split_misaligned_accesses;
function_pass expose_joins_for_amd;
void distrust_uniform_lanes(void);
void hurry_preparation(void);

/* For SPIR-V. */
module_pass lower_long_fills, name_ordered_memory, keep_atomic_accesses, respell_pointer_tables;
module_pass count_to_first_members, zero_undefined_padding, align_variables, fold_constant_casts;
module_pass mask_truncations, choose_between_bytes;
pass tidy_for_spirv, lower_switches;
bytes with_fresh_ids(bytes (*write)(const unit *u), const unit *u);

#endif
