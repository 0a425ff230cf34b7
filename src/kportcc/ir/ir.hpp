// Small steps on LLVM's C++ API.
#ifndef KPORTCC_IR_HPP
#define KPORTCC_IR_HPP

#include "operations.h"

#include <llvm-c/Transforms/PassBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Module.h>

#include <vector>

namespace kport {

template <class T> std::vector<T *> all(LLVMModuleRef module) {
    std::vector<T *> found;
    for (llvm::Function &f : *llvm::unwrap(module))
        for (llvm::Instruction &i : instructions(f))
            if (auto *match = llvm::dyn_cast<T>(&i))
                found.push_back(match);
    return found;
}

inline bool is_call_of(const llvm::Instruction &i, llvm::ArrayRef<operation> any) {
    return is_contained(any, operation_called(wrap(&i)));
}

inline llvm::Function *function_for(llvm::Module *module, operation op) {
    return module->getFunction(facts_of(op)->symbol);
}

inline void run_on(llvm::Function &f, const char *passes) {
    LLVMPassBuilderOptionsRef options = LLVMCreatePassBuilderOptions();
    LLVMCantFail(LLVMRunPassesOnFunction(wrap(&f), passes, nullptr, options));
    LLVMDisposePassBuilderOptions(options);
}

} // namespace kport

#endif
