#include "lowering.h"

#include <llvm-c/Linker.h>
#include <string.h>
#include <unistd.h>

/* The linker takes such a definition only if something uses it. */
static void make_optional(LLVMValueRef global) {
    LLVMLinkage linkage = LLVMGetLinkage(global);
    if (!LLVMIsDeclaration(global) && linkage != LLVMInternalLinkage && linkage != LLVMPrivateLinkage &&
        linkage != LLVMAppendingLinkage)
        LLVMSetLinkage(global, LLVMLinkOnceODRLinkage);
}

void mend_math(LLVMModuleRef module) {
    static const char prefix[] = "kp_detail_mend";
    FOR_FUNCTIONS(mend, module) {
        LLVMValueRef original = starts_with(name_of(mend), prefix)
                                    ? LLVMGetNamedFunction(module, name_of(mend) + strlen(prefix))
                                    : NULL;
        /* A source may define the function itself. */
        if (!original || !LLVMIsDeclaration(original))
            continue;
        LLVMReplaceAllUsesWith(original, mend);
        FOR_INSTRUCTIONS(i, mend)
            if (callee_of(i) == mend)
                LLVMSetOperand(i, (unsigned)LLVMGetNumOperands(i) - 1, original);
    }
}

void link_libclc(LLVMModuleRef module, target_family family) {
    const char *path =
        family == FAMILY_PTX ? KP_LIBCLC "/nvptx64--nvidiacl.bc" : KP_LIBCLC "/amdgcn-amd-amdhsa.bc";
    if (access(path, R_OK))
        die("GPU math needs %s; install libclc " KP_LLVM_MAJOR ", or leave cuda and hip out of --targets",
            path);
    LLVMModuleRef library = read_library(path);
    LLVMSetTarget(library, LLVMGetTarget(module));
    FOR_FUNCTIONS(f, library)
        make_optional(f);
    FOR_GLOBALS(g, library)
        make_optional(g);
    if (LLVMLinkModules2(module, library))
        die("cannot link %s", path);
}
