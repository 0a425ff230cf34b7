// A GPU has no C library for memmove, and needs no prefetch.
// Expects: the helper for memmove, which inlining has not yet dropped.
// Leaves: a call of that helper for each memmove, and no prefetch.
#include "gpu.hpp"
#include "kportcc/ir/memory.hpp"

#include <llvm/IR/IntrinsicInst.h>

using namespace llvm;
using namespace kport;

void lower_memory_calls(LLVMModuleRef module) {
    EXPECT(function_for(module, OP_MOVE));
    for (IntrinsicInst *call : all<IntrinsicInst>(module))
        if (isa<MemMoveInst>(call))
            call_instead(*call, OP_MOVE);
        else if (call->getIntrinsicID() == Intrinsic::prefetch)
            call->eraseFromParent();
}
