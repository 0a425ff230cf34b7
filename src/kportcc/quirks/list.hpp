// The quirks, and their places among LLVM's passes.
#ifndef KPORTCC_QUIRKS_LIST_HPP
#define KPORTCC_QUIRKS_LIST_HPP

#include <llvm/IR/PassManager.h>

namespace kport {

// A rewrite says whether it changed the function. None changes its blocks or branches.
using Rewrite = bool(llvm::Function &f);
using AnalysedRewrite = bool(llvm::Function &f, llvm::FunctionAnalysisManager &analyses);

struct OptimiserQuirk {
    llvm::StringRef pass; // its class
    AnalysedRewrite *before, *after;
    AnalysedRewrite *is_skipped; // only asks
};

struct BackEndQuirk {
    llvm::StringRef pass; // as llc names it
    Rewrite *before;
};

llvm::ArrayRef<OptimiserQuirk> optimiser_quirks();
llvm::ArrayRef<BackEndQuirk> back_end_quirks();

AnalysedRewrite pin_masked_loads, release_masked_loads;
AnalysedRewrite keep_wrapping_indices_scalar, has_wrapping_indices;
AnalysedRewrite cut_uniform_chains;
Rewrite narrow_shifted_products;
Rewrite mend_narrow_divisions;

} // namespace kport

#endif
