// A struct that a kernel takes by value and indexes would be copied by each thread. If nothing writes the
// copy, this reads the argument where it lies. LLVM does so only for the first one.
#include "flatten.hpp"

#include <llvm/ADT/PostOrderIterator.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/IntrinsicInst.h>

using namespace llvm;

namespace kport {
namespace {

// Whether this is all that writes the variable, and nothing keeps its address.
bool is_only_write(const MemCpyInst &copy, AllocaInst &variable) {
    SmallVector<Value *> pointers{&variable};
    while (!pointers.empty())
        for (const Use &use : pointers.pop_back_val()->uses()) {
            User *user = use.getUser();
            if (isa<GetElementPtrInst>(user))
                pointers.push_back(user);
            else if (user != &copy && !isa<LoadInst, LifetimeIntrinsic>(user) &&
                     !(isa<MemCpyInst>(user) && use.getOperandNo() == 1))
                return false;
        }
    return true;
}

void read_in_place(MemCpyInst &copy) {
    int64_t offset = 0;
    auto *variable = dyn_cast<AllocaInst>(copy.getDest());
    auto *all =
        dyn_cast<Argument>(GetPointerBaseWithConstantOffset(copy.getSource(), offset, copy.getDataLayout()));
    if (!variable || !all || !all->hasNoAliasAttr() || !all->onlyReadsMemory() || copy.isVolatile() ||
        copy.getSourceAlign().valueOrOne() < variable->getAlign() || !is_only_write(copy, *variable))
        return;
    const std::optional<TypeSize> size = variable->getAllocationSize(copy.getDataLayout());
    if (!size || offset < 0 || static_cast<uint64_t>(offset) + *size > all->getDereferenceableBytes())
        return;
    copy.eraseFromParent();
    for (User *user : make_early_inc_range(variable->users()))
        if (isa<LifetimeIntrinsic>(user))
            cast<Instruction>(user)->eraseFromParent();
    IRBuilder<> b(variable->getParent(), variable->getParent()->getFirstNonPHIOrDbgOrAlloca());
    variable->replaceAllUsesWith(b.CreateInBoundsPtrAdd(all, b.getInt64(static_cast<uint64_t>(offset))));
    variable->eraseFromParent();
}

} // namespace

// A copy of a copy comes after it.
void read_arguments_in_place(Function &f) {
    SmallVector<MemCpyInst *> copies;
    for (BasicBlock *block : ReversePostOrderTraversal<Function *>(&f))
        for (Instruction &i : *block)
            if (auto *copy = dyn_cast<MemCpyInst>(&i))
                copies.push_back(copy);
    for (MemCpyInst *copy : copies)
        read_in_place(*copy);
}

} // namespace kport
