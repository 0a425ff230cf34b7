// The quirks, and their places among LLVM's passes.
#ifndef KPORTCC_QUIRKS_LIST_HPP
#define KPORTCC_QUIRKS_LIST_HPP

#include <llvm/IR/PassManager.h>

namespace llvm {
class MachineFunction;
}

namespace kport {

// A rewrite says whether it changed the function. None changes its blocks or branches.
using Rewrite = bool(llvm::Function &f);
using AnalysedRewrite = bool(llvm::Function &f, llvm::FunctionAnalysisManager &analyses);
using ModuleRewrite = void(llvm::Module &module);
using MachineRewrite = void(llvm::MachineFunction &f);

struct OptimiserQuirk {
    const char *name;
    llvm::StringRef pass; // its class
    AnalysedRewrite *before, *after = nullptr;
    AnalysedRewrite *is_skipped = nullptr; // only asks
};

struct BackEndQuirk {
    const char *name;     // null for a step that several share
    llvm::StringRef pass; // as llc names it
    Rewrite *before;
    MachineRewrite *before_on_code = nullptr, *after_on_code = nullptr;
};

// Those that are on.
llvm::ArrayRef<OptimiserQuirk> optimiser_quirks();
llvm::ArrayRef<BackEndQuirk> back_end_quirks();

// What it does before LLVM's pass and after it, without that pass.
void apply_alone(const OptimiserQuirk &quirk, llvm::Module &module);

// On the source.
ModuleRewrite keep_union_padding;
Rewrite choose_unshifted_lanes, zero_equal_differences;

// In the optimiser.
AnalysedRewrite pin_masked_loads, release_masked_loads, limit_chained_exponents;
AnalysedRewrite keep_wrapping_indices_scalar, has_wrapping_indices, cut_uniform_chains;

// For X86, the OpenCL runtimes and NVPTX.
ModuleRewrite align_shared_arrays;
Rewrite hide_round_trips, hide_negated_signs, drop_empty_copies, copy_odd_arguments;
Rewrite narrow_shifted_products, fence_odd_comparisons, hide_masked_multiples, let_top_shifts_wrap;

// For NVPTX and AMDGPU.
Rewrite freeze_narrow_indices;

// For those and AArch64.
Rewrite tell_zeros_apart;

// For AMDGPU.
Rewrite mend_narrow_divisions, fence_false_dot_products, fence_sign_bytes, fence_masked_factors;
Rewrite fence_sums_with_carries, fence_unordered_selects, forbid_truth_tables, keep_values_in_branches;
Rewrite pad_uneven_variables, read_sizes_from_arguments;
MachineRewrite trim_oversized_halves, copy_short_shifts, guard_ors, release_ors;

// For SPIR-V.
Rewrite hide_private_addresses, shield_variables;
ModuleRewrite bar_side_entries;

// What several quirks use.
using UserTest = llvm::function_ref<bool(const llvm::User *)>;
bool leads_to(const llvm::Value *v, UserTest is_goal, UserTest passes_on, unsigned most_steps);
bool is_index(const llvm::Value *v);

// Adds a term that is always zero, which an OpenCL runtime cannot know.
void hide_from_runtime(llvm::Instruction &integer);

// Whether the back end works on it as integers of up to 64 bits, one by one.
bool is_selected_as_scalars(const llvm::Value &v);
llvm::Value *fenced(llvm::Value *integer, llvm::BasicBlock::iterator before);
void fence_result(llvm::Instruction &i);
MachineRewrite remove_fences;

} // namespace kport

#endif
