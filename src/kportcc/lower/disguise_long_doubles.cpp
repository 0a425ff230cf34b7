// Puts a vector of the same size and alignment in place of each long double, which a kernel may copy. No back
// end for a GPU knows the host's.
// Expects: nothing that an entry reaches to compute with one.
// Leaves: no long double in what the entries reach.
#include "kportcc/ir/parameters.hpp"
#include "kportcc/ir/unit.hpp"
#include "kportcc/link/long_doubles.h"
#include "lower.h"

#include <llvm/ADT/SmallVectorExtras.h>
#include <llvm/Analysis/ConstantFolding.h>
#include <llvm/IR/Constants.h>
#include <llvm/IR/Operator.h>
#include <llvm/Transforms/Utils/ValueMapper.h>

using namespace llvm;

namespace {

class Respelling final : ValueMapTypeRemapper, ValueMaterializer {
    const DataLayout &layout;
    DenseMap<Type *, Type *> types;
    ValueToValueMapTy values;
    ValueMapper mapper{values, RF_IgnoreMissingLocals | RF_NoModuleLevelChanges, this, this};

    Type *respelled(Type *type) {
        if (is_long_double(wrap(type)))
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
    explicit Respelling(const DataLayout &of_module) : layout(of_module) {}

    void run(GlobalValue &global) {
        auto *f = dyn_cast<Function>(&global);
        auto *variable = dyn_cast<GlobalVariable>(&global);
        if (f && !f->isDeclaration()) {
            for (const Instruction &i : instructions(*f))
                EXPECT(!computes_with_long_double(wrap(&i)));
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

void disguise_long_doubles(unit *u) {
    Respelling respelling(unwrap(u->module)->getDataLayout());
    const values reached = reached_from_all(entries_that(u, nullptr));
    FOR_EACH(global, reached)
        respelling.run(*unwrap<GlobalValue>(*global));
}
