/* Finds each kernel and device variable in the module of its source, so that later passes and the linker
 * can neither lose it nor confuse it with a static one of another source.
 * Expects: any IR.
 * Leaves: `pinned` filled in, with NULL for what has no code. None of those is local or can be dropped. */
#include "kportcc/front/frontend.h"
#include "kportcc/ir/unit.h"
#include "passes.h"

static LLVMValueRef defined_as(LLVMModuleRef module, const definition *d, const char *handle_name) {
    LLVMValueRef handle = LLVMGetNamedGlobal(module, handle_name);
    if (!handle)
        return find_global(module, d->symbol);
    LLVMValueRef global = without_casts(LLVMGetInitializer(handle));
    LLVMDeleteGlobal(handle);
    return global;
}

/* Gives it a name that linking leaves alone, and keeps any pass from dropping it. */
static void pin(const program *p, const source *s, LLVMValueRef global) {
    if (global && LLVMGetLinkage(global) == LLVMInternalLinkage) {
        /* The linker's own suffixes have no leading zero. */
        set_name(global, text_of("%s.0%td", name_of(global), s - p->options.sources.items));
        LLVMSetLinkage(global, LLVMExternalLinkage);
    } else if (global && LLVMGetLinkage(global) == LLVMLinkOnceODRLinkage) {
        LLVMSetLinkage(global, LLVMWeakODRLinkage);
    }
}

/* Two kernels may be one function, so all are found before any is renamed. */
void pin_definitions(unit *u) {
    const program *p = u->program;
    const source *first = p->options.sources.items;
    const LLVMModuleRef *modules = u->parts.items;
    FOR_EACH(k, p->kernels)
        PUSH(u->pinned, defined_as(modules[k->definition.source - first], &k->definition, kernel_handle(k)));
    FOR_EACH(v, p->variables)
        PUSH(u->pinned,
             defined_as(modules[v->definition.source - first], &v->definition, variable_handle(v)));
    const LLVMValueRef *next = u->pinned.items;
    FOR_EACH(k, p->kernels)
        pin(p, k->definition.source, *next++);
    FOR_EACH(v, p->variables)
        pin(p, v->definition.source, *next++);
}

bool are_definitions_pinned(const unit *u) {
    return u->pinned.count == u->program->kernels.count + u->program->variables.count;
}
