// Gives a call that had no prototype, as after `int f();`, the type of its callee, so that LLVM takes it for
// a direct call.
// Expects: any IR.
// Leaves: a call of another type than its callee only where the arguments do not fit, which the analysis
// refuses.
#include "kportcc/ir/ir.hpp"
#include "passes.h"

using namespace llvm;
using namespace kport;

void adopt_prototypes(LLVMModuleRef module) {
    for (CallInst *call : all<CallInst>(module)) {
        const auto *callee = dyn_cast<Function>(call->getCalledOperand());
        if (callee && !callee->isVarArg() && call->getType() == callee->getReturnType() &&
            equal(call->args(), callee->args(), [](const Use &given, const Argument &wanted) {
                return given->getType() == wanted.getType();
            }))
            call->mutateFunctionType(callee->getFunctionType());
    }
}
