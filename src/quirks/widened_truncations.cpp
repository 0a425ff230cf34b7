// LLVM 22.1, SPIR-V: where an integer is cut short and widened again, the back end makes a mask with operands
// of two widths. The module is then invalid. We know of no report. The mask is made here.
#include "shared/gpu.hpp"

#include <llvm/IR/IRBuilder.h>

using namespace llvm;

void mask_truncations(LLVMModuleRef module) {
    if (!quirk_is_on("widened_truncations"))
        return;
    for (ZExtInst *wide : kport::all<ZExtInst>(module)) {
        auto *narrow = dyn_cast<TruncInst>(wide->getOperand(0));
        if (!narrow)
            continue;
        Value *whole = narrow;
        while (auto *cut = dyn_cast<TruncInst>(whole))
            whole = cut->getOperand(0);
        IRBuilder<> b(wide);
        wide->replaceAllUsesWith(b.CreateAnd(b.CreateZExtOrTrunc(whole, wide->getType()),
                                             UINT64_MAX >> (64 - narrow->getType()->getScalarSizeInBits())));
    }
}
