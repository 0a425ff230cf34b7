// Gives an error for each constant that clang has folded into no value, and forestall_folding() has not
// reached. An optimiser would take its line to be dead.
// Expects: the code as clang wrote it.
// Leaves: no poison in code that a kernel may run.
#include "kportcc/ir/unit.hpp"
#include "passes.h"

#include <llvm/ADT/SetVector.h>
#include <llvm/IR/Constants.h>

using namespace llvm;

namespace {

bool is_lost(const Use &operand) {
    const auto *constant = dyn_cast<Constant>(operand);
    if (!constant || constant->getType()->isAggregateType())
        return false;
    // clang builds vectors up from none.
    if (constant->getType()->isVectorTy())
        return !isa<InsertElementInst, ShuffleVectorInst>(operand.getUser()) &&
               constant->containsPoisonElement();
    return isa<PoisonValue>(constant);
}

// The first instruction that may run and uses such a thing, or null.
LLVMValueRef first_lost_value(LLVMValueRef function) {
    Function *f = dyn_cast<Function>(unwrap(function));
    SmallSetVector<BasicBlock *, 16> live;
    if (f && !f->isDeclaration())
        live.insert(&f->getEntryBlock());
    for (size_t next = 0; next < live.size(); next++) {
        const auto *branch = dyn_cast<BranchInst>(live[next]->getTerminator());
        const auto *known =
            branch && branch->isConditional() ? dyn_cast<ConstantInt>(branch->getCondition()) : nullptr;
        if (known)
            live.insert(branch->getSuccessor(known->isZero()));
        else
            live.insert_range(successors(live[next]));
    }
    for (BasicBlock *block : live)
        for (Instruction &i : *block)
            for (const Use &operand : i.operands())
                if (is_lost(operand) &&
                    (!isa<PHINode>(i) || live.contains(cast<PHINode>(i).getIncomingBlock(operand))))
                    return wrap(&i);
    return nullptr;
}

} // namespace

bool has_lost_values(LLVMModuleRef module) {
    return any_of(*unwrap(module), [](Function &f) { return first_lost_value(wrap(&f)); });
}

void refuse_lost_values(unit *u) {
    EXPECT(is_as_written(u->module));
    if (!has_lost_values(u->module))
        return;
    FOR_EACH(k, u->program->kernels) {
        const values reached = reached_from(find_kernel(u->module, k));
        FOR_EACH(function, reached)
            if (LLVMValueRef lost = first_lost_value(*function))
                error_at(place_in_ir(lost, place_in_ir(*function, k->place)),
                         "clang gives no value to a constant here, as when it is divided by zero or cast out "
                         "of range; put an operand in a variable that is not const");
    }
    stop_on_errors();
}
