/* Runs LLVM's own passes, as `opt -passes` names them. */
#ifndef KPORTCC_LLVM_PASSES_H
#define KPORTCC_LLVM_PASSES_H

#include <llvm-c/TargetMachine.h>

#ifdef __cplusplus
extern "C" {
#endif

/* On the function alone, unless that is NULL. The machine may be NULL too. */
void run_llvm_passes(LLVMModuleRef module, LLVMValueRef function, const char *passes,
                     LLVMTargetMachineRef machine);
void set_llvm_option(const char *option);

#ifdef __cplusplus
}
#endif
#endif
