// The last steps of many a sum leave out their barriers, since on older cards a warp ran in step. Such
// sources make their shared memory volatile, and so the lanes meet around each volatile access. On AMD's
// cards a warp still does, and sources put a fence between the steps.
// Expects: pointers resolved, and each kernel as a function.
// Leaves: calls of OP_KEEP_IN_STEP, OP_CONVERGED_LANES and OP_CURRENT in the kernels that run in step.
#include "kportcc/link/kernels.hpp"
#include "kportcc/link/passes.h"
#include "together.hpp"

using namespace llvm;
using namespace kport;

namespace {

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

void keep_warps_in_step(unit *u) {
    const Functions kernels = kernel_functions(u, [](const kernel &k) { return k.runs_in_step; });
    if (kernels.empty())
        return;
    EXPECT(are_pointers_resolved(u->module));
    const Reach atomics(*unwrap(u->module), calls_atomic);
    for (Function *f : called_from(kernels.getArrayRef()))
        if (!is_kports(*f))
            for (BasicBlock &block : *f)
                keep_in_step(block, atomics);
}
