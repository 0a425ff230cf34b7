// Which loops the vectoriser looks at, and with which of LLVM's analyses.
#include "body.hpp"

#include <llvm/Analysis/BasicAliasAnalysis.h>
#include <llvm/Analysis/CycleAnalysis.h>
#include <llvm/Analysis/ScopedNoAliasAA.h>
#include <llvm/Analysis/TypeBasedAliasAnalysis.h>
#include <llvm/Passes/PassBuilder.h>
#include <llvm/Transforms/Utils/LoopUtils.h>
#include <llvm/Transforms/Utils/ScalarEvolutionExpander.h>

using namespace llvm;

namespace kport {

bool is_over_threads(const Loop &loop) {
    return has_option(loop.getLoopID(), {over_threads});
}

bool is_over_warps(const Loop &loop) {
    return has_option(loop.getLoopID(), {over_warps});
}

bool has_long_runs(const Loop &loop) {
    return !is_over_threads(loop) || has_option(loop.getLoopID(), has_long_rows);
}

// Of a nest of loops over elements, only the innermost is one.
bool is_candidate(Loop &loop, const Machine &machine) {
    if (is_over_threads(loop))
        return is_over_warps(loop) || (machine.is_wanted && getIntLoopAttribute(&loop, over_threads));
    auto is_over_elements = [](const Loop *part) {
        return has_option(part->getLoopID(), goes_over_elements);
    };
    return machine.is_wanted && has_role(wrap(loop.getHeader()->getParent()), ROLE_SIMPLE_ENTRY) &&
           is_over_elements(&loop) && count_if(loop.getLoopsInPreorder(), is_over_elements) == 1;
}

Obstacle examine(Loop &loop, FunctionAnalysisManager &analyses, const Machine &machine,
                 std::optional<Body> &body) {
    Function &f = *loop.getHeader()->getParent();
    auto &dominators = analyses.getResult<DominatorTreeAnalysis>(f);
    auto &loops = analyses.getResult<LoopAnalysis>(f);
    auto &evolution = analyses.getResult<ScalarEvolutionAnalysis>(f);
    if (!loop.isLoopSimplifyForm() || loop.getExitingBlock() != loop.getLoopLatch() ||
        !evolution.hasLoopInvariantBackedgeTakenCount(&loop))
        return {"it can end early"};
    formLCSSARecursively(loop, dominators, &loops, &evolution);
    if (const Obstacle obstacle =
            find_obstacle_to_lanes(loop.getBlocks(), analyses.getResult<CycleAnalysis>(f), loop.getHeader());
        obstacle.reason && !is_over_warps(loop))
        return obstacle;
    body.emplace(Body{Flow(loop, loops, dominators), machine});
    body->guesses_boldly = !has_option(loop.getLoopID(), is_loose);
    find_privates(*body);
    if (!find_carried(*body, evolution))
        return {"each iteration needs a value from the one before"};
    return {};
}

Value *count_iterations(Loop &loop, ScalarEvolution &evolution) {
    if (is_over_threads(loop)) {
        const auto *goes_on = dyn_cast<ICmpInst>(loop.getLoopLatch()->getTerminator()->getOperand(0));
        EXPECT(goes_on && goes_on->getPredicate() == ICmpInst::ICMP_ULT &&
               loop.getCanonicalInductionVariable());
        return goes_on->getOperand(1);
    }
    Type *number = Type::getInt64Ty(loop.getHeader()->getContext());
    return SCEVExpander(evolution, "", false)
        .expandCodeFor(
            evolution.getTripCountFromExitCount(evolution.getBackedgeTakenCount(&loop), number, &loop),
            number, loop.getLoopPreheader()->getTerminator());
}

void register_analyses(FunctionAnalysisManager &analyses) {
    analyses.registerPass([] {
        AAManager aliases;
        aliases.registerFunctionAnalysis<BasicAA>();
        aliases.registerFunctionAnalysis<ScopedNoAliasAA>();
        aliases.registerFunctionAnalysis<TypeBasedAA>();
        return aliases;
    });
    PassBuilder().registerFunctionAnalyses(analyses);
}

} // namespace kport
