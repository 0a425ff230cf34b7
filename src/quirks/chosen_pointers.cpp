// LLVM 22.1, SPIR-V: the back end guesses what each pointer points to from its uses, and may guess
// differently for a choice and for what it chooses between. The module is then invalid. We know of no report.
// A step of zero bytes on either side leaves it nothing to guess.
#include "shared/gpu.hpp"

using namespace llvm;
using namespace kport;

void choose_between_bytes(LLVMModuleRef module) {
    if (!quirk_is_on("chosen_pointers"))
        return;
    auto as_bytes = [](Value *pointer, BasicBlock::iterator before) {
        LLVMContext &context = pointer->getContext();
        return GetElementPtrInst::Create(Type::getInt8Ty(context), pointer,
                                         ConstantInt::get(Type::getInt64Ty(context), 0), "", before);
    };
    for (Instruction *choice : all<Instruction>(module)) {
        if (!isa<PHINode, SelectInst>(choice) || !choice->getType()->isPointerTy())
            continue;
        Value *chosen = as_bytes(choice, isa<PHINode>(choice) ? choice->getParent()->getFirstInsertionPt()
                                                              : std::next(choice->getIterator()));
        choice->replaceUsesWithIf(chosen, [&](Use &use) { return use.getUser() != chosen; });
        if (auto *phi = dyn_cast<PHINode>(choice))
            for (BasicBlock *from : phi->blocks())
                phi->setIncomingValueForBlock(from, as_bytes(phi->getIncomingValueForBlock(from),
                                                             from->getTerminator()->getIterator()));
        else
            for (Use &option : drop_begin(choice->operands()))
                option = as_bytes(option, choice->getIterator());
    }
}
