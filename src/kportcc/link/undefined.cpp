// What C leaves undefined, and ordinary kernels do all the same.
#include "kportcc/ir/ir.hpp"
#include "rewrites.h"

#include <llvm/IR/IRBuilder.h>

using namespace llvm;
using namespace kport;

namespace {

template <class FunctionOrCall> void drop_promises(FunctionOrCall &holder) {
    holder.removeRetAttr(Attribute::NoUndef);
    for (unsigned n = 0; n < holder.arg_size(); n++)
        holder.removeParamAttr(n, Attribute::NoUndef);
}

} // namespace

void allow_unset_values(LLVMModuleRef module) {
    for (Function &f : *unwrap(module))
        if (!f.isIntrinsic() && !is_entry(wrap(&f)))
            drop_promises(f);
    for (CallInst *call : all<CallInst>(module))
        if (call->getIntrinsicID() == Intrinsic::not_intrinsic)
            drop_promises(*call);
}

void zero_unset_values(LLVMModuleRef module) {
    for (PHINode *phi : all<PHINode>(module))
        for (Use &value : phi->incoming_values())
            if (isa<UndefValue>(value) && !phi->getType()->isPointerTy())
                value = Constant::getNullValue(phi->getType());
}

void clamp_shifts(LLVMModuleRef module) {
    for (BinaryOperator *shift : all<BinaryOperator>(module)) {
        Value *distance = shift->getOperand(1);
        if (!shift->isShift() || isa<Constant>(distance))
            continue;
        IRBuilder<> b(shift);
        Type *type = shift->getType();
        const unsigned bits = type->getScalarSizeInBits();
        Value *fits = b.CreateICmpULT(distance, ConstantInt::get(type, bits));
        Value *emptied = shift->getOpcode() == Instruction::AShr
                             ? b.CreateAShr(shift->getOperand(0), bits - 1)
                             : Constant::getNullValue(type);
        Value *moved = b.CreateBinOp(shift->getOpcode(), shift->getOperand(0), distance);
        shift->replaceAllUsesWith(b.CreateSelect(fits, moved, emptied));
        shift->eraseFromParent();
    }
}
