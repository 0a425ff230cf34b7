// What lanes cannot do in step.
#include "marks.hpp"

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

// A lane that got the lock would wait at the loop's end for those that want it. Taking a ticket is no
// waiting, and nor is trying again with other values.
bool may_wait(const Instruction &i, const Cycle &loop) {
    if (i.use_empty() || !(i.isVolatile() || i.isAtomic() || calls_atomic(i)))
        return false;
    if (isa<LoadInst>(i))
        return true;
    const auto *operand = dyn_cast<Constant>(i.getOperand(1));
    const auto *update = dyn_cast<AtomicRMWInst>(&i);
    const bool adds = update
                          ? update->getOperation() == AtomicRMWInst::Add
                          : calls_atomic(i) && is_adding_atomic(wrap(cast<CallInst>(i).getCalledFunction()));
    if (adds && !(operand && operand->isNullValue()))
        return false;
    const auto *renewed = dyn_cast<Instruction>(i.getOperand(1));
    return !renewed || !loop.contains(renewed->getParent());
}

} // namespace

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
