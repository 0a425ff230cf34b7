// One result on every device for a cast from floating point and for an integer division, whatever the
// operands are.
#include "own.hpp"
#include "passes.h"

#include <llvm/ADT/SetVector.h>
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
    if (is_kports_own(*cast.getFunction()))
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
    if (i.isIntDivRem() && !isSafeToSpeculativelyExecute(&i) && !is_kports_own(*i.getFunction()))
        return guarded(cast<BinaryOperator>(i));
    return nullptr;
}

bool is_lost(const Use &operand) {
    const auto *constant = dyn_cast<Constant>(operand);
    if (!constant || constant->getType()->isAggregateType())
        return false;
    // clang builds vectors up from none.
    if (constant->getType()->isVectorTy())
        return !isa<InsertElementInst, ShuffleVectorInst>(operand.getUser()) &&
               constant->containsPoisonElement();
    return isa<PoisonValue>(constant);
}

} // namespace

void define_arithmetic(LLVMModuleRef module, bool processor_saturates) {
    for (Instruction *i : all<Instruction>(module))
        if (Value *result = defined(*i, processor_saturates)) {
            i->replaceAllUsesWith(result);
            i->eraseFromParent();
        }
}

bool has_lost_values(LLVMModuleRef module) {
    return any_of(*unwrap(module), [](Function &f) { return first_lost_value(wrap(&f)); });
}

LLVMValueRef first_lost_value(LLVMValueRef function) {
    Function *f = dyn_cast<Function>(unwrap(function));
    SmallSetVector<BasicBlock *, 16> live;
    if (f && !f->isDeclaration())
        live.insert(&f->getEntryBlock());
    for (size_t next = 0; next < live.size(); next++) {
        const auto *branch = dyn_cast<BranchInst>(live[next]->getTerminator());
        const auto *known =
            branch && branch->isConditional() ? dyn_cast<ConstantInt>(branch->getCondition()) : nullptr;
        if (known)
            live.insert(branch->getSuccessor(known->isZero()));
        else
            live.insert_range(successors(live[next]));
    }
    for (BasicBlock *block : live)
        for (Instruction &i : *block)
            for (const Use &operand : i.operands())
                if (is_lost(operand) &&
                    (!isa<PHINode>(i) || live.contains(cast<PHINode>(i).getIncomingBlock(operand))))
                    return wrap(&i);
    return nullptr;
}
