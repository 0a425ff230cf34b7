// Intel's CPU runtime 2026.2: it takes the sign of `-x`, as in `-x >> 31`, for `x > 0`, also where the
// negation wraps. We know of no report. Such a negation gets a term that is always zero, which the runtime
// cannot know.
#include "shared/list.hpp"

#include <llvm/IR/InstIterator.h>
#include <llvm/IR/PatternMatch.h>

using namespace llvm;
using namespace PatternMatch;

namespace kport {

bool hide_negated_signs(Function &f) {
    constexpr unsigned most_steps = 4;
    const auto reads_sign = [](const User *user) { return match(user, m_Shr(m_Value(), m_Value())); };
    SmallVector<Instruction *> negations;
    for (Instruction &i : instructions(f))
        if (i.getType()->isIntegerTy() &&
            (match(&i, m_Neg(m_Value())) || match(&i, m_c_Mul(m_Value(), m_AllOnes()))) &&
            leads_to(&i, reads_sign, IsaPred<SelectInst, PHINode, CastInst, FreezeInst>, most_steps))
            negations.push_back(&i);
    for (Instruction *negation : negations)
        hide_from_runtime(*negation);
    return !negations.empty();
}

} // namespace kport
