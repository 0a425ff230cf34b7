// Makes each _Float16 and __bf16 its 16 bits, and does each operation on one in float. Targets disagree on
// which half floats they have, and on where they round them.
// Expects: the helpers of <kport/kernel/lowered.h> that widen and narrow them.
// Leaves: no value of either type.
#include "kportcc/ir/calls.hpp"
#include "kportcc/ir/parameters.hpp"
#include "lower.h"

#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/Module.h>
#include <llvm/Transforms/Utils/ValueMapper.h>

using namespace llvm;
using namespace kport;

namespace {

bool is_half(const Value *value) {
    return value->getType()->is16bitFPTy();
}

class Operation {
  public:
    explicit Operation(Instruction &instruction) : i(instruction), b(&instruction) {}

    // NULL for one that only moves its bits.
    Value *in_float() {
        switch (i.getOpcode()) {
        case Instruction::FPExt:
        case Instruction::FPToSI:
        case Instruction::FPToUI: return b.CreateCast(cast<CastInst>(i).getOpcode(), operand(0), i.getType());
        case Instruction::FPTrunc:
            return narrow(i.getOperand(0)->getType()->isFloatTy()
                              ? i.getOperand(0)
                              : call_operation(b, OP_STICKY_OF_DOUBLE, i.getOperand(0)));
        case Instruction::SIToFP: return from_integer(true);
        case Instruction::UIToFP: return from_integer(false);
        case Instruction::FCmp: return b.CreateFCmp(cast<FCmpInst>(i).getPredicate(), operand(0), operand(1));
        case Instruction::FNeg: return as_half(b.CreateXor(bits(i.getOperand(0)), 0x8000));
        default: break;
        }
        if (auto *binary = dyn_cast<BinaryOperator>(&i))
            return narrow(b.CreateBinOp(binary->getOpcode(), operand(0), operand(1)));
        auto *intrinsic = dyn_cast<IntrinsicInst>(&i);
        if (intrinsic && intrinsic->getIntrinsicID() == Intrinsic::fabs)
            return as_half(b.CreateAnd(bits(i.getOperand(0)), 0x7fff));
        if (intrinsic && intrinsic->getIntrinsicID() == Intrinsic::fmuladd) {
            Value *product = widen(narrow(b.CreateFMul(operand(0), operand(1))));
            return narrow(b.CreateFAdd(product, operand(2)));
        }
        return nullptr;
    }

  private:
    Instruction &i;
    IRBuilder<> b;

    Value *bits(Value *half) {
        return b.CreateBitCast(half, b.getInt16Ty());
    }

    Value *as_half(Value *number) {
        return b.CreateBitCast(number, i.getType());
    }

    Value *widen(Value *half) {
        return call_operation(b, half->getType()->isHalfTy() ? OP_WIDEN_HALF : OP_WIDEN_BFLOAT, bits(half));
    }

    Value *narrow(Value *single) {
        return as_half(
            call_operation(b, i.getType()->isHalfTy() ? OP_NARROW_HALF : OP_NARROW_BFLOAT, single));
    }

    Value *operand(unsigned n) {
        return widen(i.getOperand(n));
    }

    Value *from_integer(bool is_signed) {
        return narrow(call_operation(
            b, OP_STICKY_OF_INTEGER,
            {b.CreateIntCast(i.getOperand(0), b.getInt64Ty(), is_signed), b.getInt32(is_signed)}));
    }
};

// Gives the type, or the constant, that has 16-bit integers in place of halves.
class AsBits final : public ValueMapTypeRemapper, public ValueMaterializer {
  public:
    Type *remapType(Type *type) override {
        if (!known.contains(type)) {
            Type *changed = rebuild(type);
            known[type] = changed;
        }
        return known[type];
    }

    Value *materialize(Value *value) override {
        if (auto *number = dyn_cast<ConstantFP>(value); number && is_half(number))
            return ConstantInt::get(value->getContext(), number->getValue().bitcastToAPInt());
        auto *data = dyn_cast<ConstantDataSequential>(value);
        if (!data || !data->getElementType()->is16bitFPTy())
            return nullptr;
        auto make = isa<ConstantDataArray>(data) ? ConstantDataArray::getRaw : ConstantDataVector::getRaw;
        return make(data->getRawDataValues(), data->getNumElements(), remapType(data->getElementType()));
    }

  private:
    DenseMap<Type *, Type *> known;

    Type *rebuild(Type *type) {
        SmallVector<Type *> parts;
        for (Type *part : type->subtypes())
            parts.push_back(remapType(part));
        if (type->is16bitFPTy())
            return Type::getInt16Ty(type->getContext());
        if (ArrayRef(parts) == type->subtypes())
            return type;
        if (auto *array = dyn_cast<ArrayType>(type))
            return ArrayType::get(parts[0], array->getNumElements());
        if (auto *vector = dyn_cast<VectorType>(type))
            return VectorType::get(parts[0], vector);
        if (auto *function = dyn_cast<FunctionType>(type))
            return FunctionType::get(parts[0], ArrayRef(parts).drop_front(), function->isVarArg());
        return StructType::get(type->getContext(), parts, cast<StructType>(type)->isPacked());
    }
};

AttributeList retyped(AttributeList attributes, LLVMContext &context, AsBits &as_bits) {
    for (unsigned index : attributes.indexes()) {
        attributes = attributes.removeAttributeAtIndex(context, index, Attribute::NoFPClass);
        for (auto kind : {Attribute::ByVal, Attribute::ByRef, Attribute::StructRet})
            if (Attribute typed = attributes.getAttributeAtIndex(index, kind); typed.isValid())
                attributes = attributes.replaceAttributeTypeAtIndex(
                    context, index, kind, as_bits.remapType(typed.getValueAsType()));
    }
    return attributes;
}

void retype_signature(Function &f, AsBits &as_bits) {
    f.setAttributes(retyped(f.getAttributes(), f.getContext(), as_bits));
    auto *type = cast<FunctionType>(as_bits.remapType(f.getFunctionType()));
    if (type != f.getFunctionType() && !f.isIntrinsic())
        change_type(f, type);
}

void retype(Module &module) {
    AsBits as_bits;
    ValueToValueMapTy mapped;
    ValueMapper mapper(mapped, RF_IgnoreMissingLocals | RF_ReuseAndMutateDistinctMDs, &as_bits, &as_bits);
    for (Function *f : SmallVector<Function *>(make_pointer_range(module)))
        retype_signature(*f, as_bits);
    for (GlobalVariable &global : module.globals())
        if (global.hasInitializer())
            global.replaceInitializer(mapper.mapConstant(*global.getInitializer()));
    for (Function &f : module)
        for (Instruction &i : instructions(f)) {
            if (isa<FPMathOperator>(i) && as_bits.remapType(i.getType()) != i.getType())
                i.copyFastMathFlags(FastMathFlags());
            mapper.remapInstruction(i);
            if (auto *call = dyn_cast<CallInst>(&i))
                call->setAttributes(retyped(call->getAttributes(), i.getContext(), as_bits));
        }
}

} // namespace

void lower_halves(LLVMModuleRef module) {
    bool has_halves = false;
    AsBits as_bits;
    auto holds_halves = [&](Type *type) { return as_bits.remapType(type) != type; };
    for (Function &f : *unwrap(module)) {
        has_halves |= holds_halves(f.getFunctionType()) ||
                      retyped(f.getAttributes(), f.getContext(), as_bits) != f.getAttributes();
        for (Instruction &i : make_early_inc_range(instructions(f))) {
            bool uses_half = is_half(&i) || any_of(i.operands(), is_half);
            EXPECT(!uses_half || function_for(unwrap(module), OP_WIDEN_HALF));
            has_halves |= uses_half || holds_halves(i.getType());
            if (Value *result = uses_half ? Operation(i).in_float() : nullptr) {
                i.replaceAllUsesWith(result);
                i.eraseFromParent();
            }
        }
    }
    if (has_halves)
        retype(*unwrap(module));
}
