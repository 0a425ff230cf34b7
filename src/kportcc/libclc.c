#include "lowering.h"

#include <llvm-c/Linker.h>
#include <unistd.h>

/* The linker takes such a definition only if something uses it. */
static void make_optional(LLVMValueRef global) {
    LLVMLinkage linkage = LLVMGetLinkage(global);
    if (!LLVMIsDeclaration(global) && linkage != LLVMInternalLinkage && linkage != LLVMPrivateLinkage &&
        linkage != LLVMAppendingLinkage)
        LLVMSetLinkage(global, LLVMLinkOnceODRLinkage);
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
