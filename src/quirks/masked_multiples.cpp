// LLVM before 22, as in PoCL 7: the loop vectoriser's run-time test that `5 * j & 63` does not wrap looks at
// `j` alone, so it reads on past the end (llvm 156849). The index gets a term that is always zero, which the
// runtime cannot know. It then gathers.
#include "shared/list.hpp"

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/PatternMatch.h>

using namespace llvm;
using namespace PatternMatch;

namespace kport {
namespace {

constexpr unsigned most_depth = 4;
constexpr uint64_t widest_mask = 24; // bits. No loop reaches the end of a wider one with a short stride.

bool is_multiple(const Value *v, unsigned depth = 0) {
    const auto *i = dyn_cast<Instruction>(v);
    if (!i || depth == most_depth)
        return false;
    // A counter that goes up in steps.
    BinaryOperator *next = nullptr;
    Value *start = nullptr, *step = nullptr;
    if (const auto *phi = dyn_cast<PHINode>(i))
        return matchSimpleRecurrence(phi, next, start, step) && isa<Constant>(step) && !match(step, m_One());
    if (match(i, m_c_Mul(m_Value(), m_Constant())) || match(i, m_Shl(m_Value(), m_Constant())))
        return true;
    return (isa<CastInst>(i) || i->getOpcode() == Instruction::Add) &&
           any_of(i->operands(), [&](const Value *from) { return is_multiple(from, depth + 1); });
}

// The low bits that it keeps, or 0.
uint64_t kept_bits(const Instruction &i) {
    const APInt *number = nullptr;
    if (match(&i, m_And(m_Value(), m_APInt(number))) && number->isShiftedMask())
        return number->getActiveBits();
    if (match(&i, m_IRem(m_Value(), m_Power2(number))))
        return number->logBase2();
    return isa<ZExtInst>(i) ? i.getOperand(0)->getType()->getScalarSizeInBits() : 0;
}

} // namespace

bool hide_masked_multiples(Function &f) {
    SmallVector<Instruction *> masks;
    for (Instruction &i : instructions(f))
        if (i.getType()->isIntegerTy() && kept_bits(i) && kept_bits(i) <= widest_mask &&
            is_multiple(i.getOperand(0)) && is_index(&i))
            masks.push_back(&i);
    for (Instruction *mask : masks)
        hide_from_runtime(*mask);
    return !masks.empty();
}

} // namespace kport
