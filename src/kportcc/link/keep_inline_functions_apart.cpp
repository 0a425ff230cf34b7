// Keeps the inline functions of a HIP source to that source. They may mean something else in a CUDA source of
// the same module, as __shfl does.
// Expects: no comdat, by which the linker would still merge them.
// Leaves: each inline function static. The kernels are pinned, and stay.
#include "kportcc/ir/ir.hpp"
#include "passes.h"

using namespace llvm;

void keep_inline_functions_apart(LLVMModuleRef module) {
    for (Function &f : *unwrap(module)) {
        EXPECT(!f.hasComdat());
        if (f.hasLinkOnceODRLinkage())
            f.setLinkage(GlobalValue::InternalLinkage);
    }
}
