// Works an index such as `row * n + i` out in 64 bits, where C lets it not overflow. It then keeps its stride
// for sure, and no vector has to test whether it wraps.
// Expects: any IR.
// Leaves: in the loops that may get vectors, no extension of a sum with a stride that has that promise.
#include "cpu.hpp"
#include "lanes/body.hpp"

#include <llvm/IR/PatternMatch.h>
#include <llvm/Transforms/Utils/LoopSimplify.h>

using namespace llvm;
using namespace llvm::PatternMatch;
using namespace kport;

namespace {

constexpr unsigned any_width = 8, deepest_sum = 8;

// LLVM merges the shifts of `array[i / 32]`, which hides that a warp's lanes agree.
void separate_shifts(Instruction &i) {
    Value *number = nullptr;
    const APInt *gap = nullptr, *mask = nullptr;
    if (!match(&i, m_And(m_LShr(m_Value(number), m_APInt(gap)), m_APInt(mask))) || (*mask)[0] ||
        gap->getLimitedValue(64) + mask->countr_zero() >= mask->getBitWidth())
        return;
    IRBuilder<> b(&i);
    const unsigned zeros = mask->countr_zero();
    i.replaceAllUsesWith(b.CreateShl(
        b.CreateAnd(b.CreateLShr(number, gap->getZExtValue() + zeros), mask->lshr(zeros)), zeros));
}

class Widener {
  public:
    explicit Widener(const Body &analysed) : loop(analysed.flow.loop), shapes(analysed, any_width) {}

    void run() {
        SmallVector<Instruction *> extensions;
        for (BasicBlock *block : loop.blocks())
            for (Instruction &i : *block)
                if (isa<SExtInst, ZExtInst>(i) && i.getType()->isIntegerTy(64) &&
                    has_parts(i.getOperand(0), is_signed(i)) &&
                    any_of(i.users(), IsaPred<GetElementPtrInst, BinaryOperator>))
                    extensions.push_back(&i);
        for (Instruction *i : extensions)
            i->replaceAllUsesWith(wide(i->getOperand(0), is_signed(*i), deepest_sum));
    }

  private:
    const Loop &loop;
    const Shapes shapes;
    DenseMap<std::pair<Value *, unsigned>, Value *> known;

    static bool is_signed(const Instruction &extension) {
        const auto *sum = dyn_cast<OverflowingBinaryOperator>(extension.getOperand(0));
        return isa<SExtInst>(extension) || (extension.hasNonNeg() && (!sum || sum->hasNoSignedWrap()));
    }

    bool has_parts(Value *narrow, bool with_sign) const {
        if (shapes[narrow].varies || !shapes[narrow].stride)
            return false;
        if (const auto *cut = dyn_cast<TruncInst>(narrow))
            return cut->getSrcTy()->isIntegerTy(64) &&
                   (with_sign ? cut->hasNoSignedWrap() : cut->hasNoUnsignedWrap());
        const auto *sum = dyn_cast<OverflowingBinaryOperator>(narrow);
        return sum ? with_sign ? sum->hasNoSignedWrap() : sum->hasNoUnsignedWrap()
                   : match(narrow, m_DisjointOr(m_Value(), m_Value()));
    }

    Value *wide(Value *narrow, bool with_sign, unsigned depth) {
        if (Value *found = known.lookup({narrow, with_sign}))
            return found;
        auto *i = dyn_cast<Instruction>(narrow);
        IRBuilder<> b(loop.getLoopPreheader()->getTerminator());
        if (const auto after = i && loop.contains(i) ? i->getInsertionPointAfterDef() : std::nullopt)
            b.SetInsertPoint(*after);
        Value *result = nullptr;
        if (!depth || !has_parts(narrow, with_sign)) {
            result = b.CreateIntCast(narrow, b.getInt64Ty(), with_sign);
        } else if (isa<TruncInst>(i)) {
            result = i->getOperand(0);
        } else {
            Value *left = wide(i->getOperand(0), with_sign, depth - 1),
                  *right = wide(i->getOperand(1), with_sign, depth - 1);
            result = b.CreateBinOp(i->getOpcode() == Instruction::Or ? Instruction::Add
                                                                     : cast<BinaryOperator>(i)->getOpcode(),
                                   left, right);
        }
        return known[{narrow, with_sign}] = result;
    }
};

} // namespace

void widen_indices(unit *u) {
    Machine machine{};
    machine.is_wanted = wants_vectors(*u);
    FunctionAnalysisManager analyses;
    register_analyses(analyses);
    for (Function &f : *unwrap(u->module)) {
        if (f.isDeclaration() || !machine.is_wanted)
            continue;
        auto &loops = analyses.getResult<LoopAnalysis>(f);
        SmallVector<Loop *> candidates = loops.getLoopsInPreorder();
        erase_if(candidates, [&](Loop *loop) { return !is_candidate(*loop, machine); });
        for (Loop *loop : candidates)
            simplifyLoop(loop, &analyses.getResult<DominatorTreeAnalysis>(f), &loops, nullptr, nullptr,
                         nullptr, false);
        for (const Loop *loop : candidates)
            for (BasicBlock *block : loop->blocks())
                for_each(*block, separate_shifts);
        for (Loop *loop : candidates)
            if (std::optional<Body> body; !examine(*loop, analyses, machine, body).reason && body)
                Widener(*body).run();
        analyses.clear();
        if (!candidates.empty())
            run_on(f, "dce");
    }
}
