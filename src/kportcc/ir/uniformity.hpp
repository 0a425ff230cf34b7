// Which values and branches differ between threads, by LLVM's analysis.
#ifndef KPORTCC_UNIFORMITY_HPP
#define KPORTCC_UNIFORMITY_HPP

#include "blocks.hpp"
#include "ir.hpp"

#include <llvm/ADT/SetVector.h>
#include <llvm/Analysis/CycleAnalysis.h>
#include <llvm/Analysis/PostDominators.h>
#include <llvm/Analysis/TargetTransformInfo.h>
#include <llvm/Analysis/UniformityAnalysis.h>
#include <llvm/IR/Dominators.h>

namespace kport {

// The blocks between a branch and the one where its ways join again.
Blocks ways_from(llvm::BasicBlock *branch, const llvm::PostDominatorTree &post_dominators);

class Uniformity {
    llvm::FunctionAnalysisManager analyses;
    mutable llvm::UniformityInfo found;

  public:
    // By default an instruction varies if an operand does.
    using Rule = llvm::function_ref<llvm::InstructionUniformity(const llvm::Instruction &)>;
    Uniformity(llvm::Function &f, Rule rule);

    bool varies(const llvm::Value *value) const {
        return found.isDivergent(value);
    }
    bool parts_threads(const llvm::BasicBlock &block) const {
        return found.hasDivergentTerminator(block);
    }

    const llvm::DominatorTree &dominators;
    const llvm::CycleInfo &cycles;
};

} // namespace kport

#endif
