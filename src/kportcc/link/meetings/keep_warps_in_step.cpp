// The last steps of many a sum leave out their barriers, since on older cards a warp ran in step. Such
// sources make their shared memory volatile, and so the lanes meet around each volatile access.
// On AMD's cards a warp still does, and sources put a fence between the steps.
#include "together.hpp"

#include <llvm/Analysis/ValueTracking.h>

using namespace llvm;
using namespace kport;

namespace {

bool is_private(const Value *pointer) {
    return isa<AllocaInst>(getUnderlyingObject(pointer));
}

// Only kport's helpers, such as the one for threadIdx.x, have no lines.
bool may_write_shared(const Instruction &i, const Reach &atomics) {
    const auto *call = dyn_cast<CallInst>(&i);
    return call ? !call->getCalledFunction() || call->getCalledFunction()->getSubprogram() || atomics.from(i)
                : isa<StoreInst>(i) && !is_private(i.getOperand(1));
}

void meet_before(Instruction &place) {
    IRBuilder<> b(&place);
    call_with_acc(place, OP_KEEP_IN_STEP, call_with_acc(place, OP_CONVERGED_LANES, b.getInt32(0)));
}

// Lanes that part at the block's end may write what others have still to read, so no read is left open there.
void keep_in_step(BasicBlock &block, const Reach &atomics) {
    bool has_read = false, has_written = true; // since they last met
    auto meet = [&](Instruction &place) {
        meet_before(place);
        has_read = has_written = false;
    };
    for (Instruction &i : make_early_inc_range(block)) {
        if (writes_volatile(i) ||
            (reads_volatile(i) ? has_written
                               : has_read && (i.isTerminator() || may_write_shared(i, atomics))))
            meet(i);
        has_read |= reads_volatile(i);
        has_written |= may_write_shared(i, atomics);
        if (writes_volatile(i) || is_block_fence(i))
            meet(*i.getNextNode());
    }
}

} // namespace

// A struct is copied whole.
bool kport::reads_volatile(const Instruction &i) {
    return i.isVolatile() && isa<LoadInst, MemTransferInst>(i) &&
           !is_private(i.getOperand(isa<LoadInst>(i) ? 0 : 1));
}

bool kport::is_block_fence(const Instruction &i) {
    const Function *callee = isa<CallInst>(i) ? cast<CallInst>(i).getCalledFunction() : nullptr;
    return callee && !callee->empty() && !callee->getSubprogram() &&
           any_of(callee->front(),
                  [](const Instruction &inner) { return is_call_of(inner, OP_USES_BLOCK_FENCE); });
}

bool kport::writes_volatile(const Instruction &i) {
    return i.isVolatile() && isa<StoreInst, MemIntrinsic>(i) &&
           !is_private(i.getOperand(isa<StoreInst>(i) ? 1 : 0));
}

void keep_warps_in_step(LLVMValueRef *kernels, size_t count) {
    const Reach atomics(*unwrap<Function>(*kernels)->getParent(), calls_atomic);
    for (Function *f : called_from({unwrap<Function>(kernels, static_cast<unsigned>(count)), count}))
        if (!is_kports(*f))
            for (BasicBlock &block : *f)
                keep_in_step(block, atomics);
}
