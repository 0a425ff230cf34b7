// SPIR-V cannot spell every type, such as an empty array or an integer of 24 bits. Plain words stand for
// those.
// Expects: variables of constant sizes, and tables that hold no address.
// Leaves: no such type in a variable, a constant or an address, and no constant expression over a global.
#include "gpu.hpp"
#include "kportcc/ir/memory.hpp"

#include <llvm/Analysis/ConstantFolding.h>
#include <llvm/IR/ReplaceConstant.h>

using namespace llvm;
using namespace kport;

namespace {

bool can_be_spelled(Type *type) {
    if (type->isIntegerTy())
        return is_contained({8U, 16U, 32U, 64U}, type->getIntegerBitWidth());
    if (type->isVectorTy() || type->is16bitFPTy() || type->isEmptyTy())
        return false;
    return all_of(type->subtypes(), can_be_spelled);
}

void respell_constant(GlobalVariable &global) {
    const DataLayout &layout = global.getDataLayout();
    std::vector<uint8_t> bytes(std::max<uint64_t>(layout.getTypeAllocSize(global.getValueType()), 1));
    // An address has no bytes yet.
    EXPECT(!global.getInitializer()->needsRelocation());
    for (size_t at = 0; at < bytes.size(); at++)
        if (auto *byte = dyn_cast_or_null<ConstantInt>(ConstantFoldLoadFromConst(
                global.getInitializer(), Type::getInt8Ty(global.getContext()), APInt(64, at), layout)))
            bytes[at] = static_cast<uint8_t>(byte->getZExtValue());
    global.setAlignment(layout.getPreferredAlign(&global));
    global.replaceInitializer(ConstantDataArray::get(global.getContext(), bytes));
}

} // namespace

void lower_memory_types(LLVMModuleRef module) {
    SmallVector<Constant *> globals(make_pointer_range(unwrap(module)->globals()));
    convertUsersOfConstantsToInstructions(globals);
    for (GlobalVariable &global : unwrap(module)->globals())
        if (global.isConstant() && global.hasInitializer() && !can_be_spelled(global.getValueType()))
            respell_constant(global);
    respell_memory(module, [](Type *type) { return !can_be_spelled(type); });
}
