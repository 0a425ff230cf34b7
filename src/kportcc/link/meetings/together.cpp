#include "together.hpp"

#include <llvm/ADT/SmallVectorExtras.h>
#include <llvm/Analysis/ValueTracking.h>

using namespace llvm;
using namespace kport;

CallInst *kport::call_with_acc(Instruction &place, operation op, ArrayRef<Value *> more) {
    IRBuilder<> b(&place);
    take_any_line(b);
    Module &module = *place.getModule();
    Type *acc = function_for(&module, OP_OFFER) ? function_for(&module, OP_OFFER)->getArg(0)->getType()
                                                : b.getPtrTy();
    // The analysis has neither the entries nor the helpers, and a source in C does not declare the first.
    module.getOrInsertFunction(facts_of(OP_CURRENT)->symbol, acc);
    SmallVector<Value *> arguments{call_operation(b, OP_CURRENT)};
    append_range(arguments, more);
    module.getOrInsertFunction(
        facts_of(op)->symbol,
        FunctionType::get(op == OP_CONVERGED_LANES ? b.getInt64Ty() : b.getVoidTy(),
                          map_to_vector(arguments, [](Value *each) { return each->getType(); }), false));
    return call_operation(b, op, arguments);
}

bool kport::is_private(const Value *pointer) {
    return isa<AllocaInst>(getUnderlyingObject(pointer));
}

// A struct is copied whole.
bool kport::reads_volatile(const Instruction &i) {
    return i.isVolatile() && isa<LoadInst, MemTransferInst>(i) &&
           !is_private(i.getOperand(isa<LoadInst>(i) ? 0 : 1));
}

bool kport::is_block_fence(const Instruction &i) {
    const Function *callee = callee_in(i);
    return callee && !callee->empty() && !callee->getSubprogram() &&
           any_of(callee->front(),
                  [](const Instruction &inner) { return is_call_of(inner, OP_USES_BLOCK_FENCE); });
}

bool kport::writes_volatile(const Instruction &i) {
    return i.isVolatile() && isa<StoreInst, MemIntrinsic>(i) &&
           !is_private(i.getOperand(isa<StoreInst>(i) ? 1 : 0));
}
