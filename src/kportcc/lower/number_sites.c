/* Gives each OP_SITE a number of its own that is like no mask, by which lanes tell that they are at the
 * same warp operation.
 * Expects: kport's helpers inlined, so that each use of one has its own site.
 * Leaves: no OP_SITE. */
#include "kportcc/ir/ir.h"
#include "lower.h"

void number_sites(LLVMModuleRef module) {
    LLVMValueRef site = function_for(module, OP_SITE);
    uint64_t number = UINT64_C(0xa5c396e100000000);
    for (LLVMUseRef use = site ? LLVMGetFirstUse(site) : NULL; use; use = LLVMGetNextUse(use)) {
        LLVMValueRef call = LLVMGetUser(use),
                     caller = LLVMGetBasicBlockParent(LLVMGetInstructionParent(call));
        EXPECT(is_outermost(caller) || !has_role(caller, ROLE_KPORT));
        LLVMReplaceAllUsesWith(call, LLVMConstInt(LLVMTypeOf(call), ++number, false));
    }
    erase_operation(module, OP_SITE);
}
