// A roll call is a vote on which lanes are alive. No lane ends within a basic block, so one there is enough.
// Expects: any IR.
// Leaves: at most one roll call in each block.
#include "gpu.hpp"

#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/IntrinsicsNVPTX.h>
#include <llvm/IR/Module.h>

using namespace llvm;

namespace {

bool is_roll_call(const Instruction &i) {
    const auto *call = dyn_cast<IntrinsicInst>(&i);
    return call && call->getIntrinsicID() == Intrinsic::nvvm_vote_ballot_sync &&
           all_of(call->args(),
                  [](const Value *v) { return isa<Constant>(v) && cast<Constant>(v)->isAllOnesValue(); });
}

} // namespace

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
