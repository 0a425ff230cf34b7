// LLVM 22.1, wherever the target has a minimum of floats: it selects `x < 0 ? x : 0` as that, which is -0 for
// an `x` of -0. We know of no report. Where two zeros could come out otherwise, the comparison gets a frozen
// copy of an operand, and so no longer looks like part of a minimum or a maximum.
#include "shared/list.hpp"

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/Support/KnownFPClass.h>

using namespace llvm;

namespace kport {
namespace {

// Of two zeros, a minimum gives -0 and a maximum +0. The select gives the arm that equal operands choose.
bool may_give_other_zero(SelectInst &select, const FCmpInst &test) {
    Value *left = nullptr, *right = nullptr;
    const SelectPatternFlavor kind = matchSelectPattern(&select, left, right).Flavor;
    if (kind != SPF_FMINNUM && kind != SPF_FMAXNUM)
        return false;
    const auto may_be = [&](const Value *arm, FPClassTest zero) {
        return !computeKnownFPClass(arm, select.getDataLayout()).isKnownNever(zero);
    };
    const unsigned chosen = test.getPredicate() & FCmpInst::FCMP_OEQ ? 1 : 2;
    return may_be(select.getOperand(chosen), kind == SPF_FMINNUM ? fcPosZero : fcNegZero) &&
           may_be(select.getOperand(3 - chosen), kind == SPF_FMINNUM ? fcNegZero : fcPosZero);
}

} // namespace

bool tell_zeros_apart(Function &f) {
    bool has_changed = false;
    for (Instruction &i : instructions(f)) {
        auto *select = dyn_cast<SelectInst>(&i);
        auto *test = select ? dyn_cast<FCmpInst>(select->getCondition()) : nullptr;
        if (!test || !may_give_other_zero(*select, *test))
            continue;
        Use &varying = test->getOperandUse(isa<Constant>(test->getOperand(0)));
        varying.set(IRBuilder<>(test).CreateFreeze(varying));
        has_changed = true;
    }
    return has_changed;
}

} // namespace kport
