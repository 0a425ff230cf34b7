// A card's conversions saturate by themselves. LLVM's back ends would add six instructions to one of them,
// and NVIDIA's would trust another to give 0 for a NaN.
// Expects: no half floats. It follows the optimiser, which would take the range of a float from its cast.
// Leaves: a saturating cast only where the card has no such instruction.
#include "gpu.hpp"

#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/IntrinsicsNVPTX.h>

using namespace llvm;
using namespace kport;

namespace {

// A NaN gives 0 only from a float to 32 bits.
Value *on_nvidia(IRBuilder<> &b, Value *x, Type *type, bool is_signed) {
    static constexpr Intrinsic::ID conversions[2][2][2] = {
        {{Intrinsic::nvvm_f2ui_rz, Intrinsic::nvvm_f2i_rz},
         {Intrinsic::nvvm_f2ull_rz, Intrinsic::nvvm_f2ll_rz}},
        {{Intrinsic::nvvm_d2ui_rz, Intrinsic::nvvm_d2i_rz},
         {Intrinsic::nvvm_d2ull_rz, Intrinsic::nvvm_d2ll_rz}}};
    const bool is_double = x->getType()->isDoubleTy(), is_long = type->isIntegerTy(64);
    Value *result = b.CreateIntrinsic(type, conversions[is_double][is_long][is_signed], x);
    return is_double || is_long ? b.CreateSelect(b.CreateFCmpUNO(x, x), Constant::getNullValue(type), result)
                                : result;
}

Value *on_amd(IRBuilder<> &b, Value *x, Type *type, bool is_signed) {
    return b.CreateFreeze(is_signed ? b.CreateFPToSI(x, type) : b.CreateFPToUI(x, type));
}

// AMD has no intrinsic, and the back end would fold a plain cast with a constant or with the cast before it.
bool has_instruction(const IntrinsicInst &cast, bool is_nvidia) {
    const unsigned bits = cast.getType()->getScalarSizeInBits();
    return is_nvidia ? bits == 32 || bits == 64
                     : bits == 32 && !isa<SIToFPInst, UIToFPInst>(cast.getOperand(0));
}

} // namespace

void use_native_casts(unit *u) {
    const bool is_nvidia = u->family == FAMILY_PTX;
    for (IntrinsicInst *cast : all<IntrinsicInst>(u->module)) {
        const bool is_signed = cast->getIntrinsicID() == Intrinsic::fptosi_sat;
        Type *type = cast->getType(), *part = type->getScalarType();
        if ((!is_signed && cast->getIntrinsicID() != Intrinsic::fptoui_sat) ||
            !has_instruction(*cast, is_nvidia))
            continue;
        EXPECT(!cast->getOperand(0)->getType()->getScalarType()->is16bitFPTy());
        IRBuilder<> b(cast);
        const auto convert = is_nvidia ? on_nvidia : on_amd;
        Value *x = cast->getOperand(0), *result = PoisonValue::get(type);
        if (const auto *vector = dyn_cast<FixedVectorType>(type))
            for (unsigned n = 0; n < vector->getNumElements(); n++)
                result = b.CreateInsertElement(result,
                                               convert(b, b.CreateExtractElement(x, n), part, is_signed), n);
        else
            result = convert(b, x, type, is_signed);
        cast->replaceAllUsesWith(result);
        cast->eraseFromParent();
    }
}
