// LLVM 22.1, X86: it compares two parts of one integer by rotating it, which is right only if its width is a
// power of two. A struct of three bytes is passed as 24 bits, so `p.r == p.b` also compares `p.g` (llvm
// 220542). One side of such a comparison gets a fence.
#include "shared/list.hpp"

#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Instructions.h>

using namespace llvm;

namespace kport {

bool fence_odd_comparisons(Function &f) {
    bool has_changed = false;
    for (Instruction &i : instructions(f)) {
        if (!isa<ICmpInst>(i) || !i.getType()->isIntegerTy() || any_of(i.operands(), IsaPred<Constant>))
            continue;
        Value *left = i.getOperand(0);
        if (!is_selected_as_scalars(*left) || isPowerOf2_32(left->getType()->getIntegerBitWidth()))
            continue;
        i.setOperand(0, fenced(left, i.getIterator()));
        has_changed = true;
    }
    return has_changed;
}

} // namespace kport
