/* Inlines what plan_inlining() has chosen, and drops all that no entry reaches.
 * Expects: each kernel marked to be inlined.
 * Leaves: the entries, and the functions that they still call. Only the entries are visible outside, and
 * the helpers that later passes call. */
#include "kportcc/ir/unit.h"
#include "lower.h"

static void make_internal(LLVMValueRef global) {
    if (LLVMIsDeclaration(global) || LLVMGetLinkage(global) == LLVMPrivateLinkage)
        return;
    LLVMSetVisibility(global, LLVMDefaultVisibility);
    LLVMSetLinkage(global, LLVMInternalLinkage);
}

static bool is_planned(LLVMValueRef function) {
    return !function || LLVMIsDeclaration(function) || has_flag(function, "alwaysinline");
}

void inline_into_entries(unit *u) {
    FOR_EACH(k, u->program->kernels)
        EXPECT(is_planned(find_kernel(u->module, k)));
    FOR_FUNCTIONS(f, u->module)
        if (!is_entry(f) && operation_of(f) != OP_GUARD_INDEX && !facts_of(operation_of(f))->is_for_image)
            make_internal(f);
    FOR_GLOBALS(g, u->module)
        make_internal(g);
    /* At -O0 a debugger wants each variable in memory; otherwise less is left to inline many times. */
    const bool tidies = may_optimise(u);
    /* The checks must see a struct copied whole, or they would mind its padding. */
    run_passes(u, u->program->is_checked ? "globaldce,always-inline,globaldce,function(mem2reg)"
                  : tidies               ? "globaldce,function(sroa),always-inline,globaldce"
                                         : "globaldce,always-inline,globaldce");
}
