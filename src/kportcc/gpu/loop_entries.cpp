// LLVM's fix-irreducible loses a phi's value where one branch leads to two entries of the same loop. A block
// on each edge into such an entry leaves no branch of that kind.
#include "rewrites.h"

#include <llvm/IR/CycleInfo.h>
#include <llvm/IR/Module.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>

using namespace llvm;

namespace {

bool is_one_of_several_entries(BasicBlock *block, const CycleInfo &cycles) {
    for (const Cycle *loop = cycles.getCycle(block); loop; loop = loop->getParentCycle())
        if (!loop->isReducible() && loop->isEntry(block))
            return true;
    return false;
}

void separate_entries(Function &f) {
    CycleInfo cycles;
    cycles.compute(f);
    SmallVector<std::pair<Instruction *, unsigned>> edges;
    for (BasicBlock &from : f)
        for (unsigned n = 0; n < from.getTerminator()->getNumSuccessors(); n++)
            if (is_one_of_several_entries(from.getTerminator()->getSuccessor(n), cycles))
                edges.emplace_back(from.getTerminator(), n);
    for (auto [branch, n] : edges)
        SplitCriticalEdge(branch, n);
}

} // namespace

void separate_loop_entries(LLVMModuleRef module) {
    for (Function &f : *unwrap(module))
        if (!f.isDeclaration())
            separate_entries(f);
}
