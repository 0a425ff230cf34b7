// What lanes cannot do in step.
#include "marks.hpp"

#include <llvm/ADT/SetVector.h>
#include <llvm/Analysis/PostDominators.h>

using namespace llvm;

namespace kport {
namespace {

bool has_lanes(const Type *type) {
    return type->isVoidTy() || type->isLabelTy() || type->isMetadataTy() || type->isIntOrPtrTy() ||
           type->isFloatingPointTy();
}

bool has_vector_form(const Instruction &i) {
    if (isa<ExtractValueInst>(i))
        return has_lanes(i.getType()) && isa<CallInst, AtomicCmpXchgInst>(i.getOperand(0));
    if (i.getType()->isStructTy()
            ? !isa<CallInst, AtomicCmpXchgInst>(i) || !all_of(i.users(), IsaPred<ExtractValueInst>)
            : !has_lanes(i.getType()))
        return false;
    return (!isa<AllocaInst>(i) || cast<AllocaInst>(i).isStaticAlloca()) &&
           (!i.isTerminator() || isa<BranchInst, SwitchInst, ReturnInst>(i)) &&
           all_of(i.operands(), [](const Use &operand) { return has_lanes(operand->getType()); });
}

// Whether it has a say in when the loop ends, by its value or by a branch on that.
bool steers(const Instruction &i, const Cycle &loop) {
    const PostDominatorTree post_dominators(const_cast<Function &>(*i.getFunction()));
    SmallSetVector<const Instruction *, 8> dependents;
    dependents.insert(&i);
    for (size_t next = 0; next < dependents.size(); next++) {
        const Instruction *dependent = dependents[next];
        for (const User *user : dependent->users())
            if (loop.contains(cast<Instruction>(user)->getParent()))
                dependents.insert(cast<Instruction>(user));
        if (!dependent->isTerminator())
            continue;
        const BasicBlock *join = post_dominators[dependent->getParent()]->getIDom()->getBlock();
        SmallSetVector<const BasicBlock *, 8> ways(succ_begin(dependent), succ_end(dependent));
        for (size_t way = 0; way < ways.size(); way++) {
            if (!loop.contains(ways[way]))
                return true;
            dependents.insert_range(make_pointer_range(ways[way]->phis()));
            if (ways[way] != join)
                ways.insert_range(successors(ways[way]));
        }
    }
    return false;
}

bool takes_ticket(const Instruction &i) {
    const auto *update = dyn_cast<AtomicRMWInst>(&i);
    const bool adds = update
                          ? update->getOperation() == AtomicRMWInst::Add
                          : calls_atomic(i) && is_adding_atomic(wrap(cast<CallInst>(i).getCalledFunction()));
    return adds && !(isa<Constant>(i.getOperand(1)) && cast<Constant>(i.getOperand(1))->isNullValue());
}

} // namespace

// It asks the same again until the answer changes. To try with other values, or at another place, is no
// waiting.
bool may_wait(const Instruction &i, const Cycle &loop) {
    auto changes = [&](const Value *operand) {
        return isa<Instruction>(operand) && loop.contains(cast<Instruction>(operand)->getParent());
    };
    return (i.isVolatile() || i.isAtomic() || calls_atomic(i)) && !takes_ticket(i) &&
           none_of(drop_end(i.operands(), i.getNumOperands() - std::min(i.getNumOperands(), 2U)), changes) &&
           steers(i, loop);
}

Obstacle find_obstacle_to_lanes(ArrayRef<BasicBlock *> blocks, const CycleInfo &cycles,
                                const BasicBlock *own_head) {
    const SmallPtrSet<const BasicBlock *, 32> all(blocks.begin(), blocks.end());
    for (BasicBlock *block : blocks) {
        const Cycle *loop = cycles.getCycle(block);
        if (loop && (loop->getHeader() == own_head || !all.contains(loop->getHeader()) ||
                     !all_of(loop->blocks(), [&](const BasicBlock *part) { return all.contains(part); })))
            loop = nullptr;
        if (loop && !loop->isReducible())
            return {"a goto leads into the middle of a loop", block->getTerminator()};
        for (const Instruction &i : *block) {
            if (!has_vector_form(i))
                return {"a struct or a vector is handled whole", &i};
            if (loop && may_wait(i, *loop))
                return {"a loop may wait for another thread", &i};
        }
    }
    return {};
}

} // namespace kport
