// When each quirk runs. Most run right beside the faulty pass, where no other can undo them or bring the
// pattern back.
#include "list.hpp"
#include "quirks.h"

#include <llvm/IR/Module.h>

using namespace llvm;

namespace kport {

ArrayRef<OptimiserQuirk> optimiser_quirks() {
    static const OptimiserQuirk quirks[] = {
        {"InstCombinePass", pin_masked_loads, release_masked_loads, nullptr},
        {"LoopVectorizePass", keep_wrapping_indices_scalar, nullptr, nullptr},
        {"LoopVectorizePass", cut_uniform_chains, nullptr, nullptr},
        {"LoopLoadEliminationPass", nullptr, nullptr, has_wrapping_indices},
    };
    return quirks;
}

ArrayRef<BackEndQuirk> back_end_quirks() {
    static const BackEndQuirk quirks[] = {
        {"x86-partial-reduction", narrow_shifted_products},
        {"amdgpu-codegenprepare", mend_narrow_divisions},
    };
    return quirks;
}

} // namespace kport

void spare_runtimes(LLVMModuleRef module) {
    for (Function &f : *unwrap(module))
        kport::narrow_shifted_products(f);
}
