// PoCL 7.1 copies the code after a barrier that a branch or an iteration of a loop may skip, and gets that
// wrong in more shapes than a narrower rule could name. We know of no report. Such a kernel runs in rounds
// there. Other runtimes get a second image, in which it does not.
#include "shared/gpu.hpp"

#include <llvm/Analysis/PostDominators.h>
#include <llvm/IR/CycleInfo.h>

using namespace llvm;

namespace {

// False only if each iteration of each loop around it meets it, and no branch leads past the outermost.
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

} // namespace

bool kport::may_skip_any(Function &entry, ArrayRef<Instruction *> meetings) {
    if (!quirk_is_on("skipped_barriers"))
        return false;
    CycleInfo cycles;
    cycles.compute(entry);
    const DominatorTree dominators(entry);
    const PostDominatorTree post_dominators(entry);
    return any_of(meetings, [&](Instruction *meeting) {
        return may_be_skipped(meeting->getParent(), cycles, dominators, post_dominators);
    });
}
