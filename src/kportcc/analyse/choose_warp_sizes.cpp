#include "kportcc/ir/calls.hpp"
#include "warps.h"

#include <llvm/IR/PatternMatch.h>

using namespace llvm;
using namespace llvm::PatternMatch;
using namespace kport;

namespace {

constexpr size_t most_inlined = 100000; // instructions

bool is_at_most(Value *number, uint64_t most) {
    return isa<ConstantInt>(number) && cast<ConstantInt>(number)->getValue().ule(most);
}

// As the first lane of a ballot, which a warp of any size has. The one after it need not be there.
bool comes_from_vote(Value *lane, const Reach &votes) {
    SmallSetVector<Value *, 16> parts;
    parts.insert(lane);
    for (size_t next = 0; next < parts.size(); next++) {
        auto *i = dyn_cast<Instruction>(parts[next]);
        if (i && votes.from(*i))
            return true;
        if (match(parts[next], m_c_Add(m_Value(), m_StrictlyPositive())) && next < 2)
            return false;
        if (i && !i->mayReadFromMemory())
            parts.insert_range(i->operands());
    }
    return false;
}

// Any warp has a first lane, and to ask for a neighbour assumes nothing, unless a mask names more.
bool suits_any_warp(const Instruction &shuffle, const Reach &votes) {
    Value *lane = shuffle.getOperand(SHUFFLE_LANE);
    const bool is_relative = match(shuffle.getOperand(SHUFFLE_FROM),
                                   m_CombineOr(m_SpecificInt(FROM_BELOW), m_SpecificInt(FROM_ABOVE)));
    Value *mask = shuffle.getOperand(SHUFFLE_MASK);
    const bool names_lanes = isa<ConstantInt>(mask) && !is_at_most(mask, 1) && !match(mask, m_AllOnes());
    return !names_lanes && is_at_most(shuffle.getOperand(SHUFFLE_WIDTH), 1) &&
           (is_at_most(lane, is_relative) || comes_from_vote(lane, votes));
}

} // namespace

bool assumes_lanes(LLVMValueRef kernel) {
    Function &f = *unwrap<Function>(kernel);
    if (any_of(called_from(&f), [](Function *helper) { return operation_of(wrap(helper)) == OP_WARP_SIZE; }))
        return false;
    const Reach shuffles(*f.getParent(), is_shuffle, Reach::outside_kport), votes(*f.getParent(), OP_BALLOT);
    if (!shuffles.from(f))
        return false;
    const Draft draft(f);
    inline_calls(
        draft.function, [](const CallInst &call) { return !is_kports(*call.getCalledFunction()); },
        most_inlined);
    run_on(draft.function, "sroa,early-cse,sccp,simplifycfg");
    return any_of(instructions(draft.function), [&](const Instruction &i) {
        return is_shuffle(i) ? !suits_any_warp(i, votes) : shuffles.from(i);
    });
}
