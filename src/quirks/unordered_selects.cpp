// LLVM 22.1, AMDGPU: to save a constant, it makes `x < K || x > K ? y : K` give `x` in place of `K`, also for
// a NaN. We know of no report in LLVM's tracker. The constant gets a fence.
#include "shared/list.hpp"

#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/PatternMatch.h>

using namespace llvm;
using namespace PatternMatch;

namespace kport {

bool fence_unordered_selects(Function &f) {
    bool has_changed = false;
    for (Instruction &i : instructions(f)) {
        CmpPredicate test;
        if (!match(&i, m_Select(m_FCmp(test, m_Value(), m_Value()), m_Value(), m_Value())) ||
            (test != FCmpInst::FCMP_ONE && test != FCmpInst::FCMP_UEQ) || !i.getType()->isFPOrFPVectorTy())
            continue;
        Use &if_equal = i.getOperandUse(test == FCmpInst::FCMP_ONE ? 2 : 1);
        if (!isa<Constant>(if_equal))
            continue;
        if_equal.set(IRBuilder<>(&i).CreateArithmeticFence(if_equal, i.getType()));
        has_changed = true;
    }
    return has_changed;
}

} // namespace kport
