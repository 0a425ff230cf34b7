// LLVM 22.1, also in Intel's OpenCL runtime: it works out fdim() of two equal infinite constants as NaN, not
// 0. We know of no report in LLVM's tracker. Equal arguments give 0 without the call's result.
#include "shared/list.hpp"

#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>

using namespace llvm;

namespace kport {

bool zero_equal_differences(Function &f) {
    constexpr StringRef names[] = {"fdim", "fdimf", "_Z4fdimdd", "_Z4fdimff"};
    SmallVector<CallInst *> calls;
    for (Instruction &i : instructions(f))
        if (auto *call = dyn_cast<CallInst>(&i);
            call && call->getCalledFunction() && call->getCalledFunction()->isDeclaration() &&
            is_contained(names, call->getCalledFunction()->getName()) && call->arg_size() == 2 &&
            call->getType()->isFloatingPointTy())
            calls.push_back(call);
    for (CallInst *call : calls) {
        IRBuilder<> b(call);
        call->replaceAllUsesWith(
            b.CreateSelect(b.CreateFCmpOEQ(call->getArgOperand(0), call->getArgOperand(1)),
                           ConstantFP::getZero(call->getType()), b.Insert(call->clone())));
        call->eraseFromParent();
    }
    return !calls.empty();
}

} // namespace kport
