// Replaces each OP_CURRENT with the kp_acc that its kernel is offered. CUDA's functions take none, nor does
// the code that passes add.
// Expects: pointers resolved, and an OP_OFFER before each call of a kernel.
// Leaves: one more parameter in each function that led to an OP_CURRENT, and no call of that.
#include "kportcc/ir/ir.hpp"
#include "kportcc/ir/parameters.hpp"
#include "kportcc/link/passes.h"
#include "lower.h"

using namespace llvm;
using namespace kport;

void hand_down_acc(LLVMModuleRef module) {
    EXPECT(are_pointers_resolved(module));
    Function *current = kport::function_for(unwrap(module), OP_CURRENT);
    if (!current)
        return;
    add_parameter_for(*current, current->getReturnType(),
                      [](CallInst &call) { return offer_before(call)->getArgOperand(0); });
    for (User *user : make_early_inc_range(current->users())) {
        auto *call = cast<CallInst>(user);
        call->replaceAllUsesWith(last_parameter(*call->getFunction()));
        call->eraseFromParent();
    }
}
