// What makes PTX as lean as nvcc's.
#include "kportcc/ir/ir.hpp"
#include "rewrites.h"

#include <llvm/ADT/SetVector.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/IntrinsicsNVPTX.h>
#include <llvm/IR/ReplaceConstant.h>

using namespace llvm;

namespace {

enum { CONSTANT_SPACE = 4 };

// So its address is neither stored nor compared, and a copy of it would do as well.
bool is_only_read(GlobalVariable &variable) {
    SmallSetVector<Value *, 16> pointers;
    pointers.insert(&variable);
    for (size_t next = 0; next < pointers.size(); next++)
        for (const Use &use : pointers[next]->uses()) {
            User *user = use.getUser();
            const auto *copy = dyn_cast<MemTransferInst>(user);
            const auto *load = dyn_cast<LoadInst>(user);
            if (isa<GEPOperator, AddrSpaceCastOperator, PHINode, SelectInst>(user))
                pointers.insert(user);
            else if (copy ? &use != &copy->getRawSourceUse() : !load || !load->isSimple())
                return false;
        }
    return true;
}

bool is_roll_call(const Instruction &i) {
    const auto *call = dyn_cast<IntrinsicInst>(&i);
    return call && call->getIntrinsicID() == Intrinsic::nvvm_vote_ballot_sync &&
           all_of(call->args(),
                  [](const Value *v) { return isa<Constant>(v) && cast<Constant>(v)->isAllOnesValue(); });
}

} // namespace

bool read_from_constant_bank(LLVMValueRef global, const char *symbol) {
    auto &variable = *unwrap<GlobalVariable>(global);
    variable.removeDeadConstantUsers();
    if (variable.use_empty() || !is_only_read(variable))
        return false;
    Type *type = variable.getValueType();
    auto *copy = new GlobalVariable(*variable.getParent(), type, false, GlobalValue::ExternalLinkage,
                                    Constant::getNullValue(type), symbol, nullptr,
                                    GlobalValue::NotThreadLocal, CONSTANT_SPACE, true);
    copy->setAlignment(variable.getAlign());
    convertUsersOfConstantsToInstructions(&variable);
    variable.replaceUsesWithIf(ConstantExpr::getPointerCast(copy, variable.getType()), [](const Use &use) {
        return has_role(wrap(cast<Instruction>(use.getUser())->getFunction()), ROLE_SIMPLE_ENTRY);
    });
    return true;
}

void share_roll_calls(LLVMModuleRef module) {
    for (Function &f : *unwrap(module))
        for (BasicBlock &block : f) {
            Instruction *first = nullptr;
            for (Instruction &i : make_early_inc_range(make_filter_range(block, is_roll_call))) {
                if (!first) {
                    first = &i;
                    continue;
                }
                i.replaceAllUsesWith(first);
                i.eraseFromParent();
            }
        }
}
