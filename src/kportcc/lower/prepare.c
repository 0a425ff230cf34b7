#include "kportcc/analyse/analysis.h"
#include "lower.h"
#include "lowering.h"

#include <llvm-c/DebugInfo.h>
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

static bool calls_math(const program *p, LLVMModuleRef module) {
    FOR_EACH(k, p->kernels) {
        values reached = reached_from(find_entry(module, k, KP_ENTRY_GENERAL));
        FOR_EACH(global, reached)
            if (starts_with(name_of(*global), "_Z") && LLVMIsDeclaration(*global))
                return true;
    }
    return false;
}

static void link_math(const program *p, LLVMModuleRef module, target_family family) {
    mend_math(module);
    if ((family == FAMILY_PTX || family == FAMILY_AMD) && calls_math(p, module))
        link_libclc(module, family);
}

static void inline_into_entries(const program *p, LLVMModuleRef module, target_family family) {
    FOR_FUNCTIONS(f, module)
        if (!is_entry(f) && strcmp(name_of(f), "kp_detail_guard_index") != 0)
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
    connect_apart(p, module);
}

kp_blob_tables prepare_module(program *p, LLVMModuleRef module, target_family family) {
    forget_source(module);
    if (!is_host(family)) {
        route_builtin_math(module);
        refuse_outside_subset(p, module, family);
        LLVMStripModuleDebugInfo(module);
    }
    FOR_EACH(k, p->kernels)
        if (k->threads_talk || p->is_checked)
            strip_restrict(module, k);
    expand_shared_initialisers(module);
    kp_blob_tables tables = move_tables(p, module, family);
    plan_inlining(p, module);
    lower_halves(module);
    if (!is_host(family))
        lower_memory_calls(module);
    if (family == FAMILY_SPIRV)
        lower_long_fills(module);
    link_math(p, module, family);
    inline_into_entries(p, module, family);
    if (p->is_checked)
        add_checks(module);
    bind_variables(p, module);
    if (is_host(family))
        split_kernels(p, module, family);
    else
        settle_kernels(p, module, family);
    run_passes(module, NULL, "globaldce");
    return tables;
}
