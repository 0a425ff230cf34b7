/* Runs LLVM's own passes, as `opt -passes` names them. */
#ifndef KPORTCC_LLVM_PASSES_H
#define KPORTCC_LLVM_PASSES_H

#include <llvm-c/TargetMachine.h>
#include <stdbool.h>

#ifdef __cplusplus
extern "C" {
#endif

/* One of kport's that runs on each function with a body, and says whether it has changed that. */
typedef bool function_pass(LLVMValueRef function);

/* On the function alone, unless that is NULL. The machine may be NULL too. */
void run_llvm_passes(LLVMModuleRef module, LLVMValueRef function, const char *passes,
                     LLVMTargetMachineRef machine);
void set_llvm_option(const char *option);

#ifdef __cplusplus
}
#endif
#endif
