// LLVM 22.1, SPIR-V: for a memset the back end copies from a table of that length, and fails where that is
// too long for one instruction. We know of no report. Any but a short and constant one calls kport's helper.
#include "kportcc/ir/memory.hpp"
#include "shared/gpu.hpp"

#include <llvm/IR/IntrinsicInst.h>

using namespace llvm;
using namespace kport;

void lower_long_fills(LLVMModuleRef module) {
    constexpr uint64_t longest_short_fill = 1024;
    if (!quirk_is_on("long_fills"))
        return;
    for (MemSetInst *fill : all<MemSetInst>(module))
        if (auto *length = dyn_cast<ConstantInt>(fill->getLength());
            !length || length->getZExtValue() > longest_short_fill || !isa<Constant>(fill->getValue()))
            call_instead(*fill, OP_FILL);
}
