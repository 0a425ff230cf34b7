// LLVM's analysis of uniformity takes a phi of constants for uniform, where two exits of a loop lead straight
// to it. A block on each exit lets it see the join. Splitting every critical edge would too, but a split back
// edge doubles the cost of a loop on AMD.
#include "rewrites.h"

#include <llvm/IR/CycleInfo.h>
#include <llvm/IR/Module.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>

using namespace llvm;

void expose_joins(LLVMValueRef function) {
    Function &f = *unwrap<Function>(function);
    if (f.isDeclaration())
        return;
    CycleInfo cycles;
    cycles.compute(f);
    SmallVector<std::pair<Instruction *, unsigned>> exits;
    for (BasicBlock &from : f) {
        const Cycle *loop = cycles.getCycle(&from);
        Instruction *branch = from.getTerminator();
        for (unsigned n = 0; loop && n < branch->getNumSuccessors(); n++)
            if (!loop->contains(branch->getSuccessor(n)) && !branch->getSuccessor(n)->phis().empty())
                exits.emplace_back(branch, n);
    }
    for (auto [branch, n] : exits)
        SplitCriticalEdge(branch, n);
}

void expose_all_joins(LLVMModuleRef module) {
    for (Function &f : *unwrap(module))
        expose_joins(wrap(&f));
}
