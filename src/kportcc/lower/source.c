/* Takes from a module what holds only for the source. */
#include "lower.h"

#include <llvm-c/DebugInfo.h>
#include <string.h>

void forget_source(unit *u) {
    LLVMModuleRef module = u->module;
    static const char *const lists[] = {"llvm.global.annotations", "llvm.used", "llvm.compiler.used",
                                        "llvm.global_ctors", "llvm.global_dtors"};
    for (size_t i = 0; i < COUNT(lists); i++)
        if (LLVMGetNamedGlobal(module, lists[i]))
            LLVMDeleteGlobal(LLVMGetNamedGlobal(module, lists[i]));
    LLVMSetModuleIdentifier(module, "kport", strlen("kport"));
    LLVMSetSourceFileName(module, "kport", strlen("kport"));
    LLVMSetModuleInlineAsm2(module, "", 0);
}

void forget_lines(unit *u) {
    LLVMStripModuleDebugInfo(u->module);
}

/* With `restrict`, LLVM takes a barrier to leave the memory alone, and drops the load after it. */
void strip_restrict(unit *u) {
    values entries = {0};
    FOR_EACH(k, u->program->kernels)
        for (kp_entry_kind kind = KP_ENTRY_GENERAL; kind <= KP_ENTRY_SIMPLE; kind++)
            if (k->threads_talk || u->program->is_checked)
                PUSH(entries, find_entry(u->module, k, kind));
    values reached = reached_from_all(entries);
    FOR_EACH(f, reached)
        for (unsigned n = 0; LLVMIsAFunction(*f) && n < LLVMCountParams(*f); n++)
            clear_flag(*f, n + 1, "noalias");
}
