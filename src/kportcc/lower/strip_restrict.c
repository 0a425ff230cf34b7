/* Takes from a module what holds only for the source. */
#include "lower.h"

#include <llvm-c/DebugInfo.h>
#include <string.h>

void forget_lines(unit *u) {
    LLVMStripModuleDebugInfo(u->module);
}

/* They reach a float as its bits, and one scratch array as several types, also under -fstrict-aliasing. */
void untype_own_accesses(unit *u) {
    static const char *const tags[] = {"tbaa", "tbaa.struct"};
    FOR_FUNCTIONS(f, u->module)
        for (size_t n = 0; n < COUNT(tags) && has_role(f, ROLE_KPORT) && !is_kernel(u->program, f); n++) {
            const unsigned kind = LLVMGetMDKindIDInContext(ir_context(), tags[n], (unsigned)strlen(tags[n]));
            FOR_INSTRUCTIONS(i, f)
                LLVMSetMetadata(i, kind, NULL);
        }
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
