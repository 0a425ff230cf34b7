#include "uniformity.hpp"

#include <llvm/Analysis/TargetTransformInfoImpl.h>
#include <llvm/IR/PassInstrumentation.h>

using namespace llvm;

namespace kport {
namespace {

// LLVM asks a target where threads begin to differ.
struct RuledTarget : TargetTransformInfoImplBase {
    Uniformity::Rule rule;

    RuledTarget(const DataLayout &layout, Uniformity::Rule given)
        : TargetTransformInfoImplBase(layout), rule(given) {}

    bool hasBranchDivergence(const Function * /*f*/) const override {
        return true;
    }

    InstructionUniformity getInstructionUniformity(const Value *value) const override {
        return isa<Instruction>(value) ? rule(*cast<Instruction>(value)) : InstructionUniformity::Default;
    }
};

UniformityInfo analyse(Function &f, Uniformity::Rule rule, FunctionAnalysisManager &analyses) {
    analyses.registerPass([] { return PassInstrumentationAnalysis(); });
    analyses.registerPass([] { return DominatorTreeAnalysis(); });
    analyses.registerPass([] { return CycleAnalysis(); });
    analyses.registerPass([rule] {
        return TargetIRAnalysis([rule](const Function &each) {
            return TargetTransformInfo(std::make_unique<RuledTarget>(each.getDataLayout(), rule));
        });
    });
    return UniformityInfoAnalysis().run(f, analyses);
}

} // namespace

Blocks ways_from(BasicBlock *branch, const PostDominatorTree &post_dominators) {
    const BasicBlock *join = post_dominators[branch]->getIDom()->getBlock();
    return reached_from(SmallVector<BasicBlock *>(successors(branch)),
                        [&](const BasicBlock *next) { return next == join; });
}

Uniformity::Uniformity(Function &f, Rule rule)
    : found(analyse(f, rule, analyses)), dominators(analyses.getResult<DominatorTreeAnalysis>(f)),
      cycles(analyses.getResult<CycleAnalysis>(f)) {}

} // namespace kport
