// LLVM 22.1, InstCombine: it makes a plain shift of a funnel shift of vectors with one side zero. A lane that
// does not move is then shifted by its whole width, and is poison (llvm 210605).
// Only a builtin makes such lanes. They are chosen apart from the start.
#include "shared/list.hpp"

#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>

using namespace llvm;

namespace kport {

bool choose_unshifted_lanes(Function &f) {
    SmallVector<IntrinsicInst *> shifts;
    for (Instruction &i : instructions(f))
        if (auto *call = dyn_cast<IntrinsicInst>(&i);
            call && call->getType()->isVectorTy() &&
            is_contained({Intrinsic::fshl, Intrinsic::fshr}, call->getIntrinsicID()))
            shifts.push_back(call);
    for (IntrinsicInst *shift : shifts) {
        IRBuilder<> b(shift);
        Type *type = shift->getType();
        Value *distance =
            b.CreateURem(shift->getArgOperand(2), ConstantInt::get(type, type->getScalarSizeInBits()));
        Value *unshifted = shift->getArgOperand(shift->getIntrinsicID() == Intrinsic::fshr);
        shift->replaceAllUsesWith(
            b.CreateSelect(b.CreateIsNull(distance), unshifted, b.Insert(shift->clone())));
        shift->eraseFromParent();
    }
    return !shifts.empty();
}

} // namespace kport
