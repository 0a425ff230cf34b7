#include "kportcc/front/frontend.h"
#include "kportcc/ir/origins.h"
#include "link.h"

void refuse_lost_values(unit *u) {
    if (!has_lost_values(u->module))
        return;
    FOR_EACH(k, u->program->kernels) {
        const values reached = reached_from(find_kernel(u->module, k));
        FOR_EACH(function, reached)
            if (first_lost_value(*function))
                error_at(place_in_ir(first_lost_value(*function), place_in_ir(*function, k->place)),
                         "clang gives no value to a constant here, as when it is divided by zero or cast out "
                         "of range; put an operand in a variable that is not const");
    }
    stop_on_errors();
}

void resolve_pointers(unit *u) {
    const values kernels = kernels_that(u, NULL);
    resolve_calls(kernels.items, kernels.count);
}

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
    /* The checks and a debugger want the code as it was written. */
    if (!has_cpp(&p->options) || p->is_checked || (is_host(u->family) && p->options.level == 0))
        return;
    run_passes(u, "globaldce");
    change_list changes = {0};
    FOR_FUNCTIONS(f, u->module) {
        const bool is_kports = has_role(f, ROLE_KPORT) && !is_kernel(p, f);
        if (LLVMIsDeclaration(f))
            continue;
        /* Any may lead to a meeting, which must stay one place in the code. */
        change_flag(&changes, f, "convergent", true);
        change_flag(&changes, f, "nomerge", true);
        if (is_kports || is_kernel(p, f)) {
            change_flag(&changes, f, "alwaysinline", false);
            change_flag(&changes, f, "noinline", true);
        }
        if (is_kports)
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

void narrow_atomics(LLVMModuleRef module) {
    enum { BLOCK_SCOPE = 0 };
    FOR_FUNCTIONS(f, module)
        for (LLVMUseRef use = has_role(f, ROLE_ATOMIC) ? LLVMGetFirstUse(f) : NULL; use;
             use = LLVMGetNextUse(use)) {
            LLVMValueRef call = LLVMGetUser(use), origin = origin_of(LLVMGetOperand(call, 0));
            const unsigned last = LLVMGetNumArgOperands(call) - 1;
            if (LLVMIsAGlobalVariable(origin) ? is_shared_array(origin)
                                              : operation_called(origin) == OP_DYNAMIC_SHARED)
                LLVMSetOperand(call, last,
                               LLVMConstInt(LLVMTypeOf(LLVMGetOperand(call, last)), BLOCK_SCOPE, false));
        }
}

static bool is_library(const void *o, const char *file) {
    return is_library_file(o, file);
}

void report_failures(unit *u) {
    FOR_EACH(symbol, u->program->dead_symbols)
        if (find_global(u->module, *symbol))
            define_as_failure(find_global(u->module, *symbol));
    carry_failures(u->module, is_library, &u->program->options);
}
