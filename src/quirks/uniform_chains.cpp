// LLVM 22.1, loop vectoriser: vputils::isSingleScalar walks every path through the values that all lanes
// share, so its time doubles with each step of `r = (r + x[1] / r) / 2`. We know of no report.
// It stops at a freeze, which makes no code. One goes wherever the paths have become many.
#include "shared/list.hpp"

#include <llvm/Analysis/LoopInfo.h>
#include <llvm/Analysis/LoopIterator.h>
#include <llvm/Analysis/ScalarEvolutionExpressions.h>
#include <llvm/IR/IRBuilder.h>

using namespace llvm;

namespace kport {
namespace {

constexpr unsigned most_paths = 256;

class Paths {
    const Loop &loop;
    ScalarEvolution &evolution;
    DenseMap<const Value *, unsigned> counts;

    // 0 for a value that differs between lanes.
    unsigned to(const Value *v) const {
        return loop.isLoopInvariant(v) ? 1 : counts.lookup(v);
    }

    unsigned count(Instruction &i) const {
        // Neighbouring lanes share `x[i / 64]` too.
        if (auto *load = dyn_cast<LoadInst>(&i))
            return to(load->getPointerOperand()) ||
                   SCEVExprContains(evolution.getSCEV(load->getPointerOperand()), IsaPred<SCEVUDivExpr>);
        unsigned sum = 0;
        for (const Value *operand : i.operands()) {
            if (!to(operand))
                return 0;
            sum += to(operand);
        }
        return sum;
    }

  public:
    Paths(const Loop &in, ScalarEvolution &known) : loop(in), evolution(known) {}

    // Takes the loop's instructions in order.
    bool cuts_after(Instruction &i) {
        if (i.use_empty())
            return false;
        const unsigned paths = counts[&i] = count(i);
        if (paths <= most_paths)
            return false;
        auto *cut = new FreezeInst(
            &i, "", isa<PHINode>(i) ? i.getParent()->getFirstInsertionPt() : std::next(i.getIterator()));
        i.replaceUsesWithIf(cut, [&](const Use &use) { return use.getUser() != cut; });
        counts[&i] = 1;
        return true;
    }
};

} // namespace

bool cut_uniform_chains(Function &f, FunctionAnalysisManager &analyses) {
    const LoopInfo &loops = analyses.getResult<LoopAnalysis>(f);
    bool has_changed = false;
    for (Loop *loop : loops.getLoopsInPreorder()) {
        if (!loop->isInnermost())
            continue;
        Paths paths(*loop, analyses.getResult<ScalarEvolutionAnalysis>(f));
        LoopBlocksRPO blocks(loop);
        blocks.perform(&loops);
        for (BasicBlock *block : blocks)
            for (Instruction &i : *block)
                has_changed |= paths.cuts_after(i);
    }
    return has_changed;
}

} // namespace kport
