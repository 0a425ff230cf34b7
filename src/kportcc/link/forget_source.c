/* Takes out what holds only for the source: the marks, the lists that would keep the host's code alive,
 * assembler outside functions, and the path, which would make images differ between machines.
 * Expects: any IR.
 * Leaves: a module that may be optimised. */
#include "kportcc/ir/ir.h"
#include "passes.h"

#include <string.h>

static const char plain_name[] = "kport";

void forget_source(LLVMModuleRef module) {
    static const char *const lists[] = {"llvm.global.annotations", "llvm.used", "llvm.compiler.used",
                                        "llvm.global_ctors", "llvm.global_dtors"};
    for (size_t i = 0; i < COUNT(lists); i++)
        if (LLVMGetNamedGlobal(module, lists[i]))
            LLVMDeleteGlobal(LLVMGetNamedGlobal(module, lists[i]));
    LLVMSetModuleIdentifier(module, plain_name, strlen(plain_name));
    LLVMSetSourceFileName(module, plain_name, strlen(plain_name));
    LLVMSetModuleInlineAsm2(module, "", 0);
}

bool is_as_written(LLVMModuleRef module) {
    size_t length;
    return strcmp(LLVMGetModuleIdentifier(module, &length), plain_name) != 0;
}
