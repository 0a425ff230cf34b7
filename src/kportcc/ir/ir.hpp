// Small steps on LLVM's C++ API.
#ifndef KPORTCC_IR_HPP
#define KPORTCC_IR_HPP

#include "kportcc/base/expect.h"
#include "llvm_passes.h"
#include "operations.h"

#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Instructions.h>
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

inline bool calls_role(const llvm::Instruction &i, role r) {
    const auto *call = llvm::dyn_cast<llvm::CallInst>(&i);
    return call && call->getCalledFunction() && has_role(wrap(call->getCalledFunction()), r);
}

inline bool calls_atomic(const llvm::Instruction &i) {
    return calls_role(i, ROLE_ATOMIC);
}

// With a test such as is_adding_atomic().
inline bool calls_atomic_that(const llvm::Instruction &i, bool (*test)(LLVMValueRef)) {
    return calls_atomic(i) && test(wrap(llvm::cast<llvm::CallInst>(i).getCalledFunction()));
}

inline bool is_shuffle(const llvm::Instruction &i) {
    return calls_role(i, ROLE_SHUFFLE);
}

inline llvm::Function *function_for(llvm::Module *module, operation op) {
    return module->getFunction(facts_of(op)->symbol);
}

inline void run_on(llvm::Function &f, const char *passes, LLVMTargetMachineRef machine = nullptr) {
    run_llvm_passes(wrap(f.getParent()), wrap(&f), passes, machine);
}

} // namespace kport

#endif
