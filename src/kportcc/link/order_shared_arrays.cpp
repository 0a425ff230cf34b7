// Gives shared arrays an order that does not depend on when clang came to them, so that the analysis measures
// them as bind_variables() lays them out.
// Expects: any IR.
// Leaves: those arrays last in the module, the most aligned and then the largest first.
#include "kportcc/ir/ir.hpp"
#include "passes.h"

using namespace llvm;

void order_shared_arrays(LLVMModuleRef module) {
    Module &m = *unwrap(module);
    SmallVector<GlobalVariable *> arrays;
    for (GlobalVariable &global : m.globals())
        if (is_host_shared_array(wrap(&global)))
            arrays.push_back(&global);
    auto rank = [&](const GlobalVariable *array) {
        return std::pair(array->getAlign().valueOrOne().value(),
                         m.getDataLayout().getTypeAllocSize(array->getValueType()).getFixedValue());
    };
    sort(arrays, [&](const GlobalVariable *a, const GlobalVariable *b) { return rank(a) > rank(b); });
    for (GlobalVariable *array : arrays) {
        m.removeGlobalVariable(array);
        m.insertGlobalVariable(array);
    }
}
