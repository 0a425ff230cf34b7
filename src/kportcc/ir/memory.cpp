#include "memory.hpp"
#include "calls.hpp"

#include <llvm/Analysis/Utils/Local.h>
#include <llvm/IR/IRBuilder.h>

using namespace llvm;

namespace kport {

uint64_t bytes_of(const AllocaInst &variable) {
    EXPECT(isa<ConstantInt>(variable.getArraySize()));
    return variable.getAllocationSize(variable.getDataLayout()).value_or(TypeSize::getZero());
}

ArrayType *words_for(uint64_t bytes, Align alignment, LLVMContext &context) {
    uint64_t word = std::min<uint64_t>(alignment.value(), 8);
    return ArrayType::get(Type::getIntNTy(context, static_cast<unsigned>(8 * word)),
                          std::max<uint64_t>(divideCeil(bytes, word), 1));
}

void count_in_bytes(GetElementPtrInst &address) {
    IRBuilder<> b(&address);
    Value *offset = emitGEPOffset(&b, address.getDataLayout(), &address);
    address.replaceAllUsesWith(b.CreatePtrAdd(address.getPointerOperand(), offset));
    address.eraseFromParent();
}

void respell_memory(LLVMModuleRef module, function_ref<bool(Type *)> is_unwanted) {
    for (AllocaInst *variable : all<AllocaInst>(module))
        if (is_unwanted(variable->getAllocatedType()))
            variable->setAllocatedType(
                words_for(bytes_of(*variable), variable->getAlign(), variable->getContext()));
    for (GetElementPtrInst *address : all<GetElementPtrInst>(module))
        if (is_unwanted(address->getSourceElementType()))
            count_in_bytes(*address);
}

void call_instead(CallInst &call, operation op) {
    Function *helper = function_for(call.getModule(), op);
    EXPECT(helper);
    IRBuilder<> b(&call);
    SmallVector<Value *> arguments;
    for (Argument &wanted : helper->args()) {
        Value *given = call.getOperand(wanted.getArgNo());
        arguments.push_back(wanted.getType()->isPointerTy() ? b.CreateAddrSpaceCast(given, wanted.getType())
                                                            : b.CreateZExt(given, wanted.getType()));
    }
    call_operation(b, op, arguments);
    call.eraseFromParent();
}

void fence_around(Instruction *atomic, AtomicOrdering order) {
    const SyncScope::ID scope = getAtomicSyncScopeID(atomic).value_or(SyncScope::System);
    const bool is_sequential = order == AtomicOrdering::SequentiallyConsistent;
    if (isReleaseOrStronger(order))
        IRBuilder<>(atomic).CreateFence(is_sequential ? order : AtomicOrdering::AcquireRelease, scope);
    if (isAcquireOrStronger(order) && !isa<StoreInst>(atomic))
        IRBuilder<>(atomic->getNextNode()).CreateFence(AtomicOrdering::AcquireRelease, scope);
}

void relax(AtomicRMWInst *update) {
    fence_around(update, update->getOrdering());
    update->setOrdering(AtomicOrdering::Monotonic);
}

} // namespace kport
