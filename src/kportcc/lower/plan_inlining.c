/* Chooses what is inlined into the entries. All that touches kport is, so that the kp_acc stays out of
 * memory. In a checked image all else is too, so that each pointer's origin is in sight. Where that would
 * multiply a kernel's size, its larger helpers stay apart, except those that lead to a barrier or to
 * shared memory.
 * Expects: pointers resolved, so that it sees each call.
 * Leaves: `alwaysinline` on what it has chosen, and `noinline` on what stays apart. */
#include "kportcc/ir/unit.h"
#include "kportcc/link/passes.h"
#include "lower.h"

#include <search.h>

/* In instructions, before any optimisation. */
enum { LARGE_KERNEL = 30000, LARGE_HELPER = 300, MOST_IN_KERNEL = 2000000 };

static const char apart_mark[] = "kport-apart";

typedef struct summary {
    LLVMValueRef function;
    bool is_wanted, is_needed; /* inline */
    uint64_t size;             /* with all that may be inlined into it */
} summary;

typedef struct planner {
    const program *p;
    void *summaries;
    bool saves_space;
} planner;

static int compare(const void *left, const void *right) {
    const summary *a = left, *b = right;
    return (a->function > b->function) - (a->function < b->function);
}

static bool belongs_in_entry(LLVMValueRef global) {
    return facts_of(operation_of(global))->stays_in_entry || is_shared_array(global);
}

static bool is_foreign_to_spirv(LLVMTypeRef type) {
    if (LLVMGetTypeKind(type) != LLVMVectorTypeKind)
        return is_odd_integer(type);
    const unsigned count = LLVMGetVectorSize(type);
    return count < 2 || (count > 4 && count != 8 && count != 16);
}

static bool has_odd_signature(LLVMValueRef function) {
    LLVMTypeRef type = LLVMGlobalGetValueType(function);
    bool found = LLVMIsFunctionVarArg(type) || is_foreign_to_spirv(LLVMGetReturnType(type));
    for (unsigned n = 0; n < LLVMCountParams(function); n++)
        found |= is_foreign_to_spirv(LLVMTypeOf(LLVMGetParam(function, n)));
    return found;
}

static bool stays_apart(const planner *plan, const summary *s) {
    LLVMUseRef use = LLVMGetFirstUse(s->function);
    return plan->saves_space && !s->is_needed && s->size > LARGE_HELPER && use && LLVMGetNextUse(use) &&
           !has_role(s->function, ROLE_KPORT) && !is_kernel(plan->p, s->function) &&
           !has_odd_signature(s->function);
}

static const summary *summarise(planner *plan, LLVMValueRef function) {
    summary *const *known =
        (summary *const *)tfind(&(summary){.function = function}, &plan->summaries, compare);
    if (known)
        return *known;
    summary *s = allocate(1, sizeof *s);
    *s = (summary){function,
                   plan->p->is_checked || has_role(function, ROLE_KPORT) || is_kernel(plan->p, function) ||
                       has_flag(function, "alwaysinline") || has_odd_signature(function),
                   belongs_in_entry(function), 0};
    if (!tsearch(s, &plan->summaries, compare))
        die("out of memory");
    FOR_INSTRUCTIONS(i, function) {
        s->size++;
        values named = globals_in(i);
        FOR_EACH(global, named) {
            const summary *callee = LLVMIsAFunction(*global) ? summarise(plan, *global) : NULL;
            s->is_needed |= callee ? callee->is_needed : belongs_in_entry(*global);
            s->is_wanted |=
                s->is_needed || (callee ? callee->is_wanted : find_variable(plan->p, *global) != NULL);
            if (callee && !stays_apart(plan, callee) && s->size <= MOST_IN_KERNEL)
                s->size += callee->size;
        }
    }
    return s;
}

static uint64_t size_of_kernel(planner *plan, LLVMModuleRef module, const kernel *k) {
    LLVMValueRef function = find_kernel(module, k);
    return function ? summarise(plan, function)->size : 0;
}

void plan_inlining(unit *u) {
    const program *p = u->program;
    LLVMModuleRef module = u->module;
    EXPECT(are_pointers_resolved(module));
    planner whole = {p, NULL, false}, thrifty = {p, NULL, true};
    values large = {0};
    FOR_EACH(k, p->kernels) {
        if (size_of_kernel(&whole, module, k) <= LARGE_KERNEL)
            continue;
        PUSH(large, find_kernel(module, k));
        if (size_of_kernel(&thrifty, module, k) > MOST_IN_KERNEL)
            error_at(k->place,
                     "kernel '%s' has over %d instructions, since each way to a barrier, a warp operation or "
                     "KP_SHARED gets a copy of its own; call such helpers from fewer places",
                     k->spec.name, MOST_IN_KERNEL);
    }
    stop_on_errors();
    FOR_FUNCTIONS(f, module)
        if (!LLVMIsDeclaration(f) && !is_outermost(f) && !has_role(f, ROLE_SELDOM) &&
            summarise(&whole, f)->is_wanted) {
            clear_flag(f, WHOLE_FUNCTION, "optnone");
            clear_flag(f, WHOLE_FUNCTION, "noinline");
            set_flag(f, "alwaysinline");
        }
    values helpers = reached_from_all(large);
    FOR_EACH(f, helpers)
        if (LLVMIsAFunction(*f) && stays_apart(&thrifty, summarise(&thrifty, *f))) {
            clear_flag(*f, WHOLE_FUNCTION, "alwaysinline");
            set_flag(*f, "noinline");
            if (summarise(&thrifty, *f)->is_wanted)
                set_attribute(*f, apart_mark, "");
        }
}

bool is_apart(LLVMValueRef function) {
    return LLVMGetStringAttributeAtIndex(function, WHOLE_FUNCTION, apart_mark, sizeof apart_mark - 1) != NULL;
}
