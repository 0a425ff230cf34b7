// LLVM 22.1, SPIR-V: a fence or an atomic orders only the kinds of memory that it names, and the back end
// names none (llvm 223023). An atomic's order goes to fences, and each fence becomes a call that names shared
// and device memory.
#include "kportcc/ir/memory.hpp"
#include "shared/gpu.hpp"

#include <llvm/IR/IRBuilder.h>

using namespace llvm;
using namespace kport;

namespace {

// clang's names, by SPIR-V's numbers. Any other scope is the system's, which is 0.
unsigned number_of_scope(const FenceInst &fence) {
    const StringRef name = fence.getContext().getSyncScopeName(fence.getSyncScopeID()).value_or("");
    return name == "device" ? 1 : name == "workgroup" || name == "subgroup" ? 2 : 0;
}

void name_memory(FenceInst *fence) {
    enum { ACQUIRE_RELEASE = 0x8, SEQUENTIAL = 0x10, LOCAL_MEMORY = 0x100, GLOBAL_MEMORY = 0x200 };
    const unsigned order =
        fence->getOrdering() == AtomicOrdering::SequentiallyConsistent ? SEQUENTIAL : ACQUIRE_RELEASE;
    IRBuilder<> b(fence);
    const FunctionCallee barrier = fence->getModule()->getOrInsertFunction(
        "_Z21__spirv_MemoryBarrierii", b.getVoidTy(), b.getInt32Ty(), b.getInt32Ty());
    b.CreateCall(barrier,
                 {b.getInt32(number_of_scope(*fence)), b.getInt32(order | LOCAL_MEMORY | GLOBAL_MEMORY)});
    fence->eraseFromParent();
}

} // namespace

void name_ordered_memory(LLVMModuleRef module) {
    if (!quirk_is_on("unnamed_memory"))
        return;
    for_each(all<AtomicRMWInst>(module), relax);
    for (AtomicCmpXchgInst *swap : all<AtomicCmpXchgInst>(module))
        fence_around(swap, swap->getMergedOrdering());
    for (FenceInst *fence : all<FenceInst>(module))
        if (fence->getSyncScopeID() != SyncScope::SingleThread)
            name_memory(fence);
}
