// Makes each loop over a range of <kport/kernel/ranges.hpp> the nest that its macro is. A range's `!=` starts
// the next run when one is over, which gives one loop with two ways back. Here each iteration ends with a
// test of its own, whether the run goes on.
// Expects: the code as clang wrote it, where each such `!=` is a function that calls OP_COUNTS_RUN.
// Leaves: an inner, counted loop over elements, and no OP_COUNTS_RUN.
#include "kportcc/ir/ir.hpp"
#include "kportcc/ir/loop_options.hpp"
#include "passes.h"

#include <llvm/IR/Dominators.h>
#include <llvm/IR/IRBuilder.h>

using namespace llvm;
using namespace kport;

namespace {

// Whether an iteration within a run may skip the block.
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

void nest(CallInst &test, ConstantInt &count_offset) {
    BasicBlock *head = test.getParent();
    const DominatorTree dominators(*head->getParent());
    SmallVector<BasicBlock *> ends;
    copy_if(predecessors(head), std::back_inserter(ends),
            [&](BasicBlock *from) { return dominators.dominates(head, from); });
    if (ends.size() != 1)
        return;
    LLVMContext &context = test.getContext();
    BasicBlock *latch = BasicBlock::Create(context, "run.next", head->getParent(), ends[0]->getNextNode());
    BasicBlock *over = BasicBlock::Create(context, "run.over", head->getParent(), latch->getNextNode());
    Instruction *old = ends[0]->getTerminator();
    old->replaceSuccessorWith(head, latch);

    IRBuilder<> b(latch);
    b.SetCurrentDebugLocation(test.getDebugLoc());
    Value *left = b.CreateInBoundsPtrAdd(test.getArgOperand(0), &count_offset);
    Value *goes_on = b.CreateIsNotNull(b.CreateLoad(b.getInt64Ty(), left));
    b.CreateCondBr(goes_on, head->getTerminator()->getSuccessor(0), over)
        ->setMetadata(LLVMContext::MD_loop,
                      loop_with(context, goes_over_elements, old->getMetadata(LLVMContext::MD_loop)));
    old->setMetadata(LLVMContext::MD_loop, nullptr);
    b.SetInsertPoint(over);
    // It is 0 already. So the optimiser sees that the outer loop carries no count.
    b.CreateStore(b.getInt64(0), left);
    b.CreateBr(head)->setMetadata(LLVMContext::MD_loop, loop_with(context, stays_rolled));
}

} // namespace

void nest_ranges(LLVMModuleRef module) {
    EXPECT(is_as_written(module));
    const Function *marker = function_for(unwrap(module), OP_COUNTS_RUN);
    if (!marker)
        return;
    // For each `!=`, where in its iterator the count lies of what is left of the run.
    DenseMap<const Function *, ConstantInt *> count_offsets;
    for (const User *call : marker->users())
        count_offsets[cast<CallInst>(call)->getFunction()] = cast<ConstantInt>(call->getOperand(0));
    erase_operation(module, OP_COUNTS_RUN);
    for (CallInst *call : all<CallInst>(module))
        if (ConstantInt *offset = count_offsets.lookup(call->getCalledFunction());
            offset && does_nothing_else(*call))
            nest(*call, *offset);
}
