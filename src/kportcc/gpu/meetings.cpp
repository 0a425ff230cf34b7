#include "meetings.hpp"

#include <llvm/Analysis/PostDominators.h>
#include <llvm/IR/IntrinsicInst.h>

using namespace llvm;

namespace kport {
namespace {

bool differs(const CallInst &call) {
    const Function *callee = call.getCalledFunction();
    if (call.getIntrinsicID() == Intrinsic::is_constant)
        return false;
    if (!callee || !call.doesNotAccessMemory() || (callee->isIntrinsic() && call.isConvergent()))
        return true;
    const StringRef of_a_thread[] = {"get_local_id", "workitem.id", "mbcnt", "sreg.tid", "sreg.laneid"};
    return any_of(of_a_thread, [&](StringRef part) { return callee->getName().contains(part); });
}

bool calls(const BasicBlock *block, ArrayRef<operation> any) {
    return any_of(*block, [&](const Instruction &i) { return is_call_of(i, any); });
}

bool has_barrier(const BasicBlock *block) {
    return calls(block, OP_MEET_BLOCK);
}

bool writes(const BasicBlock *block) {
    return any_of(*block,
                  [](const Instruction &i) { return i.mayWriteToMemory() && !isa<LifetimeIntrinsic>(i); });
}

bool may_end_after_writing(BasicBlock *start) {
    SmallVector<BasicBlock *> writers(make_filter_range(reached_from(start, has_barrier), writes));
    return any_of(reached_from(writers, has_barrier), [](BasicBlock *block) { return succ_empty(block); });
}

bool writes_while_leaving(BasicBlock *branch) {
    for (BasicBlock *stay : successors(branch))
        for (BasicBlock *leave : successors(branch))
            if (stay != leave && may_end_after_writing(leave) &&
                any_of(reached_from(stay, [](const BasicBlock *) { return false; }), has_barrier))
                return true;
    return false;
}

// False only if each pass of each loop around it meets it, and no branch leads past the outermost.
bool may_be_skipped(BasicBlock *meeting, const CycleInfo &cycles, const DominatorTree &dominators,
                    const PostDominatorTree &post_dominators) {
    const BasicBlock *outermost = meeting;
    for (const Cycle *loop = cycles.getCycle(meeting); loop; loop = loop->getParentCycle()) {
        SmallVector<BasicBlock *> exiting;
        loop->getExitingBlocks(exiting);
        if (!loop->isReducible() || exiting.size() != 1)
            return true;
        for (BasicBlock *from : predecessors(loop->getHeader()))
            if (loop->contains(from) && !dominators.dominates(meeting, from))
                return true;
        outermost = loop->getHeader();
    }
    return !post_dominators.dominates(outermost, &meeting->getParent()->getEntryBlock());
}

bool has_meeting(const BasicBlock *block) {
    return calls(block, any_meeting);
}

} // namespace

// A plain load from a uniform address is uniform, since another thread's store to it would be a race.
InstructionUniformity within_block(const Instruction &i) {
    const auto *call = dyn_cast<CallInst>(&i);
    return isa<AllocaInst>(i) || i.isAtomic() || i.isVolatile() || (call && differs(*call))
               ? InstructionUniformity::NeverUniform
               : InstructionUniformity::Default;
}

Meetings find_meetings(Function &entry) {
    const Uniformity threads(entry, within_block);
    const PostDominatorTree post_dominators(entry);

    Meetings found;
    for (BasicBlock &block : entry) {
        found.may_skip_one |= has_meeting(&block) &&
                              may_be_skipped(&block, threads.cycles, threads.dominators, post_dominators);
        if (!threads.parts_threads(block))
            continue;
        const Blocks apart = ways_from(&block, post_dominators);
        if (any_of(apart, has_barrier)) {
            found.partings_before_barrier.push_back(&block);
            found.writes_while_leaving |= writes_while_leaving(&block);
        }
        if (any_of(apart, [](BasicBlock *inside) { return calls(inside, OP_MEET_WARP); }))
            found.partings_before_warp.push_back(&block);
    }
    return found;
}

} // namespace kport
