#ifndef KPORTCC_CPU_FLATTEN_HPP
#define KPORTCC_CPU_FLATTEN_HPP

#include <llvm/IR/Instructions.h>

namespace kport {

// Inlines the helpers that `wanted` calls lead to, while that adds little, and simplifies the function.
void flatten(llvm::Function &f, llvm::function_ref<bool(llvm::CallInst &)> wanted);

// relate_addresses.cpp
void relate_addresses(llvm::Function &f);

} // namespace kport

#endif
