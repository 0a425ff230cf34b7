// When each quirk runs. Most run right beside the faulty pass, where no other can undo them or bring the
// pattern back.
#include "list.hpp"
#include "kportcc/base/expect.h"
#include "kportcc/ir/unit.hpp"
#include "quirks/known.h"
#include "quirks/quirks.h"

extern "C" {
#include "alone.h"
}

#include <llvm/IR/Module.h>

using namespace llvm;

namespace kport {
namespace {

struct PlainQuirk {
    const char *name;
    Rewrite *on_function;
    ModuleRewrite *on_module = nullptr;
};

constexpr PlainQuirk on_source[] = {
    {"union_padding", nullptr, keep_union_padding},
    {"funnel_shifts", choose_unshifted_lanes},
    {"infinite_differences", zero_equal_differences},
};

constexpr OptimiserQuirk in_optimiser[] = {
    {"masked_loads", "InstCombinePass", pin_masked_loads, release_masked_loads},
    {"huge_exponents", "InstCombinePass", limit_chained_exponents},
    {"wrapping_indices", "LoopVectorizePass", keep_wrapping_indices_scalar},
    {"uniform_chains", "LoopVectorizePass", cut_uniform_chains},
    {"wrapping_indices", "LoopLoadEliminationPass", nullptr, nullptr, has_wrapping_indices},
};

constexpr BackEndQuirk in_back_ends[] = {
    {"shifted_products", "x86-partial-reduction", narrow_shifted_products},
    {"odd_comparisons", "x86-partial-reduction", fence_odd_comparisons},
    {"narrow_indices", "separate-const-offset-from-gep", freeze_narrow_indices},
    {"narrow_indices", "slsr", freeze_narrow_indices},
    {"narrow_indices", "load-store-vectorizer", freeze_narrow_indices},
    {"top_shifts", "nvptx-lower-unreachable", let_top_shifts_wrap},
    {"equal_zeros", "aarch64-promote-const", tell_zeros_apart},
    {"equal_zeros", "nvptx-lower-unreachable", tell_zeros_apart},
    {"equal_zeros", "amdgpu-late-codegenprepare", tell_zeros_apart},
    {"uneven_variables", "amdgpu-promote-alloca", pad_uneven_variables},
    {"narrow_divisions", "amdgpu-codegenprepare", mend_narrow_divisions},
    {"dot_products", "amdgpu-codegenprepare", fence_false_dot_products},
    {"sign_bytes", "amdgpu-codegenprepare", fence_sign_bytes},
    {"packet_sizes", "amdgpu-lower-kernel-arguments", read_sizes_from_arguments},
    {"masked_factors", "amdgpu-late-codegenprepare", fence_masked_factors},
    {"carries", "amdgpu-late-codegenprepare", fence_sums_with_carries},
    {"unordered_selects", "amdgpu-late-codegenprepare", fence_unordered_selects},
    {"truth_tables", "amdgpu-late-codegenprepare", forbid_truth_tables},
    {"hoisted_values", "structurizecfg", keep_values_in_branches},
    {nullptr, "si-fix-sgpr-copies", nullptr, remove_fences},
    {"oversized_halves", "si-fix-sgpr-copies", nullptr, nullptr, trim_oversized_halves},
    {"ors_with_ones", "si-fold-operands", nullptr, guard_ors, release_ors},
    {"short_shifts", "si-peephole-sdwa", nullptr, copy_short_shifts},
};

constexpr PlainQuirk for_runtimes[] = {
    {"shifted_products", narrow_shifted_products}, {"masked_multiples", hide_masked_multiples},
    {"negated_signs", hide_negated_signs},         {"negative_zeros", hide_round_trips},
    {"odd_arguments", copy_odd_arguments},         {"shared_alignments", nullptr, align_shared_arrays},
};

constexpr PlainQuirk for_spirv[] = {
    {"empty_copies", drop_empty_copies},
    {"side_entries", nullptr, bar_side_entries},
    {"shared_privates", hide_private_addresses},
    {"shrunken_variables", shield_variables},
};

template <class Quirk> std::vector<Quirk> those_on(ArrayRef<Quirk> all) {
    std::vector<Quirk> on;
    copy_if(all, std::back_inserter(on), [](const Quirk &q) { return !q.name || quirk_is_on(q.name); });
    return on;
}

void apply(ArrayRef<PlainQuirk> quirks, Module &module) {
    for (const PlainQuirk &quirk : those_on(quirks))
        if (quirk.on_module)
            quirk.on_module(module);
        else
            for (Function &f : module)
                quirk.on_function(f);
}

// The rewrites of IR that need no analysis.
std::vector<PlainQuirk> plain_quirks() {
    std::vector<PlainQuirk> all;
    for (const ArrayRef<PlainQuirk> list : {ArrayRef(on_source), ArrayRef(for_runtimes), ArrayRef(for_spirv)})
        append_range(all, list);
    for (const BackEndQuirk &quirk : in_back_ends)
        if (quirk.before)
            all.push_back({quirk.name, quirk.before});
    return all;
}

void apply_running_quirk(LLVMModuleRef module) {
    const auto is_running = [](const auto &quirk) { return StringRef(quirk.name) == running_pass; };
    const std::vector<PlainQuirk> plain = plain_quirks();
    const ArrayRef<OptimiserQuirk> others = optimiser_quirks();
    if (const auto quirk = find_if(plain, is_running); quirk != plain.end())
        apply(*quirk, *unwrap(module));
    else if (const auto *other = find_if(others, is_running); other != others.end())
        apply_alone(*other, *unwrap(module));
}

} // namespace

ArrayRef<OptimiserQuirk> optimiser_quirks() {
    static const auto quirks = those_on<OptimiserQuirk>(in_optimiser);
    return quirks;
}

ArrayRef<BackEndQuirk> back_end_quirks() {
    static const auto quirks = those_on<BackEndQuirk>(in_back_ends);
    return quirks;
}

} // namespace kport

step_list quirks_alone(void) {
    static std::vector<step> steps;
    const auto add = [](const auto &quirk) {
        steps.push_back({NO_IMAGE, quirk.name, nullptr, kport::apply_running_quirk, nullptr, nullptr, 0});
    };
    if (steps.empty()) {
        for_each(kport::plain_quirks(), add);
        for_each(kport::in_optimiser, add);
    }
    return {steps.data(), steps.size()};
}

void mend_source(LLVMModuleRef module) {
    kport::apply(kport::on_source, *unwrap(module));
}

void spare_runtimes(LLVMModuleRef module) {
    kport::apply(kport::for_runtimes, *unwrap(module));
}

void spare_spirv(LLVMModuleRef module) {
    kport::apply(kport::for_spirv, *unwrap(module));
}
