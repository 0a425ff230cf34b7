#include "gpu.hpp"

using namespace llvm;

namespace kport {
namespace {

bool differs(const CallInst &call) {
    const Function *callee = call.getCalledFunction();
    if (call.getIntrinsicID() == Intrinsic::is_constant)
        return false;
    if (!callee || !call.doesNotAccessMemory() || (callee->isIntrinsic() && call.isConvergent()))
        return true;
    const StringRef of_a_thread[] = {"get_local_id", "workitem.id", "mbcnt", "sreg.tid", "sreg.laneid"};
    return any_of(of_a_thread, [&](StringRef part) { return callee->getName().contains(part); });
}

} // namespace

// A plain load from a uniform address is uniform, since another thread's store to it would be a race.
InstructionUniformity within_block(const Instruction &i) {
    const auto *call = dyn_cast<CallInst>(&i);
    return isa<AllocaInst>(i) || i.isAtomic() || i.isVolatile() || (call && differs(*call))
               ? InstructionUniformity::NeverUniform
               : InstructionUniformity::Default;
}

} // namespace kport
