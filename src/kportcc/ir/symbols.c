#include "symbols.h"

#include <string.h>

const char *entry_symbol(const kernel *k, kp_entry_kind kind) {
    return symbol_in_role(kind == KP_ENTRY_SIMPLE ? ROLE_SIMPLE_ENTRY : ROLE_GENERAL_ENTRY, k->spec.name);
}

LLVMValueRef find_entry(LLVMModuleRef module, const kernel *k, kp_entry_kind kind) {
    return LLVMGetNamedFunction(module, entry_symbol(k, kind));
}

void drop_kernel(LLVMModuleRef module, const kernel *k) {
    for (kp_entry_kind kind = KP_ENTRY_GENERAL; kind <= KP_ENTRY_SIMPLE; kind++)
        if (find_entry(module, k, kind))
            LLVMDeleteFunction(find_entry(module, k, kind));
}

LLVMValueRef find_kernel(LLVMModuleRef module, const kernel *k) {
    return LLVMGetNamedFunction(module, k->symbol);
}

bool is_kernel(const program *p, LLVMValueRef function) {
    FOR_EACH(k, p->kernels)
        if (!strcmp(k->symbol, name_of(function)))
            return true;
    return false;
}

const variable *find_variable(const program *p, LLVMValueRef global) {
    FOR_EACH(v, p->variables)
        if (!strcmp(v->symbol, name_of(global)))
            return v;
    return NULL;
}

void drop_fiber(LLVMModuleRef module, const kernel *k) {
    LLVMValueRef fiber = LLVMGetNamedFunction(module, symbol_in_role(ROLE_FIBER, k->spec.name));
    if (!fiber)
        return;
    LLVMReplaceAllUsesWith(fiber, LLVMConstNull(LLVMTypeOf(fiber)));
    LLVMDeleteFunction(fiber);
}
