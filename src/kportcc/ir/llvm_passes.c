#include "llvm_passes.h"
#include "kportcc/base/process.h"

#include <llvm-c/Support.h>
#include <llvm-c/Transforms/PassBuilder.h>

void run_llvm_passes(LLVMModuleRef module, LLVMValueRef function, const char *passes,
                     LLVMTargetMachineRef machine) {
    LLVMPassBuilderOptionsRef defaults = LLVMCreatePassBuilderOptions();
    LLVMErrorRef error = function ? LLVMRunPassesOnFunction(function, passes, machine, defaults)
                                  : LLVMRunPasses(module, passes, machine, defaults);
    if (error)
        fail_inside(LLVMGetErrorMessage(error));
    LLVMDisposePassBuilderOptions(defaults);
}

void set_llvm_option(const char *option) {
    LLVMParseCommandLineOptions(2, (const char *const[]){"kportcc", option}, NULL);
}
