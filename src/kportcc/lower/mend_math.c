#include "lower.h"

void mend_math(LLVMModuleRef module) {
    FOR_FUNCTIONS(mend, module) {
        LLVMValueRef original =
            has_role(mend, ROLE_MEND) ? LLVMGetNamedFunction(module, subject_of(mend, ROLE_MEND)) : NULL;
        if (!original)
            continue;
        LLVMReplaceAllUsesWith(original, mend);
        FOR_INSTRUCTIONS(i, mend)
            if (callee_of(i) == mend)
                LLVMSetOperand(i, (unsigned)LLVMGetNumOperands(i) - 1, original);
    }
}
