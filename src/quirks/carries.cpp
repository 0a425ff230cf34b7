// LLVM 22.1, AMDGPU: it makes one add of `x + y + carry`, also where the carry out of the second is used.
// That then includes the carry out of the first, so sums of several words are wrong (llvm 204362). Where a
// carry is used, an operand that holds a sum gets a fence.
#include "shared/list.hpp"

#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/PatternMatch.h>

using namespace llvm;
using namespace PatternMatch;

namespace kport {
namespace {

constexpr unsigned most_depth = 5;

bool is_sum(const Value *v) {
    return match(v, m_Add(m_Value(), m_Value())) || match(v, m_Sub(m_Value(), m_Value()));
}

// The sum may be one half of 64 bits.
bool holds_sum(const Value *v, unsigned depth = 0) {
    const auto *i = dyn_cast<Instruction>(v);
    if (!i || depth == most_depth)
        return false;
    const bool moves_bits =
        i->isBitwiseLogicOp() || i->isShift() ||
        isa<CastInst, FreezeInst, InsertElementInst, ExtractElementInst, ExtractValueInst>(i);
    return is_sum(i) || isa<WithOverflowInst>(i) ||
           (moves_bits &&
            any_of(i->operands(), [&](const Value *from) { return holds_sum(from, depth + 1); }));
}

bool gives_carry(const Instruction &i) {
    if (const auto *checked = dyn_cast<BinaryOpIntrinsic>(&i))
        return !checked->isSigned() && checked->getBinaryOp() != Instruction::Mul;
    return is_sum(&i) && any_of(i.users(), [&](const User *user) {
               return isa<ICmpInst>(user) && any_of(user->operands(), [&](const Value *other) {
                          return is_contained(i.operand_values(), other);
                      });
           });
}

} // namespace

bool fence_sums_with_carries(Function &f) {
    SmallVector<Use *> operands;
    for (Instruction &i : instructions(f))
        if (gives_carry(i))
            for (Use &operand : i.operands())
                if (is_selected_as_scalars(*operand) && holds_sum(operand))
                    operands.push_back(&operand);
    for (Use *operand : operands)
        operand->set(fenced(*operand, cast<Instruction>(operand->getUser())->getIterator()));
    return !operands.empty();
}

} // namespace kport
