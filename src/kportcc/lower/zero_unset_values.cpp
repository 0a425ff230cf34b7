// Gives a value that is not set on some way a zero there. A driver's compiler would conclude that no thread
// takes that way.
// Expects: any IR.
// Leaves: no phi of numbers and no freeze with an undefined operand.
#include "kportcc/ir/ir.hpp"
#include "lower.h"

#include <llvm/IR/Constants.h>

using namespace llvm;
using namespace kport;

void zero_unset_values(LLVMModuleRef module) {
    // SPIR-V has no freeze.
    for (FreezeInst *frozen : all<FreezeInst>(module)) {
        auto *phi = dyn_cast<PHINode>(frozen->getOperand(0));
        for (Use &value : phi ? phi->incoming_values() : frozen->operands())
            if (isa<UndefValue>(value))
                value = Constant::getNullValue(value->getType());
    }
    for (PHINode *phi : all<PHINode>(module))
        for (Use &value : phi->incoming_values())
            if (isa<UndefValue>(value) && !phi->getType()->isPointerTy())
                value = Constant::getNullValue(phi->getType());
}
