// Intel's CPU runtime 2026.2: it takes the sign of `-x`, as in `-x >> 31`, for `x > 0`, also where the
// negation wraps. We know of no report. It also makes negations of its own, as from `~x + 1`. So what is
// shifted, if it could become one, gets a term that is always zero, which the runtime cannot know.
#include "shared/list.hpp"

#include <llvm/ADT/SetVector.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/PatternMatch.h>

using namespace llvm;
using namespace PatternMatch;

namespace kport {
namespace {

constexpr unsigned most_depth = 6;

bool negates(const Value *v) {
    return match(v, m_Sub(m_Value(), m_Unless(m_Constant()))) || match(v, m_Not(m_Value())) ||
           match(v, m_c_Mul(m_Value(), m_AllOnes()));
}

bool comes_from(const Value *v, function_ref<bool(const Value *)> is_origin, unsigned depth = 0) {
    if (depth == most_depth || !v->getType()->isIntegerTy() || v->getType()->isIntegerTy(1))
        return false;
    return is_origin(v) || (isa<BinaryOperator, SelectInst, PHINode, CastInst, FreezeInst>(v) &&
                            any_of(cast<User>(v)->operands(), [&](const Value *from) {
                                return comes_from(from, is_origin, depth + 1);
                            }));
}

// The runtime may unroll a loop, and then see what was stored.
bool may_shift_a_negation(const Instruction &shift) {
    const Value *from = shift.getOperand(0);
    const bool takes_sign =
        match(shift.getOperand(1), m_SpecificInt(shift.getType()->getScalarSizeInBits() - 1));
    return comes_from(from, negates) || (takes_sign && comes_from(from, IsaPred<LoadInst>));
}

} // namespace

bool hide_negated_signs(Function &f) {
    SmallSetVector<Instruction *, 8> shifted;
    for (Instruction &i : instructions(f))
        if (Instruction *from = nullptr;
            match(&i, m_Shr(m_Instruction(from), m_Value())) && may_shift_a_negation(i))
            shifted.insert(from);
    for (Instruction *value : shifted)
        hide_from_runtime(*value);
    return !shifted.empty();
}

} // namespace kport
