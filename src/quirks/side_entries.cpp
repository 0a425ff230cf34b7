// PoCL 7 recurses without end, in BarrierTailReplication, on a loop with two entries after a barrier. It gets
// none from us, but it first runs simplifycfg, which makes them in two ways. It joins a store at a loop's end
// with one on some of the ways in, and it leads a way in past a first block whose branch is known there.
// So a loop that is not a plain counted one carries a number, which its last instruction squares. Nothing is
// joined with that, since both operands would need a phi, and no block is passed whose values are used
// elsewhere. We know of no report.
#include "kportcc/ir/calls.hpp"
#include "shared/list.hpp"

#include <llvm/Analysis/LoopInfo.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>
#include <llvm/Transforms/Utils/PromoteMemToReg.h>

using namespace llvm;

namespace kport {
namespace {

constexpr size_t longest_rotated_test = 16;

// A variable that each iteration advances, before or after its step.
bool is_counter(const Value *v, const Loop &loop) {
    if (const auto *conversion = dyn_cast<CastInst>(v))
        v = conversion->getOperand(0);
    return any_of(loop.getHeader()->phis(), [&](const PHINode &phi) {
        const Value *next = phi.getIncomingValueForBlock(loop.getLoopLatch());
        return (v == &phi || v == next) && isa<BinaryOperator, GetElementPtrInst>(next);
    });
}

bool tests_counter(const BasicBlock *block, const Loop &loop) {
    const auto *branch = dyn_cast<BranchInst>(block->getTerminator());
    const auto *test =
        branch && loop.isLoopExiting(block) ? dyn_cast<CmpInst>(branch->getCondition()) : nullptr;
    return test && any_of(test->operands(), [&](const Value *side) { return is_counter(side, loop); });
}

// Whether the runtime will move the first block, with its test, to the loop's end.
bool will_rotate(const BasicBlock *header) {
    const auto code = make_range(header->getFirstNonPHIIt(), header->end());
    return range_size(code) <= longest_rotated_test && none_of(code, [](const Instruction &i) {
               const auto *call = dyn_cast<CallInst>(&i);
               return call && !isa<IntrinsicInst>(call) && !call->doesNotAccessMemory();
           });
}

bool is_safe(const Loop &loop) {
    const BasicBlock *header = loop.getHeader(), *latch = loop.getLoopLatch();
    if (latch == header)
        return loop.isLoopExiting(latch);
    return latch && (tests_counter(latch, loop) || (tests_counter(header, loop) && will_rotate(header)));
}

// The one block that leads back, outside any inner loop.
BasicBlock *own_latch(Loop &loop, DominatorTree &dominators, LoopInfo &loops) {
    SmallVector<BasicBlock *> latches;
    loop.getLoopLatches(latches);
    if (latches.size() == 1 && loops.getLoopFor(latches[0]) == &loop)
        return latches[0];
    return SplitBlockPredecessors(loop.getHeader(), latches, "", &dominators, &loops);
}

void add_number(Function &f) {
    DominatorTree dominators(f);
    LoopInfo loops(dominators);
    SmallVector<Loop *, 4> exposed = loops.getLoopsInPreorder();
    erase_if(exposed, [](const Loop *loop) { return is_safe(*loop); });
    if (exposed.empty())
        return;
    IRBuilder<> b(&f.getEntryBlock().front());
    Type *type = b.getInt16Ty(); // the quickest product in a vector
    // Volatile accesses keep the runtime from knowing the number, and from dropping it.
    AllocaInst *slot = b.CreateAlloca(type), *number = b.CreateAlloca(type);
    b.SetInsertPointPastAllocas(&f);
    b.CreateStore(b.CreateLoad(type, slot, true), number);
    for (Loop *loop : exposed) {
        b.SetInsertPoint(own_latch(*loop, dominators, loops)->getTerminator());
        Value *old = b.CreateLoad(type, number);
        b.CreateStore(b.CreateMul(old, old), number);
    }
    for (BasicBlock &block : f)
        if (isa<ReturnInst>(block.getTerminator())) {
            b.SetInsertPoint(block.getTerminator());
            b.CreateStore(b.CreateLoad(type, number), slot, true);
        }
    PromoteMemToReg({number}, dominators);
}

// PoCL's shuffle has barriers too.
bool is_barrier(const Instruction &i) {
    const Function *callee = isa<CallInst>(i) ? cast<CallInst>(i).getCalledFunction() : nullptr;
    return callee && is_contained({"_Z7barrierj", "_Z17sub_group_shufflejj"}, callee->getName());
}

} // namespace

void bar_side_entries(Module &module) {
    const Reach barriers(module, is_barrier);
    SmallVector<Function *> with_barriers;
    for (Function &f : module)
        if (barriers.from(f))
            with_barriers.push_back(&f);
    for (Function *f : called_from(with_barriers))
        if (!f->isDeclaration())
            add_number(*f);
}

} // namespace kport
