// A range's `!=` starts the next run when one is over, which gives one loop with two ways round. Here each
// pass ends with a test of its own, whether the run goes on, and that makes an inner, counted loop.
#include "kportcc/ir/ir.hpp"
#include "passes.h"

#include <llvm/IR/Dominators.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/IntrinsicInst.h>

using namespace llvm;
using namespace kport;

namespace {

bool is_range_test(const CallInst &call) {
    const Function *callee = call.getCalledFunction();
    return callee && callee->getName().starts_with("_ZN2kp8__detail7__range") &&
           callee->getName().contains("10__iteratorne");
}

// Whether a pass within a run may skip the block.
bool does_nothing_else(CallInst &test) {
    BasicBlock *head = test.getParent();
    auto *branch = dyn_cast<BranchInst>(head->getTerminator());
    auto *iterator = dyn_cast<Instruction>(test.getArgOperand(0));
    auto matters = [&](Instruction &i) {
        return i.isUsedOutsideOfBlock(head) || (&i != &test && i.mayHaveSideEffects());
    };
    return branch && branch->isConditional() && branch->getCondition() == &test && iterator &&
           iterator->getParent() != head && none_of(*head, matters) &&
           !isa<PHINode>(branch->getSuccessor(0)->front());
}

void mark_loop(Instruction &back, const MDNode *old, ArrayRef<Metadata *> option) {
    SmallVector<Metadata *> parts{nullptr};
    if (old)
        append_range(parts, drop_begin(old->operands()));
    parts.push_back(MDNode::get(back.getContext(), option));
    MDNode *loop = MDNode::getDistinct(back.getContext(), parts);
    loop->replaceOperandWith(0, loop);
    back.setMetadata(LLVMContext::MD_loop, loop);
}

void nest(CallInst &test) {
    BasicBlock *head = test.getParent();
    const DominatorTree dominators(*head->getParent());
    SmallVector<BasicBlock *> ends;
    copy_if(predecessors(head), std::back_inserter(ends),
            [&](BasicBlock *from) { return dominators.dominates(head, from); });
    if (ends.size() != 1)
        return;
    LLVMContext &context = test.getContext();
    BasicBlock *latch = BasicBlock::Create(context, "", head->getParent(), ends[0]->getNextNode());
    BasicBlock *over = BasicBlock::Create(context, "", head->getParent(), latch->getNextNode());
    Instruction *old = ends[0]->getTerminator();
    old->replaceSuccessorWith(head, latch);

    // The iterator's first member counts what is left of the run.
    Value *left = test.getArgOperand(0);
    IRBuilder<> b(latch);
    b.SetCurrentDebugLocation(test.getDebugLoc());
    Value *goes_on = b.CreateIsNotNull(b.CreateLoad(b.getInt64Ty(), left));
    mark_loop(*b.CreateCondBr(goes_on, head->getTerminator()->getSuccessor(0), over),
              old->getMetadata(LLVMContext::MD_loop),
              {MDString::get(context, "llvm.loop.distribute.enable"), ConstantAsMetadata::get(b.getFalse())});
    old->setMetadata(LLVMContext::MD_loop, nullptr);
    b.SetInsertPoint(over);
    // It is 0 already. So the optimiser sees that the outer loop carries no count.
    b.CreateStore(b.getInt64(0), left);
    mark_loop(*b.CreateBr(head), nullptr, MDString::get(context, "llvm.loop.unroll.disable"));
}

} // namespace

void nest_ranges(LLVMModuleRef module) {
    for (CallInst *call : all<CallInst>(module))
        if (is_range_test(*call) && does_nothing_else(*call))
            nest(*call);
}
