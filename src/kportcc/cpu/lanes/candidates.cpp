// Which loops the vectoriser looks at, and with which of LLVM's analyses.
#include "body.hpp"

#include <llvm/Analysis/BasicAliasAnalysis.h>
#include <llvm/Analysis/ScopedNoAliasAA.h>
#include <llvm/Analysis/TypeBasedAliasAnalysis.h>
#include <llvm/Passes/PassBuilder.h>

using namespace llvm;

namespace kport {

bool is_over_threads(const Loop &loop) {
    return has_option(loop.getLoopID(), {over_threads});
}

bool is_over_warps(const Loop &loop) {
    return has_option(loop.getLoopID(), {over_warps});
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
