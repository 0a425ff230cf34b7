// LLVM 22.1, NVPTX: it widens `x << 31` that cannot overflow as a signed product with 2^31, which is negative
// there (llvm 200924). So it does `x << 15` in 16 bits.
// Such a shift loses its promise not to overflow.
#include "shared/list.hpp"

#include <llvm/IR/InstIterator.h>
#include <llvm/IR/PatternMatch.h>

using namespace llvm;
using namespace PatternMatch;

namespace kport {

bool let_top_shifts_wrap(Function &f) {
    bool has_changed = false;
    for (Instruction &i : instructions(f))
        if (match(&i, m_NSWShl(m_Value(), m_Constant())) &&
            (i.getType()->isVectorTy() ||
             match(i.getOperand(1), m_SpecificInt(i.getType()->getScalarSizeInBits() - 1)))) {
            i.setHasNoSignedWrap(false);
            has_changed = true;
        }
    return has_changed;
}

} // namespace kport
