// Has a whole block take its slots from a counter with one atomic, since workers fight over that cache line.
// Threads first count in a variable of the block. One of them then adds the total to the real counter, and
// all go on from where they were, each with its own part of the old value.
#include "block.hpp"
#include "kportcc/cpu/late_updates.hpp"

#include <llvm/ADT/PostOrderIterator.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>
#include <llvm/Transforms/Utils/Cloning.h>
#include <llvm/Transforms/Utils/Local.h>
#include <llvm/Transforms/Utils/PromoteMemToReg.h>

using namespace llvm;

namespace kport {
namespace {

constexpr size_t most_instructions = 200; // of a detour: a longer one hides the atomic

bool takes_slots(const Instruction &i) {
    return combination_of(i) == RecurKind::Add && !i.use_empty() && isa<ConstantInt>(i.getOperand(2)) &&
           !is_plain_update(cast<CallInst>(i));
}

const Detour *detour_around(const Instruction &i, const Divergence &divergence) {
    for (const Detour &d : make_second_range(divergence.detours))
        if (d.inside.contains(const_cast<BasicBlock *>(i.getParent())))
            return &d;
    return nullptr;
}

Blocks blocks_after(Instruction &i, const Detour &d) {
    return reached_from(to_vector(successors(i.getParent())),
                        [&](const BasicBlock *block) { return block == d.join; });
}

bool comes_once_and_soon(Instruction &atomic, const Detour &d) {
    size_t size = 0;
    for (const BasicBlock *block : d.inside)
        size += block->size();
    return size <= most_instructions && !blocks_after(atomic, d).contains(atomic.getParent());
}

// What stays inside would have to be kept for each thread, and would lose its stride.
void hoist_indices(Function &f, const Detour &d) {
    auto is_at_hand = [&](Value *operand) {
        return !isa<Instruction>(operand) || !d.inside.contains(cast<Instruction>(operand)->getParent());
    };
    auto is_harmless = [&](const Instruction &i) {
        if (const auto *load = dyn_cast<LoadInst>(&i))
            return load->isSimple() &&
                   load->getPointerOperand()->stripInBoundsConstantOffsets() == f.getArg(0);
        return isa<BinaryOperator, CastInst, GetElementPtrInst>(i) && isSafeToSpeculativelyExecute(&i);
    };
    for (BasicBlock *block : ReversePostOrderTraversal<Function *>(&f))
        for (Instruction &i : make_early_inc_range(*block))
            if (d.inside.contains(block) && i.getType()->isIntOrPtrTy() && is_harmless(i) &&
                all_of(i.operands(), is_at_hand)) {
                i.dropUBImplyingAttrsAndMetadata();
                i.moveBefore(d.start->getTerminator()->getIterator());
            }
}

// The edges are about to change, and mem2reg will find the phis anew.
void keep_in_variables(const Detour &d) {
    SmallVector<Instruction *> crossing;
    for (BasicBlock *block : d.inside)
        for (Instruction &i : *block)
            if (isa<PHINode>(i) || i.isUsedOutsideOfBlock(block))
                crossing.push_back(&i);
    for (Instruction *i : crossing) {
        // Else a loop around the detour would hand the last value on.
        auto forget = [&](AllocaInst *variable) {
            if (variable)
                IRBuilder<>(d.start, d.start->getFirstNonPHIOrDbgOrAlloca())
                    .CreateStore(PoisonValue::get(variable->getAllocatedType()), variable);
        };
        auto *phi = dyn_cast<PHINode>(i);
        if (!i->use_empty())
            forget(DemoteRegToStack(*i));
        if (phi)
            forget(DemotePHIToStack(phi));
    }
    for (PHINode &phi : make_early_inc_range(d.join->phis()))
        DemotePHIToStack(&phi);
}

// Threads that come to this instruction go to the detour's end first, and then on from it in a copy. Gives
// the place where all meet in between.
Instruction *resume_after(Detour d, Instruction *next) {
    Function &f = *next->getFunction();
    BasicBlock *pausing = next->getParent(), *resumed = pausing->splitBasicBlock(next);
    d.inside.insert(resumed);
    give_own_join(d);
    keep_in_variables(d);
    ValueToValueMapTy twins;
    SmallVector<BasicBlock *> copied;
    for (BasicBlock *block : reached_from(resumed, [&](const BasicBlock *to) { return to == d.join; }))
        twins[block] = copied.emplace_back(CloneBasicBlock(block, twins, ".resumed", &f));
    remapInstructionsInBlocks(copied, twins);

    IRBuilder<> b(&f.getEntryBlock().front());
    AllocaInst *has_paused = b.CreateAlloca(b.getInt1Ty(), nullptr, "has_paused");
    IRBuilder<>(d.start->getTerminator()).CreateStore(b.getFalse(), has_paused);
    IRBuilder<>(pausing->getTerminator()).CreateStore(b.getTrue(), has_paused);
    BasicBlock *meeting = BasicBlock::Create(f.getContext(), "meeting", &f, d.join);
    for (BasicBlock *block : concat<BasicBlock *const>(ArrayRef(d.start), d.inside))
        block->getTerminator()->replaceSuccessorWith(d.join, meeting);
    pausing->getTerminator()->setSuccessor(0, meeting);
    b.SetInsertPoint(meeting);
    LoadInst *goes_on = b.CreateLoad(b.getInt1Ty(), has_paused);
    b.CreateCondBr(goes_on, cast<BasicBlock>(twins[resumed]), d.join);
    return goes_on;
}

AllocaInst *variable_of_block(Function &f, Type *type, const char *name) {
    AllocaInst *variable = IRBuilder<>(&f.getEntryBlock().front()).CreateAlloca(type, nullptr, name);
    variable->setMetadata(for_whole_block, MDNode::get(f.getContext(), {}));
    return variable;
}

void pool(CallInst &atomic, const Detour *d) {
    Function &f = *atomic.getFunction();
    Type *type = atomic.getType();
    IRBuilder<> b(&atomic);
    AllocaInst *total = variable_of_block(f, type, "slots.total"),
               *first = variable_of_block(f, type, "slots.first"),
               *has_takers = variable_of_block(f, b.getInt8Ty(), "slots.has_takers");
    b.CreateStore(b.getInt8(1), has_takers);
    Instruction *counting = b.Insert(atomic.clone(), "slots.before");
    counting->setOperand(0, total);
    counting->setOperand(2, Constant::getNullValue(atomic.getOperand(2)->getType()));
    Instruction *meeting = b.CreateLoad(type, first);
    atomic.replaceAllUsesWith(b.CreateAdd(meeting, counting));
    atomic.removeFromParent();
    atomic.setOperand(1, PoisonValue::get(type));
    if (d)
        meeting = resume_after(*d, meeting);

    b.SetInsertPoint(meeting);
    add_barrier(b);
    Value *is_first = b.CreateIsNull(thread_index(f, 0));
    for (unsigned axis = 1; axis < 3; axis++)
        is_first = b.CreateAnd(is_first, b.CreateIsNull(thread_index(f, axis)));
    b.SetInsertPoint(SplitBlockAndInsertIfThen(is_first, meeting, false));
    // Without a taker the counter may not be there.
    b.SetInsertPoint(SplitBlockAndInsertIfThen(b.CreateIsNotNull(b.CreateLoad(b.getInt8Ty(), has_takers)),
                                               b.GetInsertPoint(), false));
    Value *sum = b.CreateLoad(type, total);
    atomic.setOperand(1, calls_atomic_that(*counting, is_subtracting_atomic) ? b.CreateNeg(sum) : sum);
    atomic.insertBefore(b.GetInsertPoint());
    b.CreateStore(&atomic, first);
    b.CreateStore(Constant::getNullValue(type), total);
    b.CreateStore(b.getInt8(0), has_takers);
    b.SetInsertPoint(meeting);
    add_barrier(b);
}

void promote_variables_of_threads(Function &f) {
    EliminateUnreachableBlocks(f);
    SmallVector<AllocaInst *> own;
    for (Instruction &i : f.getEntryBlock())
        if (auto *variable = dyn_cast<AllocaInst>(&i);
            variable && !is_of_whole_block(i) && isAllocaPromotable(variable))
            own.push_back(variable);
    DominatorTree dominators(f);
    PromoteMemToReg(own, dominators);
}

} // namespace

bool pool_slots(Function &f) {
    if (none_of(instructions(f), takes_slots) || any_of(instructions(f), is_warp_operation))
        return false;
    const Divergence divergence = find_divergence(f, Uniformity::everywhere);
    SmallVector<CallInst *> takers;
    for (Instruction &i : instructions(f))
        if (const Detour *d = takes_slots(i) ? detour_around(i, divergence) : nullptr;
            d ? comes_once_and_soon(i, *d) : takes_slots(i))
            takers.push_back(cast<CallInst>(&i));
    if (takers.size() != 1 || divergence.endless || divergence.parts_before_barrier)
        return false;
    CallInst &atomic = *takers.front();
    const Detour *d = detour_around(atomic, divergence);
    if (d)
        hoist_indices(f, *d);
    if (find_divergence(f, Uniformity::everywhere).varies(atomic.getArgOperand(0)))
        return false;
    pool(atomic, d);
    promote_variables_of_threads(f);
    return true;
}

} // namespace kport
