/* Ends the build if code calls a function that nobody has supplied. A driver would find out only when it
 * loads the image.
 * Expects: any IR.
 * Leaves: the module as it was, where all that is called is defined or an intrinsic. */
#include "gpu.h"
#include "kportcc/base/process.h"

void refuse_undefined(unit *u) {
    FOR_FUNCTIONS(f, u->module)
        if (LLVMIsDeclaration(f) && LLVMGetFirstUse(f) && !starts_with(name_of(f), "llvm."))
            fail_inside(text_of("%s has no function '%s'", u->target->name, name_of(f)));
}
