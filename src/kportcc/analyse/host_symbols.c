#include "host_symbols.h"

bool is_missing(LLVMValueRef global) {
    return LLVMIsDeclaration(global) && !starts_with(name_of(global), "llvm.") &&
           !has_role(global, ROLE_DETAIL) && !is_host_math(global);
}

void refuse_host_addresses(const program *p, LLVMValueRef global, place where) {
    values reached = reached_from(global);
    FOR_EACH(other, reached) {
        if (LLVMIsAFunction(*other)) {
            error_at(where,
                     "a device variable cannot point to the function '%s'; hold a number, and switch on it",
                     source_name(*other));
            return;
        }
        if (is_host_shared_array(*other))
            error_at(where, "a static table cannot point to '%s', which each block has its own of",
                     source_name(*other));
        else if (!find_variable(p, *other) && (!LLVMIsGlobalConstant(*other) || LLVMIsDeclaration(*other)))
            error_at(where,
                     "'%s' holds the address of '%s', which lives on the host; make that const, or "
                     "KP_DEVICE_GLOBAL",
                     source_name(global), source_name(*other));
    }
}
