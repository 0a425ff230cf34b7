#include "analysis.h"
#include "lowering.h"

#include <string.h>

static const kp_entry_kind kinds[] = {KP_ENTRY_SIMPLE, KP_ENTRY_GENERAL};

LLVMValueRef find_entry(LLVMModuleRef module, const kernel *k, kp_entry_kind kind) {
    return LLVMGetNamedFunction(module, entry_symbol(k, kind));
}

void drop_kernel(LLVMModuleRef module, const kernel *k) {
    for (size_t i = 0; i < COUNT(kinds); i++)
        if (find_entry(module, k, kinds[i]))
            LLVMDeleteFunction(find_entry(module, k, kinds[i]));
}

bool is_entry(LLVMValueRef function) {
    return starts_with(name_of(function), "kp_simple_") || starts_with(name_of(function), "kp_general_") ||
           starts_with(name_of(function), "kp_fiber_");
}

static void forget_source(LLVMModuleRef module) {
    static const char *const lists[] = {"llvm.global.annotations", "llvm.used", "llvm.compiler.used",
                                        "llvm.global_ctors", "llvm.global_dtors"};
    for (size_t i = 0; i < COUNT(lists); i++)
        if (LLVMGetNamedGlobal(module, lists[i]))
            LLVMDeleteGlobal(LLVMGetNamedGlobal(module, lists[i]));
    LLVMSetModuleIdentifier(module, "kport", strlen("kport"));
    LLVMSetSourceFileName(module, "kport", strlen("kport"));
    LLVMSetModuleInlineAsm2(module, "", 0);
}

static void make_internal(LLVMValueRef global) {
    if (LLVMIsDeclaration(global) || LLVMGetLinkage(global) == LLVMPrivateLinkage)
        return;
    LLVMSetVisibility(global, LLVMDefaultVisibility);
    LLVMSetLinkage(global, LLVMInternalLinkage);
}

/* With `restrict`, LLVM takes a barrier to leave the memory alone, and drops the load after it. */
static void strip_restrict(LLVMModuleRef module, const kernel *k) {
    for (size_t i = 0; i < COUNT(kinds); i++) {
        values reached = reached_from(find_entry(module, k, kinds[i]));
        FOR_EACH(f, reached)
            for (unsigned n = 0; LLVMIsAFunction(*f) && n < LLVMCountParams(*f); n++)
                clear_flag(*f, n + 1, "noalias");
    }
}

/* The kp_acc stays out of memory, and bind.c finds each use, only if all of this is inside an entry. */
static bool must_inline(const program *p, LLVMValueRef function) {
    if (is_entry(function) || starts_with(name_of(function), "kp_split_") ||
        starts_with(name_of(function), "kp_whole_") || LLVMIsDeclaration(function))
        return false;
    /* Then each pointer's origin is in sight, and each way to a barrier is a place of its own. */
    if (p->is_checked)
        return true;
    FOR_EACH(k, p->kernels)
        if (!strcmp(k->spec.name, name_of(function)))
            return true;
    values reached = reached_from(function);
    FOR_EACH(global, reached)
        if (starts_with(name_of(*global), "kp_") || strstr(name_of(*global), ".kp_detail_shared_") ||
            find_variable(p, *global))
            return true;
    return false;
}

static bool calls_math(const program *p, LLVMModuleRef module) {
    FOR_EACH(k, p->kernels) {
        values reached = reached_from(find_entry(module, k, KP_ENTRY_GENERAL));
        FOR_EACH(global, reached)
            if (starts_with(name_of(*global), "_Z") && LLVMIsDeclaration(*global))
                return true;
    }
    return false;
}

void prepare_module(const program *p, LLVMModuleRef module, target_family family) {
    forget_source(module);
    FOR_EACH(k, p->kernels)
        if (k->threads_talk || p->is_checked)
            strip_restrict(module, k);
    FOR_FUNCTIONS(f, module)
        if (must_inline(p, f)) {
            clear_flag(f, WHOLE_FUNCTION, "optnone");
            clear_flag(f, WHOLE_FUNCTION, "noinline");
            set_flag(f, "alwaysinline");
        }
    mend_math(module);
    if ((family == FAMILY_PTX || family == FAMILY_AMD) && calls_math(p, module))
        link_libclc(module, family);
    FOR_FUNCTIONS(f, module)
        if (!is_entry(f))
            make_internal(f);
    FOR_GLOBALS(g, module)
        make_internal(g);
    /* At -O0 a debugger wants each variable in memory; otherwise less is left to inline many times. */
    bool tidies = p->options.level > 0 || !is_host(family);
    /* The checks must see a struct copied whole, or they would mind its padding. */
    run_passes(module, NULL,
               p->is_checked ? "globaldce,always-inline,globaldce,function(mem2reg)"
               : tidies      ? "globaldce,function(sroa),always-inline,globaldce"
                             : "globaldce,always-inline,globaldce");
    if (p->is_checked)
        add_checks(p, module);
    bind_variables(p, module);
    if (is_host(family))
        split_kernels(p, module);
    run_passes(module, NULL, "globaldce");
}
