// Hides a value's origin from an OpenCL runtime's compiler.
#include "list.hpp"

#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/Module.h>

using namespace llvm;

namespace kport {
namespace {

Value *unknown_zero(IRBuilder<> &b, Type *type) {
    FunctionCallee ask = b.GetInsertBlock()->getModule()->getOrInsertFunction("_Z14get_local_sizej",
                                                                              b.getInt64Ty(), b.getInt32Ty());
    cast<Function>(ask.getCallee())->setCallingConv(CallingConv::SPIR_FUNC);
    CallInst *size = b.CreateCall(ask, b.getInt32(0));
    size->setCallingConv(CallingConv::SPIR_FUNC);
    return b.CreateSExtOrTrunc(b.CreateAShr(size, 24), type);
}

} // namespace

void hide_from_runtime(Instruction &integer) {
    const SmallVector<Use *> uses(make_pointer_range(integer.uses()));
    IRBuilder<> b(&*integer.getInsertionPointAfterDef().value_or(integer.getIterator()));
    Value *hidden = b.CreateXor(&integer, unknown_zero(b, integer.getType()));
    for (Use *use : uses)
        use->set(hidden);
}

} // namespace kport
