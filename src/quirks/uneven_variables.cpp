// LLVM 22.1, AMDGPU: it moves a thread's variable to shared memory as an array with one for each thread, and
// keeps the variable's alignment. Where that does not divide the size, accesses are misaligned. We know of no
// report. Such a variable is made longer.
#include "shared/list.hpp"

#include <llvm/IR/Instructions.h>

using namespace llvm;

namespace kport {

bool pad_uneven_variables(Function &f) {
    const DataLayout &layout = f.getDataLayout();
    bool has_changed = false;
    for (Instruction &i : f.getEntryBlock()) {
        auto *variable = dyn_cast<AllocaInst>(&i);
        if (!variable)
            continue;
        Type *type = variable->getAllocatedType();
        const uint64_t size = layout.getTypeAllocSize(type), padded = alignTo(size, variable->getAlign());
        if (padded == size)
            continue;
        // An array of numbers stays one, so it may still go to registers.
        Type *element = type;
        while (element->isArrayTy())
            element = element->getArrayElementType();
        if (padded % layout.getTypeAllocSize(element))
            element = Type::getInt8Ty(f.getContext());
        variable->setAllocatedType(ArrayType::get(element, padded / layout.getTypeAllocSize(element)));
        has_changed = true;
    }
    return has_changed;
}

} // namespace kport
