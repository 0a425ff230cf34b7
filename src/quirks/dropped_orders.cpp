// LLVM 22.1, NVPTX: it drops the memory order of an atomic update, other than a compare-and-swap (llvm
// 179553). Fences around the update give it that order.
#include "kportcc/ir/memory.hpp"
#include "shared/gpu.hpp"

using namespace llvm;
using namespace kport;

void fence_ordered_updates(LLVMModuleRef module) {
    if (quirk_is_on("dropped_orders"))
        for_each(all<AtomicRMWInst>(module), relax);
}
