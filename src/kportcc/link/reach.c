#include "link.h"

#include <string.h>

/* Without the number that linking gives to one of two static names. */
static const char *symbol_of(LLVMValueRef global) {
    return text_of("%.*s", (int)strcspn(name_of(global), "."), name_of(global));
}

static void add_started_variables(reach *found, LLVMValueRef initialiser, void *const *reached) {
    FOR_INSTRUCTIONS(i, initialiser) {
        const values named = globals_in(i);
        FOR_EACH(global, named)
            if (LLVMIsAGlobalVariable(*global) && !LLVMIsGlobalConstant(*global) && !is_in_set(reached, *global))
                PUSH(found->started_variables, symbol_of(*global));
    }
}

reach find_reach(program *p) {
    LLVMModuleRef module = link_sources(p, NATIVE_FAMILY, p->analysed);
    values roots = {0};
    FOR_EACH(k, p->kernels)
        PUSH(roots, find_kernel(module, k));
    FOR_EACH(v, p->variables)
        PUSH(roots, find_global(module, v->symbol));
    const values reached = reached_from_all(roots);
    reach found = {0};
    void *set = NULL;
    FOR_EACH(global, reached) {
        add_to_set(&set, *global);
        if (LLVMIsAFunction(*global) && !LLVMIsDeclaration(*global))
            PUSH(found.functions, (reached_function){symbol_of(*global), LLVMGetDebugLocLine(*global)});
    }
    FOR_FUNCTIONS(f, module)
        if (is_initialiser(f))
            add_started_variables(&found, f, &set);
    return found;
}
