// clang 22, NVPTX and AMDGPU: a union is passed and returned as its largest member, so the bytes in that
// member's padding are lost, though another member may hold them (llvm 198603 and 198613). Whatever is passed
// by value gets a type whose padding is fields. Those that hold nothing vanish with inlining.
#include "kportcc/ir/parameters.hpp"
#include "shared/list.hpp"

#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Module.h>

using namespace llvm;

namespace kport {
namespace {

class Filler {
    const DataLayout &layout;
    DenseMap<Type *, Type *> known;

    Type *with_fields_for_gaps(StructType *type) {
        const StructLayout *places = layout.getStructLayout(type);
        SmallVector<Type *> fields;
        uint64_t end = 0;
        const auto fill_to = [&](uint64_t offset) {
            if (offset > end)
                fields.push_back(ArrayType::get(Type::getInt8Ty(type->getContext()), offset - end));
        };
        for (auto [field, offset] : zip(type->elements(), places->getMemberOffsets())) {
            fill_to(offset);
            fields.push_back(filled(field));
            end = offset + layout.getTypeAllocSize(field);
        }
        fill_to(places->getSizeInBytes());
        return equal(fields, type->elements())
                   ? type
                   : StructType::get(type->getContext(), fields, type->isPacked());
    }

    // Literal structs are LLVM's own, such as the results of intrinsics.
    Type *filled(Type *type) {
        if (auto *array = dyn_cast<ArrayType>(type))
            return ArrayType::get(filled(array->getElementType()), array->getNumElements());
        auto *record = dyn_cast<StructType>(type);
        if (!record || record->isLiteral() || record->isOpaque())
            return type;
        if (!known.contains(type)) {
            Type *result = with_fields_for_gaps(record);
            known[type] = result;
        }
        return known[type];
    }

    FunctionType *filled(FunctionType *type) {
        return FunctionType::get(filled(type->getReturnType()),
                                 to_vector(map_range(type->params(), [&](Type *t) { return filled(t); })),
                                 type->isVarArg());
    }

    AttributeList filled(AttributeList attributes, LLVMContext &context) {
        for (const unsigned index : attributes.indexes())
            if (Type *copied = attributes.getAttributes(index).getByValType())
                attributes =
                    attributes.replaceAttributeTypeAtIndex(context, index, Attribute::ByVal, filled(copied));
        return attributes;
    }

    // A parameter is stored into its variable field by field, and the first store now brings the gaps.
    void store_whole(Argument &parameter) {
        if (filled(parameter.getType()) == parameter.getType())
            return;
        for (User *part : to_vector(parameter.users()))
            if (isa<ExtractValueInst>(part) && cast<ExtractValueInst>(part)->getIndices().front() == 0 &&
                part->hasOneUse())
                if (auto *store = dyn_cast<StoreInst>(part->user_back()))
                    store->setOperand(0, &parameter);
    }

    void renumber(ExtractValueInst &part) {
        auto *whole = dyn_cast<StructType>(part.getAggregateOperand()->getType());
        if (!whole || filled(whole) == whole)
            return;
        const uint64_t offset = layout.getStructLayout(whole)->getElementOffset(part.getIndices().front());
        // The indices have no setter.
        *const_cast<unsigned *>(part.idx_begin()) =
            layout.getStructLayout(cast<StructType>(filled(whole)))->getElementContainingOffset(offset);
    }

  public:
    explicit Filler(const DataLayout &of) : layout(of) {}

    // clang only loads such a value, hands it on, takes it apart and stores it.
    void change_body(Function &f) {
        for (Argument &parameter : f.args())
            store_whole(parameter);
        for (Instruction &i : instructions(f))
            if (auto *part = dyn_cast<ExtractValueInst>(&i))
                renumber(*part);
        for (Instruction &i : instructions(f)) {
            i.mutateType(filled(i.getType()));
            if (auto *call = dyn_cast<CallBase>(&i)) {
                call->mutateFunctionType(filled(call->getFunctionType()));
                call->setAttributes(filled(call->getAttributes(), f.getContext()));
            }
            for (Use &operand : i.operands())
                if (isa<UndefValue>(operand))
                    operand.set(UndefValue::get(filled(operand->getType())));
                else if (isa<ConstantAggregateZero>(operand))
                    operand.set(Constant::getNullValue(filled(operand->getType())));
        }
    }

    void change_signature(Function &f) {
        f.setAttributes(filled(f.getAttributes(), f.getContext()));
        FunctionType *type = filled(f.getFunctionType());
        if (type != f.getFunctionType())
            change_type(f, type);
    }
};

} // namespace

void keep_union_padding(Module &module) {
    const Triple &triple = module.getTargetTriple();
    if (!triple.isNVPTX() && !triple.isAMDGPU())
        return;
    Filler filler(module.getDataLayout());
    for (Function &f : make_early_inc_range(module)) {
        filler.change_body(f);
        filler.change_signature(f);
    }
}

} // namespace kport
