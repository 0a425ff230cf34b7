// When each quirk runs. Most run right beside the faulty pass, where no other can undo them or bring the
// pattern back.
#include "list.hpp"
#include "quirks/quirks.h"

#include <llvm/IR/Module.h>

using namespace llvm;

namespace kport {

ArrayRef<OptimiserQuirk> optimiser_quirks() {
    static const OptimiserQuirk quirks[] = {
        {"InstCombinePass", pin_masked_loads, release_masked_loads, nullptr},
        {"InstCombinePass", limit_chained_exponents, nullptr, nullptr},
        {"LoopVectorizePass", keep_wrapping_indices_scalar, nullptr, nullptr},
        {"LoopVectorizePass", cut_uniform_chains, nullptr, nullptr},
        {"LoopLoadEliminationPass", nullptr, nullptr, has_wrapping_indices},
    };
    return quirks;
}

ArrayRef<BackEndQuirk> back_end_quirks() {
    static const BackEndQuirk quirks[] = {
        {"x86-partial-reduction", narrow_shifted_products},
        {"x86-partial-reduction", fence_odd_comparisons},
        {"separate-const-offset-from-gep", freeze_narrow_indices},
        {"slsr", freeze_narrow_indices},
        {"load-store-vectorizer", freeze_narrow_indices},
        {"nvptx-lower-unreachable", let_top_shifts_wrap},
        {"amdgpu-promote-alloca", pad_uneven_variables},
        {"amdgpu-codegenprepare", mend_narrow_divisions},
        {"amdgpu-codegenprepare", fence_false_dot_products},
        {"amdgpu-codegenprepare", fence_sign_bytes},
        {"amdgpu-lower-kernel-arguments", read_sizes_from_arguments},
        {"amdgpu-late-codegenprepare", fence_masked_factors},
        {"amdgpu-late-codegenprepare", fence_sums_with_carries},
        {"amdgpu-late-codegenprepare", fence_unordered_selects},
        {"amdgpu-late-codegenprepare", forbid_truth_tables},
        {"structurizecfg", keep_values_in_branches},
        {"si-fix-sgpr-copies", nullptr, remove_fences},
        {"si-fold-operands", nullptr, guard_ors, release_ors},
        {"si-peephole-sdwa", nullptr, copy_short_shifts},
    };
    return quirks;
}

} // namespace kport

void mend_source(LLVMModuleRef module) {
    kport::keep_union_padding(*unwrap(module));
    for (Function &f : *unwrap(module)) {
        kport::choose_unshifted_lanes(f);
        kport::zero_equal_differences(f);
    }
}

void spare_runtimes(LLVMModuleRef module) {
    for (Function &f : *unwrap(module)) {
        kport::narrow_shifted_products(f);
        kport::hide_masked_multiples(f);
    }
}

void spare_spirv(LLVMModuleRef module) {
    kport::bar_side_entries(*unwrap(module));
    for (Function &f : *unwrap(module)) {
        kport::hide_private_addresses(f);
        kport::shield_variables(f);
    }
}
