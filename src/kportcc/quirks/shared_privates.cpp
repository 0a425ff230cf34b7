// Intel's CPU runtime 2026.2, its vectoriser. Sixteen threads get the result of one: in the vector form of a
// function that stays out of line, a variable can lose its copy for each lane if a branch depends on its
// address, as an assertion of its alignment does. The address goes through memory instead, where that
// vectoriser follows it.
#include "list.hpp"

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>

using namespace llvm;

namespace kport {
namespace {

// The runtime inlines too, so a parameter or a stored pointer may turn out to be a variable's address.
bool may_be_private(const Value *pointer) {
    constexpr unsigned in_private = 0, in_generic = 4;
    return is_contained({in_private, in_generic},
                        getUnderlyingObject(pointer, 0)->getType()->getPointerAddressSpace());
}

} // namespace

bool hide_private_addresses(Function &f) {
    if (f.getCallingConv() == CallingConv::SPIR_KERNEL)
        return false;
    Value *slot = nullptr;
    for (Instruction &i : make_early_inc_range(instructions(f))) {
        if (!isa<PtrToIntInst>(i) || !may_be_private(i.getOperand(0)))
            continue;
        IRBuilder<> b(&i);
        slot = slot ? slot : IRBuilder<>(&f.getEntryBlock().front()).CreateAlloca(b.getInt64Ty());
        b.CreateStore(i.getOperand(0), slot, true);
        i.replaceAllUsesWith(b.CreateTrunc(b.CreateLoad(b.getInt64Ty(), slot, true), i.getType()));
        i.eraseFromParent();
    }
    return slot != nullptr;
}

} // namespace kport
