// LLVM 22.1, the analysis of uniformity: it takes a phi of constants for uniform, where two exits of a loop
// lead straight to it (llvm 216296). An atomic sum is then wrong on AMD, and a return before a barrier goes
// unseen. Each such edge gets a block. One on a back edge too would double a loop's cost on AMD.
#include "kportcc/ir/edges.hpp"
#include "shared/gpu.hpp"

using namespace llvm;

namespace {

bool leaves_loop_for_phi(BasicBlock *from, BasicBlock *to, const CycleInfo &cycles) {
    const Cycle *loop = cycles.getCycle(from);
    return loop && !loop->contains(to) && !to->phis().empty();
}

} // namespace

void kport::expose_joins(Function &f) {
    if (quirk_is_on("hidden_joins"))
        split_edges(f, leaves_loop_for_phi);
}

// The back end would lower the switches, and so make new edges.
bool expose_joins_for_amd(LLVMValueRef function) {
    if (!quirk_is_on("hidden_joins"))
        return false;
    kport::run_on(*unwrap<Function>(function), "lower-switch");
    kport::expose_joins(*unwrap<Function>(function));
    return true;
}

// This pass of AMD's runs in the middle of the optimiser, where no block would stay on an edge.
void distrust_uniform_lanes() {
    if (quirk_is_on("hidden_joins"))
        set_llvm_option("-amdgpu-enable-uniform-intrinsic-combine=false");
}
