// Gives each loop one entry, which `goto` and rounds can spoil. OpenCL's runtimes need not take any other
// loop.
// Expects: any IR.
// Leaves: only such loops. A function that had another has no switch either.
#include "gpu.hpp"
#include "quirks/shared/gpu.hpp"

#include <llvm/ADT/PostOrderIterator.h>
#include <llvm/Analysis/CFG.h>
#include <llvm/Analysis/LoopInfo.h>
#include <llvm/IR/Dominators.h>

using namespace llvm;
using namespace kport;

namespace {

bool is_reducible(Function &f) {
    ReversePostOrderTraversal<const Function *> blocks(&f);
    return !containsIrreducibleCFG<const BasicBlock *>(blocks, LoopInfo(DominatorTree(f)));
}

} // namespace

bool make_reducible(LLVMValueRef function) {
    Function &f = *unwrap<Function>(function);
    if (is_reducible(f))
        return false;
    // fix-irreducible takes only branches.
    run_on(f, "lower-switch");
    separate_loop_entries(f);
    run_on(f, "fix-irreducible");
    return true;
}
