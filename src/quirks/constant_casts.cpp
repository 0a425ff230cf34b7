// LLVM 22.1, SPIR-V: the back end fails on a cast between constant vectors, which stays an expression until
// something folds it. We know of no report. It is folded here.
#include "shared/gpu.hpp"

#include <llvm/Analysis/ConstantFolding.h>
#include <llvm/IR/Constants.h>

using namespace llvm;

void fold_constant_casts(LLVMModuleRef module) {
    if (!quirk_is_on("constant_casts"))
        return;
    for (Instruction *i : kport::all<Instruction>(module))
        for (Use &operand : i->operands())
            if (isa<ConstantExpr, ConstantVector>(operand) && !operand->getType()->isPointerTy())
                operand = ConstantFoldConstant(cast<Constant>(operand), i->getDataLayout());
}
