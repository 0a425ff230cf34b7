/* Takes `restrict` from all that a kernel reaches whose threads talk, and from all in a checked image.
 * With it, LLVM takes a barrier to leave the memory alone, and drops the load after it.
 * Expects: no function with `restrict` inlined yet, which would leave the promise in metadata.
 * Leaves: no `noalias` parameter there. */
#include "kportcc/ir/unit.h"
#include "lower.h"

static bool threads_talk(const kernel *k) {
    return k->threads_talk;
}

void strip_restrict(unit *u) {
    EXPECT(!LLVMGetNamedFunction(u->module, "llvm.experimental.noalias.scope.decl"));
    const values reached = reached_from_all(entries_that(u, u->program->is_checked ? NULL : threads_talk));
    FOR_EACH(f, reached)
        for (unsigned n = 0; LLVMIsAFunction(*f) && n < LLVMCountParams(*f); n++)
            clear_flag(*f, n + 1, "noalias");
}
