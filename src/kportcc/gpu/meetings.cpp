#include "meetings.hpp"

#include <llvm/ADT/SetVector.h>
#include <llvm/Analysis/CycleAnalysis.h>
#include <llvm/Analysis/PostDominators.h>
#include <llvm/Analysis/TargetTransformInfoImpl.h>
#include <llvm/Analysis/UniformityAnalysis.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/PassInstrumentation.h>

using namespace llvm;

namespace kport {
namespace {

using Blocks = SmallSetVector<BasicBlock *, 16>;

// Tells LLVM's analysis what differs within a block. A plain load from a uniform address is uniform, since
// another thread's store to it would be a race.
struct BlockOfThreads : TargetTransformInfoImplBase {
    explicit BlockOfThreads(const DataLayout &layout) : TargetTransformInfoImplBase(layout) {}

    bool hasBranchDivergence(const Function * /*f*/) const override {
        return true;
    }

    static bool differs(const CallInst &call) {
        const Function *callee = call.getCalledFunction();
        if (call.getIntrinsicID() == Intrinsic::is_constant)
            return false;
        if (!callee || !call.doesNotAccessMemory() || (callee->isIntrinsic() && call.isConvergent()))
            return true;
        const StringRef of_a_thread[] = {"get_local_id", "workitem.id", "mbcnt", "sreg.tid", "sreg.laneid"};
        return any_of(of_a_thread, [&](StringRef part) { return callee->getName().contains(part); });
    }

    InstructionUniformity getInstructionUniformity(const Value *value) const override {
        const auto *i = dyn_cast<Instruction>(value);
        const auto *call = dyn_cast<CallInst>(value);
        return i && (isa<AllocaInst>(i) || i->isAtomic() || i->isVolatile() || (call && differs(*call)))
                   ? InstructionUniformity::NeverUniform
                   : InstructionUniformity::Default;
    }
};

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

// Neither includes nor passes a block that `is_closed`.
Blocks reached_from(ArrayRef<BasicBlock *> starts, function_ref<bool(const BasicBlock *)> is_closed) {
    Blocks reached;
    auto visit = [&](BasicBlock *block) {
        if (!reached.contains(block) && !is_closed(block))
            reached.insert(block);
    };
    for_each(starts, visit);
    for (size_t next = 0; next < reached.size(); next++)
        for_each(successors(reached[next]), visit);
    return reached;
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

// The blocks between a branch and the one where its ways join again.
Blocks ways_from(BasicBlock *branch, const PostDominatorTree &post_dominators) {
    const BasicBlock *join = post_dominators[branch]->getIDom()->getBlock();
    return reached_from(SmallVector<BasicBlock *>(successors(branch)),
                        [&](const BasicBlock *next) { return next == join; });
}

bool has_meeting(const BasicBlock *block) {
    return calls(block, any_meeting);
}

} // namespace

Meetings find_meetings(Function &entry) {
    FunctionAnalysisManager analyses;
    analyses.registerPass([] { return PassInstrumentationAnalysis(); });
    analyses.registerPass([] { return DominatorTreeAnalysis(); });
    analyses.registerPass([] { return CycleAnalysis(); });
    analyses.registerPass([] {
        return TargetIRAnalysis([](const Function &f) {
            return TargetTransformInfo(std::make_unique<BlockOfThreads>(f.getDataLayout()));
        });
    });
    UniformityInfo uniformity = UniformityInfoAnalysis().run(entry, analyses);
    const DominatorTree &dominators = analyses.getResult<DominatorTreeAnalysis>(entry);
    const CycleInfo &cycles = analyses.getResult<CycleAnalysis>(entry);
    const PostDominatorTree post_dominators(entry);

    Meetings found;
    for (BasicBlock &block : entry) {
        found.may_skip_one |=
            has_meeting(&block) && may_be_skipped(&block, cycles, dominators, post_dominators);
        if (!uniformity.hasDivergentTerminator(block))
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
