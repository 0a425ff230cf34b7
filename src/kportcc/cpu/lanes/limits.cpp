// What lanes cannot do in step.
#include "marks.hpp"

#include <llvm/ADT/SetVector.h>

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

bool steers(const Instruction &i, const Cycle &loop) {
    SmallSetVector<const Instruction *, 8> dependents;
    dependents.insert(&i);
    for (size_t next = 0; next < dependents.size(); next++)
        for (const User *user : dependents[next]->users())
            if (loop.contains(cast<Instruction>(user)->getParent()))
                dependents.insert(cast<Instruction>(user));
    return any_of(dependents, [](const Instruction *dependent) { return dependent->isTerminator(); });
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
