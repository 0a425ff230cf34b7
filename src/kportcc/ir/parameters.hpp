// Changes the parameters of functions.
#ifndef KPORTCC_PARAMETERS_HPP
#define KPORTCC_PARAMETERS_HPP

#include <llvm/IR/Instructions.h>

namespace kport {

// Replaces the function, in its place. Its body and its calls are for the caller to adapt.
void change_type(llvm::Function &f, llvm::FunctionType *type);

// Moves the body and the name to a new function. The old one keeps its calls.
llvm::Function *with_parameters(llvm::Function &f, llvm::ArrayRef<llvm::Type *> more);
// Replaces the call.
llvm::CallInst *with_arguments(llvm::CallInst &call, llvm::Function &callee,
                               llvm::ArrayRef<llvm::Value *> more);

inline llvm::Argument *last_parameter(llvm::Function &f) {
    return std::prev(f.arg_end());
}

// The OP_OFFER that an entry has before this call of its kernel, else null.
llvm::CallInst *offer_before(llvm::CallInst &call);

struct Extension {
    llvm::SmallVector<llvm::CallInst *> offered_calls, inner_calls;
};

// Each function that leads to a call of `wanting` gets one more parameter, and hands it down. `first` makes
// the argument where an entry calls a kernel.
Extension add_parameter_for(llvm::Function &wanting, llvm::Type *type,
                            llvm::function_ref<llvm::Value *(llvm::CallInst &)> first);

} // namespace kport

#endif
