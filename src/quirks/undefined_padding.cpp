// LLVM 22.1, SPIR-V: the back end fails on an undefined array within a constant, as clang writes for padding.
// We know of no report. It becomes zeros.
#include "shared/gpu.hpp"

#include <llvm/IR/Constants.h>

using namespace llvm;

namespace {

Constant *with_zeros_for_undefined(Constant *value) {
    if (isa<UndefValue>(value))
        return Constant::getNullValue(value->getType());
    if (!isa<ConstantStruct, ConstantArray>(value))
        return value;
    SmallVector<Constant *> parts;
    for (Value *part : value->operands())
        parts.push_back(with_zeros_for_undefined(cast<Constant>(part)));
    if (auto *record = dyn_cast<StructType>(value->getType()))
        return ConstantStruct::get(record, parts);
    return ConstantArray::get(cast<ArrayType>(value->getType()), parts);
}

} // namespace

void zero_undefined_padding(LLVMModuleRef module) {
    if (!quirk_is_on("undefined_padding"))
        return;
    for (GlobalVariable &global : unwrap(module)->globals())
        if (global.isConstant() && global.hasInitializer())
            global.setInitializer(with_zeros_for_undefined(global.getInitializer()));
}
