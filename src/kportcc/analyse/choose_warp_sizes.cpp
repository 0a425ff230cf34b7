// Gives a card's warps to a kernel that counts on them without KP_WARP_SIZE: one in CUDA, or one that
// shuffles from fixed lanes. On a CPU it would get warps of one lane.
// Expects: pointers resolved, and the kernels' `uses` read.
// Leaves: the IR as it was, and each such kernel's `warp_sizes`.
#include "kportcc/link/kernels.hpp"
#include "passes.h"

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
    const auto parts = parts_of(lane, [](const Instruction &i) { return !i.mayReadFromMemory(); });
    for (auto [nearness, part] : enumerate(parts)) {
        if (isa<Instruction>(part) && votes.from(*cast<Instruction>(part)))
            return true;
        if (nearness < 2 && match(part, m_c_Add(m_Value(), m_StrictlyPositive())))
            return false;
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

// Whether a shuffle counts on lanes that a small warp lacks, in a kernel that never asks the warp's size.
bool assumes_lanes(Function &f) {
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

} // namespace

void choose_warp_sizes(unit *u) {
    EXPECT(are_pointers_resolved(u->module));
    // <kport/cuda/warps.hpp> makes two warps of 64 lanes.
    FOR_EACH(k, u->program->kernels)
        if (k->spec.uses & KP_FEATURE_WARP &&
            (is_cuda(k->definition.source) || (!k->spec.warp_sizes && assumes_lanes(function_of(u, k)))))
            k->spec.warp_sizes = k->definition.source->lanes == 64 ? 64 : 32 | 64;
}
