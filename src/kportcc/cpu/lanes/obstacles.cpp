// What lanes cannot do in step.
#include "marks.hpp"

using namespace llvm;

namespace kport {
namespace {

bool has_lanes(const Type *type) {
    return type->isVoidTy() || type->isLabelTy() || type->isMetadataTy() || type->isIntOrPtrTy() ||
           type->isFloatingPointTy();
}

bool can_run_in_lanes(const Instruction &i) {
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
            if (!can_run_in_lanes(i))
                return {"a struct or a vector is handled whole", &i};
        }
    }
    return {};
}

} // namespace kport
