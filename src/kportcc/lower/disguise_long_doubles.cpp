// Constants may be long double, and so may data that a kernel only copies. No back end for a GPU knows the
// host's, so a vector of the same size and alignment stands for it there.
#include "kportcc/link/long_doubles.h"
#include "kportcc/ir/ir.hpp"
#include "kportcc/ir/parameters.hpp"

#include <llvm/ADT/SmallVectorExtras.h>
#include <llvm/Analysis/ConstantFolding.h>
#include <llvm/IR/Constants.h>
#include <llvm/IR/Operator.h>
#include <llvm/Transforms/Utils/ValueMapper.h>

using namespace llvm;

namespace {

bool is_long_double(const Type *type) {
    return type->isX86_FP80Ty() || type->isFP128Ty();
}

class respelling final : ValueMapTypeRemapper, ValueMaterializer {
    const DataLayout &layout;
    DenseMap<Type *, Type *> types;
    ValueToValueMapTy values;
    ValueMapper mapper{values, RF_IgnoreMissingLocals | RF_NoModuleLevelChanges, this, this};

    Type *respelled(Type *type) {
        if (is_long_double(type))
            return FixedVectorType::get(Type::getInt64Ty(type->getContext()), 2);
        const auto parts = map_to_vector(type->subtypes(), [&](Type *part) { return remapType(part); });
        if (equal(parts, type->subtypes()))
            return type;
        if (auto *record = dyn_cast<StructType>(type))
            return StructType::get(type->getContext(), parts, record->isPacked());
        if (type->isFunctionTy())
            return FunctionType::get(parts[0], ArrayRef(parts).drop_front(), type->isFunctionVarArg());
        return ArrayType::get(parts[0], type->getArrayNumElements());
    }

    Type *remapType(Type *type) override {
        Type *known = types.lookup(type);
        if (!known) {
            known = respelled(type);
            types[type] = known;
        }
        return known;
    }

    bool changes(Type *type) {
        return remapType(type) != type;
    }

    Value *materialize(Value *value) override {
        if (auto *number = dyn_cast<ConstantFP>(value); number && changes(number->getType())) {
            const APInt bits = number->getValue().bitcastToAPInt();
            return ConstantDataVector::get(value->getContext(), ArrayRef(bits.getRawData(), 2));
        }
        // Folding leaves a number of bytes.
        if (auto *address = dyn_cast<GEPOperator>(value);
            address && isa<Constant>(value) && changes(address->getSourceElementType()))
            return ConstantFoldConstant(cast<Constant>(value), layout);
        return nullptr;
    }

    void respell_parameters(Function &f) {
        for (const Argument &parameter : f.args())
            for (const Attribute::AttrKind kind : {Attribute::ByVal, Attribute::ByRef, Attribute::StructRet})
                if (const Attribute old = parameter.getAttribute(kind); old.isValid())
                    f.addParamAttr(parameter.getArgNo(),
                                   Attribute::get(f.getContext(), kind, remapType(old.getValueAsType())));
    }

  public:
    explicit respelling(const DataLayout &of_module) : layout(of_module) {}

    void run(GlobalValue &global) {
        auto *f = dyn_cast<Function>(&global);
        auto *variable = dyn_cast<GlobalVariable>(&global);
        if (f && !f->isDeclaration()) {
            mapper.remapFunction(*f);
            respell_parameters(*f);
            if (changes(f->getFunctionType()))
                kport::change_type(*f, cast<FunctionType>(remapType(f->getFunctionType())));
        } else if (variable && variable->hasInitializer() && changes(variable->getValueType())) {
            variable->replaceInitializer(mapper.mapConstant(*variable->getInitializer()));
        }
    }
};

} // namespace

bool computes_with_long_double(LLVMValueRef instruction) {
    const Instruction *i = unwrap<Instruction>(instruction);
    if (!is_long_double(i->getType()) &&
        none_of(i->operand_values(), [](const Value *v) { return is_long_double(v->getType()); }))
        return false;
    if (const auto *call = dyn_cast<CallInst>(i))
        return !call->getCalledFunction() || call->getCalledFunction()->isDeclaration();
    return !isa<LoadInst, StoreInst, PHINode, SelectInst, ReturnInst, ExtractValueInst, InsertValueInst,
                FreezeInst>(i);
}

void fold_long_doubles(LLVMModuleRef module) {
    for (Function &f : *unwrap(module)) {
        for (Instruction &i : make_early_inc_range(instructions(f)))
            if (Constant *value = computes_with_long_double(wrap(&i))
                                      ? ConstantFoldInstruction(&i, f.getDataLayout())
                                      : nullptr) {
                i.replaceAllUsesWith(value);
                i.eraseFromParent();
            }
        if (any_of(f.getFunctionType()->subtypes(), is_long_double)) {
            f.removeFnAttr(Attribute::OptimizeNone);
            f.removeFnAttr(Attribute::NoInline);
            f.addFnAttr(Attribute::AlwaysInline);
        }
    }
}

void respell_long_doubles(const LLVMValueRef *globals, size_t count) {
    if (!count)
        return;
    respelling pass(unwrap<GlobalValue>(*globals)->getDataLayout());
    for (LLVMValueRef global : ArrayRef(globals, count))
        pass.run(*unwrap<GlobalValue>(global));
}
