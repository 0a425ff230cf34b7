#ifndef KPORTCC_LINK_KERNELS_HPP
#define KPORTCC_LINK_KERNELS_HPP

#include "kportcc/ir/calls.hpp"
#include "kportcc/ir/unit.hpp"

namespace kport {

// For a pass that comes before the kernels are inlined into their entries.
inline llvm::Function &function_of(const unit *u, const kernel *k) {
    LLVMValueRef kernel_function = find_kernel(u->module, k);
    EXPECT(kernel_function);
    return *llvm::unwrap<llvm::Function>(kernel_function);
}

// Those of the wanted kernels, or of all. Two kernels may be one function.
inline Functions kernel_functions(const unit *u, llvm::function_ref<bool(const kernel &)> wanted = nullptr) {
    Functions found;
    FOR_EACH(k, u->program->kernels)
        if (!wanted || wanted(*k))
            found.insert(&function_of(u, k));
    return found;
}

} // namespace kport

#endif
