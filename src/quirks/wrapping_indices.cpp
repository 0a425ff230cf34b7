// LLVM 22.1, scalar evolution: a run-time test that a wide counter does not wrap is taken to cover a narrower
// one too, so the loop vectoriser reads `key[j % 4]` as `key[j]` (llvm 215690).
// A loop that may need such tests at two widths is kept from the passes that make them.
#include "kportcc/ir/loop_options.hpp"
#include "kportcc/ir/loop_remarks.hpp"
#include "shared/list.hpp"

#include <llvm/Analysis/LoopInfo.h>
#include <llvm/Analysis/ScalarEvolutionExpressions.h>
#include <llvm/Transforms/Utils/LoopUtils.h>

using namespace llvm;

namespace kport {
namespace {

// What LLVM tries to see as a counter.
SmallVector<Value *> addresses_and_counters(const Loop &loop) {
    SmallVector<Value *> found;
    for (PHINode &phi : loop.getHeader()->phis())
        append_range(found, phi.incoming_values());
    for (BasicBlock *block : loop.blocks())
        for (Instruction &i : *block)
            if (Value *address = getLoadStorePointerOperand(&i))
                found.push_back(address);
            else if (isa<ICmpInst>(i) && loop.isLoopExiting(block))
                append_range(found, i.operands());
    return found;
}

bool extends_two_widths(const Loop &loop, ScalarEvolution &evolution) {
    const Type *seen = nullptr;
    auto has_other_width = [&](const SCEV *part) {
        if (!isa<SCEVZeroExtendExpr, SCEVSignExtendExpr>(part) || evolution.isLoopInvariant(part, &loop))
            return false;
        const SCEV *narrow = part->operands().front();
        SmallVector<const SCEVPredicate *> tests;
        if (!evolution.convertSCEVToAddRecWithPredicates(narrow, &loop, tests))
            return false;
        const Type *earlier = std::exchange(seen, narrow->getType());
        return earlier && earlier != seen;
    };
    return loop.isInnermost() && any_of(addresses_and_counters(loop), [&](Value *v) {
               return evolution.isSCEVable(v->getType()) &&
                      SCEVExprContains(evolution.getSCEV(v), has_other_width);
           });
}

SmallVector<Loop *> loops_at_risk(Function &f, FunctionAnalysisManager &analyses) {
    SmallVector<Loop *> found;
    for (Loop *loop : analyses.getResult<LoopAnalysis>(f).getLoopsInPreorder())
        if (extends_two_widths(*loop, analyses.getResult<ScalarEvolutionAnalysis>(f)))
            found.push_back(loop);
    return found;
}

} // namespace

bool keep_wrapping_indices_scalar(Function &f, FunctionAnalysisManager &analyses) {
    const auto loops = loops_at_risk(f, analyses);
    for (Loop *loop : loops) {
        if (!has_option(loop->getLoopID(), has_its_vectors))
            report(*loop, 0, "its indices could wrap at two widths; give them the type kp_idx");
        addStringMetadataToLoop(loop, has_its_vectors.name, 1);
    }
    return !loops.empty();
}

bool has_wrapping_indices(Function &f, FunctionAnalysisManager &analyses) {
    return !loops_at_risk(f, analyses).empty();
}

} // namespace kport
