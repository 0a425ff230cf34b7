#include "unit.h"
#include "kportcc/base/process.h"

#include <llvm-c/Support.h>
#include <llvm-c/Transforms/PassBuilder.h>

void set_llvm_option(const char *option) {
    LLVMParseCommandLineOptions(2, (const char *const[]){"kportcc", option}, NULL);
}

void run_passes(const unit *u, const char *passes) {
    LLVMPassBuilderOptionsRef defaults = LLVMCreatePassBuilderOptions();
    LLVMErrorRef error = LLVMRunPasses(u->module, passes, u->machine, defaults);
    if (error)
        fail_inside(LLVMGetErrorMessage(error));
    LLVMDisposePassBuilderOptions(defaults);
}

values kernels_that(const unit *u, bool (*wanted)(const kernel *k)) {
    values found = {0};
    FOR_EACH(k, u->program->kernels)
        if (!wanted || wanted(k))
            PUSH(found, find_kernel(u->module, k));
    return found;
}
