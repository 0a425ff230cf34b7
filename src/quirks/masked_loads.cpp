// LLVM 22.1, InstCombine: it folds a select into a masked load by loading anew at the select, so after any
// store in between (llvm 215453).
// It spares a load with a second use, so each has one while it runs. The fold is then made here, in place.
#include "shared/list.hpp"

#include <llvm/IR/Dominators.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/PatternMatch.h>

using namespace llvm;
using namespace PatternMatch;

namespace kport {
namespace {

constexpr unsigned mask_operand = 1, fallback_operand = 2;

void fold_select(Value *loaded, const DominatorTree &dominators) {
    auto *load = dyn_cast<IntrinsicInst>(loaded);
    if (!load || load->getIntrinsicID() != Intrinsic::masked_load || !load->hasOneUse())
        return;
    Instruction *select = load->user_back();
    Value *fallback = nullptr;
    if (!match(select, m_Select(m_Specific(load->getArgOperand(mask_operand)), m_Specific(load),
                                m_Value(fallback))) ||
        !dominators.dominates(fallback, load))
        return;
    load->setArgOperand(fallback_operand, fallback);
    load->dropUBImplyingAttrsAndMetadata();
    load->dropPoisonGeneratingAnnotations();
    select->replaceAllUsesWith(load);
    select->eraseFromParent();
}

} // namespace

bool pin_masked_loads(Function &f, FunctionAnalysisManager &) {
    bool has_changed = false;
    for (Instruction &i : instructions(f))
        if (match(&i, m_Intrinsic<Intrinsic::masked_load>()) && !i.use_empty()) {
            IRBuilder<>(i.getNextNode()).CreateIntrinsic(Intrinsic::fake_use, ArrayRef<Value *>(&i));
            has_changed = true;
        }
    return has_changed;
}

bool release_masked_loads(Function &f, FunctionAnalysisManager &analyses) {
    SmallVector<IntrinsicInst *> pins;
    for (Instruction &i : instructions(f))
        if (match(&i, m_Intrinsic<Intrinsic::fake_use>()))
            pins.push_back(cast<IntrinsicInst>(&i));
    for (IntrinsicInst *pin : pins) {
        Value *loaded = pin->getArgOperand(0);
        pin->eraseFromParent();
        fold_select(loaded, analyses.getResult<DominatorTreeAnalysis>(f));
    }
    return !pins.empty();
}

} // namespace kport
