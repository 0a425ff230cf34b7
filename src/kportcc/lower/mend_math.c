/* Puts the functions of <kport/kernel/math> between the calls and the math library, where that is wrong or
 * slow.
 * Expects: the library not yet linked, whose own calls must stay.
 * Leaves: a call of such a library function only in its mend. */
#include "kportcc/ir/ir.h"
#include "lower.h"

void mend_math(LLVMModuleRef module) {
    FOR_FUNCTIONS(mend, module) {
        LLVMValueRef original =
            has_role(mend, ROLE_MEND) ? LLVMGetNamedFunction(module, subject_of(mend, ROLE_MEND)) : NULL;
        if (!original)
            continue;
        EXPECT(LLVMIsDeclaration(original));
        LLVMReplaceAllUsesWith(original, mend);
        FOR_INSTRUCTIONS(i, mend)
            if (callee_of(i) == mend)
                LLVMSetOperand(i, (unsigned)LLVMGetNumOperands(i) - 1, original);
    }
}
