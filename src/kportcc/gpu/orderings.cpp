// The memory orders of C11 and C++, where a back end loses them.
#include "kportcc/ir/ir.hpp"
#include "rewrites.h"

#include <llvm/IR/IRBuilder.h>

using namespace llvm;

namespace {

void fence_around(Instruction *atomic, AtomicOrdering order) {
    const SyncScope::ID scope = getAtomicSyncScopeID(atomic).value_or(SyncScope::System);
    const bool is_sequential = order == AtomicOrdering::SequentiallyConsistent;
    if (isReleaseOrStronger(order))
        IRBuilder<>(atomic).CreateFence(is_sequential ? order : AtomicOrdering::AcquireRelease, scope);
    if (isAcquireOrStronger(order) && !isa<StoreInst>(atomic))
        IRBuilder<>(atomic->getNextNode()).CreateFence(AtomicOrdering::AcquireRelease, scope);
}

template <class Access> void fence_accesses(LLVMModuleRef module) {
    for (Access *access : kport::all<Access>(module))
        if (access->isAtomic()) {
            fence_around(access, access->getOrdering());
            access->setVolatile(true);
        }
}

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

void fence_ordered_updates(LLVMModuleRef module) {
    for (AtomicRMWInst *update : kport::all<AtomicRMWInst>(module)) {
        fence_around(update, update->getOrdering());
        update->setOrdering(AtomicOrdering::Monotonic);
    }
}

void spell_out_orders(LLVMModuleRef module) {
    fence_ordered_updates(module);
    for (AtomicCmpXchgInst *swap : kport::all<AtomicCmpXchgInst>(module))
        fence_around(swap, swap->getMergedOrdering());
    fence_accesses<LoadInst>(module);
    fence_accesses<StoreInst>(module);
    for (FenceInst *fence : kport::all<FenceInst>(module))
        if (fence->getSyncScopeID() != SyncScope::SingleThread)
            name_memory(fence);
}
