// Gives each cast from floating point and each integer division the result that the manual has, on every
// device and whatever the operands are.
// Expects: the code as clang wrote it.
// Leaves: no division that can trap, and only casts that saturate, but in kport's own code.
#include "kportcc/ir/unit.hpp"
#include "passes.h"

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/IntrinsicInst.h>

#include <cmath>

using namespace llvm;
using namespace kport;

namespace {

// Every test is of the divisor alone. So they leave a loop with it, they vanish where it is known to be
// positive, and the vectoriser sees that the lanes of `i / n` still go together.
Value *guarded(BinaryOperator &division) {
    IRBuilder<> b(&division);
    const Instruction::BinaryOps operation = division.getOpcode();
    const bool is_signed = operation == Instruction::SDiv || operation == Instruction::SRem;
    Value *dividend = division.getOperand(0), *divisor = division.getOperand(1);
    Type *type = division.getType();
    Value *one = ConstantInt::get(type, 1), *is_zero = b.CreateIsNull(divisor);
    Value *may_trap = is_signed ? b.CreateICmpULE(b.CreateAdd(divisor, one), one) : is_zero;
    Value *result = b.CreateBinOp(operation, dividend, b.CreateSelect(may_trap, one, divisor));
    if (operation == Instruction::SDiv)
        return b.CreateAdd(b.CreateMul(result, b.CreateSelect(may_trap, divisor, one)),
                           b.CreateSExt(is_zero, type));
    return b.CreateSelect(
        is_zero, operation == Instruction::UDiv ? Constant::getAllOnesValue(type) : dividend, result);
}

// In steps that every vector unit has. LLVM's own would take an x86 vector apart.
Value *saturated(IRBuilder<> &b, Value *x, Type *type, bool is_signed) {
    const unsigned bits = type->getScalarSizeInBits();
    const APInt most = is_signed ? APInt::getSignedMaxValue(bits) : APInt::getMaxValue(bits);
    Value *least = ConstantFP::get(x->getType(), is_signed ? -std::ldexp(1.0, int(bits) - 1) : 0);
    APFloat limit(x->getType()->getScalarType()->getFltSemantics());
    const bool is_exact = limit.convertFromAPInt(most, false, APFloat::rmTowardPositive) == APFloat::opOK;
    Value *high = ConstantFP::get(x->getType(), limit);
    // A NaN becomes the least too.
    Value *inside = b.CreateSelect(b.CreateFCmpOGT(x, least), x, least);
    if (is_exact)
        inside = b.CreateSelect(b.CreateFCmpOLT(inside, high), inside, high);
    Value *result = is_signed ? b.CreateFPToSI(inside, type) : b.CreateFPToUI(inside, type);
    if (!is_exact)
        result = b.CreateSelect(b.CreateFCmpOGE(x, high), ConstantInt::get(type, most), result);
    return is_signed ? b.CreateSelect(b.CreateFCmpUNO(x, x), Constant::getNullValue(type), result) : result;
}

// clang writes the intrinsic for a scalar, and the instruction for a vector.
Value *converted(Instruction &cast, bool is_signed, bool processor_saturates) {
    IRBuilder<> b(&cast);
    Value *x = cast.getOperand(0);
    if (needs_no_guards(wrap(cast.getFunction())))
        return is_signed ? b.CreateFPToSI(x, cast.getType()) : b.CreateFPToUI(x, cast.getType());
    if (x->getType()->getScalarSizeInBits() == 16)
        x = b.CreateFPExt(x, x->getType()->getWithNewType(b.getFloatTy()));
    const unsigned bits = std::max(cast.getType()->getScalarSizeInBits(), 32U);
    Type *type = cast.getType()->getWithNewBitWidth(bits);
    Value *result =
        processor_saturates && (bits == 32 || bits == 64)
            ? b.CreateIntrinsic(type, is_signed ? Intrinsic::fptosi_sat : Intrinsic::fptoui_sat, x)
            : saturated(b, x, type, is_signed);
    return b.CreateTrunc(result, cast.getType());
}

// Null for what needs no change.
Value *defined(Instruction &i, bool processor_saturates) {
    const auto *call = dyn_cast<IntrinsicInst>(&i);
    const Intrinsic::ID id = call ? call->getIntrinsicID() : Intrinsic::not_intrinsic;
    const bool is_signed = isa<FPToSIInst>(i) || id == Intrinsic::fptosi_sat;
    if (is_signed || isa<FPToUIInst>(i) || id == Intrinsic::fptoui_sat)
        return converted(i, is_signed, processor_saturates);
    if (i.isIntDivRem() && !isSafeToSpeculativelyExecute(&i) && !needs_no_guards(wrap(i.getFunction())))
        return guarded(cast<BinaryOperator>(i));
    return nullptr;
}

} // namespace

void define_arithmetic(unit *u) {
    EXPECT(is_as_written(u->module));
    const bool processor_saturates = u->family != FAMILY_X86 && u->family != FAMILY_SPIRV;
    for (Instruction *i : all<Instruction>(u->module))
        if (Value *result = defined(*i, processor_saturates)) {
            i->replaceAllUsesWith(result);
            i->eraseFromParent();
        }
}
