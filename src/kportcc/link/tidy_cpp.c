/* Inlines C++ as far as shows what is dead, since its libraries have many branches that no kernel takes
 * and no GPU could run.
 * Expects: pointers resolved, so that it sees each call.
 * Leaves: the kernels as functions, kport's own as they were, and all of them with the attributes that
 * they had. */
#include "kportcc/ir/unit.h"
#include "passes.h"

typedef struct change {
    LLVMValueRef function;
    const char *flag;
    bool was_set;
} change;

typedef LIST(change) change_list;

static void put_flag(LLVMValueRef function, const char *flag, bool is_set) {
    if (is_set)
        set_flag(function, flag);
    else
        clear_flag(function, WHOLE_FUNCTION, flag);
}

static void change_flag(change_list *changes, LLVMValueRef function, const char *flag, bool is_set) {
    PUSH(*changes, (change){function, flag, has_flag(function, flag)});
    put_flag(function, flag, is_set);
}

void tidy_cpp(unit *u) {
    const program *p = u->program;
    EXPECT(are_pointers_resolved(u->module));
    if (!has_cpp(&p->options) || !may_optimise(u))
        return;
    run_passes(u, "globaldce");
    change_list changes = {0};
    FOR_FUNCTIONS(f, u->module) {
        const bool stays_untouched = has_role(f, ROLE_KPORT) && !is_kernel(p, f);
        if (LLVMIsDeclaration(f))
            continue;
        /* Any may lead to a meeting, which must stay one place in the code. */
        change_flag(&changes, f, "convergent", true);
        change_flag(&changes, f, "nomerge", true);
        if (stays_untouched || is_kernel(p, f)) {
            change_flag(&changes, f, "alwaysinline", false);
            change_flag(&changes, f, "noinline", true);
        }
        if (stays_untouched)
            change_flag(&changes, f, "optnone", true);
    }
    run_passes(u, "cgscc(inline,function(sroa,early-cse,sccp,instsimplify,simplifycfg)),globaldce");
    void *left = NULL;
    FOR_FUNCTIONS(f, u->module)
        add_to_set(&left, f);
    FOR_EACH(c, changes)
        if (is_in_set(&left, c->function))
            put_flag(c->function, c->flag, c->was_set);
}
