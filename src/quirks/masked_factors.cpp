// LLVM 22.1, AMDGPU: it drops the masks from the factors of a 24-bit product, whose instruction ignores the
// other bits. Added to 64 bits, the product then becomes v_mad_u64_u32, which does not (llvm 198729).
// The factors get fences, so the masks stay.
#include "shared/list.hpp"

#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicsAMDGPU.h>
#include <llvm/IR/PatternMatch.h>

using namespace llvm;
using namespace PatternMatch;

namespace kport {

bool fence_masked_factors(Function &f) {
    bool has_changed = false;
    for (Instruction &i : instructions(f)) {
        if (!match(&i, m_Intrinsic<Intrinsic::amdgcn_mul_u24>()) || !i.getType()->isIntegerTy(64))
            continue;
        for (Use &factor : cast<CallInst>(i).args())
            if (!isa<Constant>(factor))
                factor.set(fenced(factor, i.getIterator()));
        has_changed = true;
    }
    return has_changed;
}

} // namespace kport
