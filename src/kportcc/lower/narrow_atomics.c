/* Gives an atomic on shared memory the block's scope, which is all that it needs, and on a CPU is free.
 * Expects: pointers resolved.
 * Leaves: that scope in each call of an atomic whose address plainly lies in shared memory. */
#include "kportcc/ir/origins.h"
#include "kportcc/link/passes.h"
#include "lower.h"

void narrow_atomics(LLVMModuleRef module) {
    enum { BLOCK_SCOPE = 0 };
    EXPECT(are_pointers_resolved(module));
    FOR_FUNCTIONS(f, module)
        for (LLVMUseRef use = has_role(f, ROLE_ATOMIC) ? LLVMGetFirstUse(f) : NULL; use;
             use = LLVMGetNextUse(use)) {
            LLVMValueRef call = LLVMGetUser(use), origin = origin_of(LLVMGetOperand(call, 0));
            const unsigned last = LLVMGetNumArgOperands(call) - 1;
            if (LLVMIsAGlobalVariable(origin) ? is_shared_array(origin)
                                              : operation_called(origin) == OP_DYNAMIC_SHARED)
                LLVMSetOperand(call, last,
                               LLVMConstInt(LLVMTypeOf(LLVMGetOperand(call, last)), BLOCK_SCOPE, false));
        }
}
