// Chooses between a target's own barriers and rounds, and makes a thread's code resumable for the latter.
#include "kportcc/ir/calls.hpp"
#include "kportcc/ir/sharing.hpp"
#include "meetings.hpp"
#include "rewrites.h"

#include <llvm/IR/Dominators.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicsAMDGPU.h>
#include <llvm/Transforms/Utils/Cloning.h>
#include <llvm/Transforms/Utils/Local.h>

using namespace llvm;
using namespace kport;

namespace {

constexpr unsigned most_joined_cases = 16;

std::vector<Instruction *> calls_of(Function &f, ArrayRef<operation> any) {
    std::vector<Instruction *> found;
    for (Instruction &i : instructions(f))
        if (is_call_of(i, any))
            found.push_back(&i);
    return found;
}

void answer(Function &f, operation question, bool value) {
    for (Instruction *call : calls_of(f, question)) {
        call->replaceAllUsesWith(ConstantInt::get(call->getType(), value));
        call->eraseFromParent();
    }
}

void erase_calls(Function &f, ArrayRef<operation> any) {
    for (Instruction *call : calls_of(f, any))
        call->eraseFromParent();
}

// Returns the block that now follows. The marker's own is left without an end.
BasicBlock *cut_at(Instruction *marker, IRBuilder<> &b) {
    BasicBlock *before = marker->getParent(), *after = before->splitBasicBlock(marker);
    before->getTerminator()->eraseFromParent();
    marker->eraseFromParent();
    b.SetInsertPoint(before);
    return after;
}

// AMD's back end keeps a mask for each case that may yet join another, through all the blocks between. So
// each block where cases join becomes a case, which they reach through the switch. Returns the variables of
// its phis.
std::vector<AllocaInst *> part_cases(SwitchInst &resume, BasicBlock *paused, Value *last_meeting,
                                     Pauses &pauses) {
    BasicBlock *head = resume.getParent();
    const DominatorTree dominators(*head->getParent());
    std::vector<AllocaInst *> variables;
    for (const DomTreeNode *node : dominators[head]->children()) {
        BasicBlock *join = node->getBlock();
        if (join == paused || is_contained(predecessors(join), head))
            continue;
        for (PHINode &phi : make_early_inc_range(join->phis()))
            variables.push_back(DemotePHIToStack(&phi));
        ConstantInt *number =
            ConstantInt::get(cast<IntegerType>(resume.getCondition()->getType()), resume.getNumCases() + 1);
        for (BasicBlock *from : pauses[join] = to_vector<1>(predecessors(join)))
            if (!dominators.dominates(join, from)) {
                IRBuilder<> b(BasicBlock::Create(join->getContext(), "", join->getParent(), join));
                b.CreateStore(number, last_meeting);
                b.CreateBr(head);
                from->getTerminator()->replaceSuccessorWith(join, b.GetInsertBlock());
            }
        resume.addCase(number, join);
    }
    erase(variables, nullptr);
    return variables;
}

// No optimiser may have seen the function whole: it would take the markers for calls that return.
void make_resumable(Function &f, native_meetings native) {
    // Intel's CPU runtime can lose whole warps when it sees where each thread will resume.
    const bool hides_way_back = native == MEET_ALL_ALIKE;
    IRBuilder<> b(&*f.getEntryBlock().begin());
    Value *last_meeting = b.CreateAlloca(b.getInt32Ty());
    b.CreateStore(b.getInt32(0), last_meeting);
    BasicBlock *paused = cut_at(calls_of(f, OP_PAUSE).front(), b);
    b.CreateBr(paused);
    BasicBlock *start = cut_at(calls_of(f, OP_RESUME).front(), b);
    SwitchInst *resume = b.CreateSwitch(b.CreateLoad(b.getInt32Ty(), last_meeting, hides_way_back), start);
    Pauses pauses;
    for (Instruction *meeting : calls_of(f, any_meeting)) {
        ConstantInt *number = b.getInt32(resume->getNumCases() + 1);
        BasicBlock *after = cut_at(meeting, b);
        resume->addCase(number, after);
        pauses[after] = {b.GetInsertBlock()};
        b.CreateStore(number, last_meeting);
        b.CreateBr(paused);
    }
    for (Instruction &i : make_early_inc_range(instructions(f)))
        if (i.isLifetimeStartOrEnd())
            i.eraseFromParent();
    std::vector<AllocaInst *> variables;
    if (native == MEET_IN_STEP && resume->getNumCases() > most_joined_cases) {
        resume->getParent()->splitBasicBlock(cast<Instruction>(resume->getCondition()));
        variables = part_cases(*resume, paused, last_meeting, pauses);
    }
    append_range(variables, restore_dominance(f));
    share_variables(variables, pauses);
}

// Else the optimiser could move a store from before the branch onto the way out.
void hold_stores_before(BasicBlock *branch) {
    IRBuilder<> b(branch->getTerminator());
    b.CreateFence(AtomicOrdering::Release, b.getContext().getOrInsertSyncScopeID("wavefront"));
    b.CreateIntrinsic(Intrinsic::amdgcn_wave_barrier, {});
}

meeting_way choose_way(const Meetings &m, native_meetings native) {
    if (native != MEET_ALL_ALIKE)
        return native == MEET_IN_STEP && m.writes_while_leaving ? IN_ROUNDS : DIRECTLY;
    if (!m.partings_before_barrier.empty() || !m.partings_before_warp.empty())
        return IN_ROUNDS;
    return m.may_skip_one ? BOTH_WAYS : DIRECTLY;
}

} // namespace

meeting_way settle_meetings(LLVMValueRef entry, native_meetings native, bool needs_turns) {
    Function &direct = *unwrap<Function>(entry);
    ValueToValueMapTy copies;
    Function &in_rounds = *CloneFunction(&direct, copies);
    answer(direct, OP_TAKES_ROUNDS, false);
    erase_calls(direct, {OP_PAUSE, OP_RESUME});
    run_on(direct, "sroa,sccp,simplifycfg,sroa,early-cse,sccp,simplifycfg,adce");
    expose_joins(entry);
    const Meetings meetings = find_meetings(direct);
    answer(direct, OP_LANES_MAY_END, !meetings.partings_before_warp.empty());
    erase_calls(direct, any_meeting);
    if (native == MEET_IN_STEP)
        for_each(meetings.partings_before_barrier, hold_stores_before);

    const meeting_way way = needs_turns && native != MEET_ANYWHERE ? IN_ROUNDS : choose_way(meetings, native);
    if (way == DIRECTLY) {
        in_rounds.eraseFromParent();
        return way;
    }
    answer(in_rounds, OP_TAKES_ROUNDS, true);
    answer(in_rounds, OP_LANES_MAY_END, false);
    make_resumable(in_rounds, native);
    run_on(in_rounds, "sroa,sccp,simplifycfg,adce");
    in_rounds.takeName(&direct);
    if (way == BOTH_WAYS)
        direct.setName(in_rounds.getName() + DIRECT_TWIN);
    else
        direct.eraseFromParent();
    return way;
}
