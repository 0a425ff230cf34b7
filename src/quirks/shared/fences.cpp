// A fence hides a value's origin from instruction selection. Several quirks use it. On AMDGPU it makes no
// code.
#include "list.hpp"

#include <llvm/CodeGen/MachineFunction.h>
#include <llvm/CodeGen/TargetInstrInfo.h>
#include <llvm/IR/IRBuilder.h>

using namespace llvm;

namespace kport {

bool is_selected_as_scalars(const Value &v) {
    const unsigned bits = v.getType()->getScalarSizeInBits();
    return v.getType()->isIntOrIntVectorTy() && bits <= 64 && !(v.getType()->isVectorTy() && bits == 16);
}

// LLVM has a fence only for floating point.
Value *fenced(Value *integer, BasicBlock::iterator before) {
    IRBuilder<> b(before->getParent(), before);
    if (const auto *vector = dyn_cast<FixedVectorType>(integer->getType())) {
        Value *lanes = PoisonValue::get(integer->getType());
        for (uint64_t lane = 0; lane < vector->getNumElements(); lane++)
            lanes = b.CreateInsertElement(lanes, fenced(b.CreateExtractElement(integer, lane), before), lane);
        return lanes;
    }
    const unsigned bits = integer->getType()->getIntegerBitWidth();
    Type *whole = bits <= 32 ? b.getInt32Ty() : b.getInt64Ty(),
         *real = bits <= 32 ? b.getFloatTy() : b.getDoubleTy();
    Value *hidden = b.CreateArithmeticFence(b.CreateBitCast(b.CreateZExt(integer, whole), real), real);
    return b.CreateTrunc(b.CreateBitCast(hidden, whole), integer->getType());
}

void fence_result(Instruction &i) {
    const SmallVector<Use *> uses(make_pointer_range(i.uses()));
    Value *hidden = fenced(&i, std::next(i.getIterator()));
    for (Use *use : uses)
        use->set(hidden);
}

void remove_fences(MachineFunction &f) {
    for (MachineBasicBlock &block : f)
        for (MachineInstr &i : block)
            if (i.getOpcode() == TargetOpcode::ARITH_FENCE) {
                i.untieRegOperand(0);
                i.setDesc(f.getSubtarget().getInstrInfo()->get(TargetOpcode::COPY));
            }
}

} // namespace kport
