// Blocks on the edges that LLVM's own passes misread.
#include "rewrites.h"

#include <llvm/IR/CycleInfo.h>
#include <llvm/IR/Module.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>

using namespace llvm;

namespace {

using EdgeTest = bool(BasicBlock *from, BasicBlock *to, const CycleInfo &cycles);

void split_edges(Function &f, EdgeTest *wanted) {
    if (f.isDeclaration())
        return;
    CycleInfo cycles;
    cycles.compute(f);
    SmallVector<std::pair<Instruction *, unsigned>> edges;
    for (BasicBlock &from : f)
        for (unsigned n = 0; n < from.getTerminator()->getNumSuccessors(); n++)
            if (wanted(&from, from.getTerminator()->getSuccessor(n), cycles))
                edges.emplace_back(from.getTerminator(), n);
    for (auto [branch, n] : edges)
        SplitCriticalEdge(branch, n);
}

// The analysis of uniformity takes a phi of constants for uniform, where two exits of a loop lead straight to
// it. Splitting every critical edge would mend that too, but a split back edge doubles a loop's cost on AMD.
bool leaves_loop_for_phi(BasicBlock *from, BasicBlock *to, const CycleInfo &cycles) {
    const Cycle *loop = cycles.getCycle(from);
    return loop && !loop->contains(to) && !to->phis().empty();
}

// fix-irreducible loses a phi's value where one branch leads to two entries of the same loop.
bool leads_to_one_of_several_entries(BasicBlock *, BasicBlock *to, const CycleInfo &cycles) {
    for (const Cycle *loop = cycles.getCycle(to); loop; loop = loop->getParentCycle())
        if (!loop->isReducible() && loop->isEntry(to))
            return true;
    return false;
}

} // namespace

void expose_joins(LLVMValueRef function) {
    split_edges(*unwrap<Function>(function), leaves_loop_for_phi);
}

void expose_all_joins(LLVMModuleRef module) {
    for (Function &f : *unwrap(module))
        expose_joins(wrap(&f));
}

void separate_loop_entries(LLVMModuleRef module) {
    for (Function &f : *unwrap(module))
        split_edges(f, leads_to_one_of_several_entries);
}
