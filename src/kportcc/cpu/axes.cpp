#include "axes.hpp"
#include "flatten.hpp"
#include "lanes/writer.hpp"

#include <llvm/ADT/PostOrderIterator.h>
#include <llvm/Analysis/ScalarEvolutionExpressions.h>
#include <llvm/Analysis/TargetTransformInfo.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/PatternMatch.h>
#include <llvm/Transforms/Utils/LoopUtils.h>
#include <llvm/Transforms/Utils/UnrollLoop.h>

#include <cmath>

using namespace llvm;
using namespace llvm::PatternMatch;

namespace kport {
namespace {

// Of an access whose lanes lie apart, over that of one in a row.
constexpr double scattered_load = 8, scattered_store = 12;
// Much of these outweighs the accesses, and another axis may be too short to fill the lanes.
constexpr double arithmetic = 0.5, math_call = 15;
constexpr double inner_iterations = 8;
constexpr uint64_t shortest_row = 15;
constexpr size_t longest_walk = 40, most_walks = 4; // instructions; loops
constexpr unsigned steps_at_once = 4;

// As it mostly is, but for edges and wrapping. None if it is not a constant.
class LikelyStrides {
  public:
    LikelyStrides(Function &f, ArrayRef<const Value *> counters) {
        for (const Value *counter : counters)
            known[counter] = 1;
        const ReversePostOrderTraversal<Function *> blocks(&f);
        // A phi learns of its loop's end only in the next round.
        for (unsigned round = 0; round < rounds; round++)
            for (BasicBlock *block : blocks)
                for (const Instruction &i : *block)
                    if (!is_contained(counters, &i))
                        known[&i] = work_out(i);
    }

    std::optional<double> of(const Value *value) const {
        return known.lookup_or(value, 0);
    }

  private:
    static constexpr unsigned rounds = 3;
    DenseMap<const Value *, std::optional<double>> known;

    std::optional<double> work_out(const Instruction &i) const {
        SmallVector<double, 3> strides;
        for (const Value *operand : i.operands()) {
            const std::optional<double> stride = isa<SelectInst>(i) && strides.empty() ? 0 : of(operand);
            if (!stride)
                return {};
            strides.push_back(*stride);
        }
        const auto moving = find_if(strides, [](double stride) { return stride != 0; });
        const APInt *number = nullptr;
        if (moving == strides.end())
            return 0;
        if (match(&i, m_AddLike(m_Value(), m_Value())) || i.getOpcode() == Instruction::Sub)
            return i.getOpcode() == Instruction::Sub ? strides[0] - strides[1] : strides[0] + strides[1];
        if (match(&i, m_Mul(m_Value(), m_APInt(number))))
            return strides[0] * number->signedRoundToDouble();
        if (i.isShift() && match(i.getOperand(1), m_APInt(number)))
            return std::ldexp(strides[0], int(number->getLimitedValue(64)) *
                                              (i.getOpcode() == Instruction::Shl ? 1 : -1));
        if (isa<CastInst, PHINode, SelectInst, FreezeInst, MinMaxIntrinsic>(i))
            return all_of(strides, [&](double stride) { return stride == 0 || stride == *moving; })
                       ? std::optional(*moving)
                       : std::nullopt;
        // A partner by `i ^ gap` lies in one of two rows.
        if (is_contained({Instruction::And, Instruction::Xor, Instruction::SRem, Instruction::URem},
                         i.getOpcode()) &&
            strides[0] * strides[1] == 0 &&
            (i.getOpcode() == Instruction::Xor || !match(i.getOperand(1), m_APInt(number)) ||
             (number->uge(shortest_row) && (i.isIntDivRem() || number->countr_one() >= 4))))
            return *moving;
        SmallMapVector<Value *, APInt, 4> scales;
        const auto *address = dyn_cast<GetElementPtrInst>(&i);
        if (APInt offset(64, 0); !address || !address->collectOffset(i.getDataLayout(), 64, scales, offset))
            return {};
        double stride = strides[0];
        for (auto &[index, scale] : scales)
            stride += of(index).value_or(0) * scale.signedRoundToDouble();
        return stride;
    }
};

} // namespace

std::vector<std::pair<LoadInst *, int64_t>> loads_that_follow(const PHINode &counter, const Loop &loop) {
    const LikelyStrides strides(*loop.getHeader()->getParent(), &counter);
    std::vector<std::pair<LoadInst *, int64_t>> found;
    for (BasicBlock *block : loop.blocks())
        for (Instruction &i : *block)
            if (const double stride = isa<LoadInst>(i) ? strides.of(i.getOperand(0)).value_or(0) : 0;
                stride >= 1 && stride <= line_bytes)
                found.emplace_back(cast<LoadInst>(&i), static_cast<int64_t>(stride));
    return found;
}

void mark_likely_rows(Function &f, ArrayRef<const Value *> counters) {
    const LikelyStrides strides(f, counters);
    for (Instruction &i : instructions(f))
        if (is_plain_access(i) &&
            strides.of(getLoadStorePointerOperand(&i)) == static_cast<double>(size_of(i)))
            i.setMetadata(likely_in_a_row, MDNode::get(f.getContext(), {}));
}

// A thread for each row of a matrix. Its sum must keep its order, so only the lanes can share a vector.
void unroll_walks_along_rows(Function &f, ArrayRef<const Value *> counters) {
    const LikelyStrides strides(f, counters);
    LoopAnalyses analyses(f);
    auto walks_own_row = [&](Instruction &i, const Loop &loop) {
        Value *pointer = is_plain_access(i) ? getLoadStorePointerOperand(&i) : nullptr;
        const auto *walk = pointer ? dyn_cast<SCEVAddRecExpr>(analyses.evolution.getSCEV(pointer)) : nullptr;
        return walk && walk->getLoop() == &loop && size_of(i) >= 4 &&
               !isa<AllocaInst>(getUnderlyingObject(pointer)) &&
               walk->getStepRecurrence(analyses.evolution) ==
                   analyses.evolution.getConstant(APInt(64, static_cast<uint64_t>(size_of(i)))) &&
               std::abs(strides.of(pointer).value_or(INFINITY)) >
                   static_cast<double>(most_fields * size_of(i));
    };
    SmallVector<Loop *> walks;
    for (Loop *loop : analyses.loops.getLoopsInPreorder()) {
        BasicBlock *body = loop->getHeader();
        if (loop->getNumBlocks() > 1 || body->size() > longest_walk ||
            has_option(loop->getLoopID(), goes_over_elements) || hasUnrollTransformation(loop) & TM_Disable ||
            !loop->isLoopSimplifyForm() || strides.of(body->getTerminator()->getOperand(0)) != 0 ||
            none_of(*body, [&](Instruction &i) { return walks_own_row(i, *loop); }) ||
            any_of(*body, [](const Instruction &i) { return isa<CallInst>(i) && !isa<IntrinsicInst>(i); }))
            continue;
        if (any_of(body->phis(), [&](const PHINode &phi) {
                const auto *next = dyn_cast<FPMathOperator>(phi.getIncomingValueForBlock(body));
                return next && !next->hasAllowReassoc();
            }))
            walks.push_back(loop);
    }
    if (walks.empty() || walks.size() > most_walks)
        return;
    UnrollLoopOptions how{};
    how.Count = steps_at_once;
    how.Runtime = how.AllowExpensiveTripCount = true;
    const TargetTransformInfo any_target(f.getDataLayout());
    for (Loop *loop : walks) {
        formLCSSARecursively(*loop->getOutermostLoop(), analyses.dominators, &analyses.loops,
                             &analyses.evolution);
        UnrollLoop(loop, how, &analyses.loops, &analyses.evolution, &analyses.dominators,
                   &analyses.assumptions, &any_target, nullptr, true);
    }
    run_on(f, "early-cse,instcombine<no-verify-fixpoint>,simplifycfg,loop-simplify");
    for (Instruction &i : make_early_inc_range(instructions(f)))
        if (isa<AssumeInst>(i))
            i.eraseFromParent();
}

double cost_along(Function &f, const Value *counter) {
    const LikelyStrides strides(f, counter);
    const DominatorTree dominators(f);
    const LoopInfo loops(dominators);
    double sum = 0;
    for (const BasicBlock &block : f)
        for (const Instruction &i : block) {
            const double weight = std::pow(inner_iterations, loops.getLoopDepth(&block));
            if (i.getType()->isFloatingPointTy() && !isa<LoadInst, PHINode>(i))
                sum += weight * (isa<CallInst>(i) && !isa<IntrinsicInst>(i) ? math_call : arithmetic);
            const std::optional<double> stride =
                is_plain_access(i) ? strides.of(getLoadStorePointerOperand(&i)) : 0;
            if (stride == 0)
                continue;
            const bool is_dense =
                stride && std::abs(*stride) <= static_cast<double>(most_fields * size_of(i));
            sum += (is_dense ? 1 : isa<StoreInst>(i) ? scattered_store : scattered_load) * weight;
        }
    return sum;
}

} // namespace kport
