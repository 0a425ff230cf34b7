/* Gives an error for a kernel that has no code, as an `inline` function in C. Here the analysis also stops
 * for the errors so far.
 * Expects: any IR.
 * Leaves: a function with a body for each kernel. */
#include "kportcc/ir/unit.h"
#include "passes.h"

void require_code(unit *u) {
    FOR_EACH(k, u->program->kernels) {
        LLVMValueRef function = find_kernel(u->module, k);
        if (!function || LLVMIsDeclaration(function))
            error_at(k->place, "kernel '%s' gives no code; take `inline` away", k->spec.name);
    }
    stop_on_errors();
}
