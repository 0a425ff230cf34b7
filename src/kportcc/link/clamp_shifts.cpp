// As on an NVIDIA card, a shift by the width or more moves every bit out. CUDA sources count on that.
// Expects: the code as clang wrote it.
// Leaves: a test of the distance at each shift by a variable.
#include "kportcc/ir/ir.hpp"
#include "passes.h"

#include <llvm/IR/IRBuilder.h>

using namespace llvm;
using namespace kport;

void clamp_shifts(LLVMModuleRef module) {
    EXPECT(is_as_written(module));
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
