#include "unit.h"
#include "kportcc/base/process.h"

#include <llvm-c/Support.h>
#include <llvm-c/Transforms/PassBuilder.h>

void set_llvm_option(const char *option) {
    LLVMParseCommandLineOptions(2, (const char *const[]){"kportcc", option}, NULL);
}

static void run_pipeline(const unit *u, const char *passes, bool vectorises) {
    LLVMPassBuilderOptionsRef tuning = LLVMCreatePassBuilderOptions();
    LLVMPassBuilderOptionsSetLoopVectorization(tuning, vectorises);
    LLVMPassBuilderOptionsSetLoopInterleaving(tuning, vectorises);
    LLVMPassBuilderOptionsSetSLPVectorization(tuning, vectorises);
    LLVMErrorRef error = LLVMRunPasses(u->module, passes, u->machine, tuning);
    if (error)
        fail_inside(LLVMGetErrorMessage(error));
    LLVMDisposePassBuilderOptions(tuning);
}

void run_passes(const unit *u, const char *passes) {
    run_pipeline(u, passes, false);
}

void optimise(const unit *u, int level, bool vectorises) {
    run_pipeline(u, text_of("globaldce,default<O%d>", level), vectorises && level > 1);
}
