// A cut at a point that every thread passes is one more barrier, so it is always allowed.
#include "block.hpp"

#include <llvm/IR/CFG.h>
#include <llvm/IR/PatternMatch.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>

using namespace llvm;
using namespace llvm::PatternMatch;

namespace kport {
namespace {

Prefix prefix_in(Function &f, const Divergence &divergence, Value *test, bool passing) {
    Value *left = nullptr, *right = nullptr;
    CmpPredicate order;
    if (passing ? match(test, m_LogicalAnd(m_Value(left), m_Value(right)))
                : match(test, m_LogicalOr(m_Value(left), m_Value(right))))
        return prefix_in(f, divergence, left, passing);
    auto x = m_TruncOrSelf(m_Specific(thread_index(f, 0)));
    if (!match(test, m_c_ICmp(order, x, m_Value(right))) || divergence.varies(right) ||
        right->getType()->getIntegerBitWidth() < 16)
        return {};
    const CmpInst::Predicate passes =
        passing ? CmpInst::Predicate(order) : CmpInst::getInversePredicate(order);
    const auto *last = dyn_cast<ConstantInt>(right);
    if (last && last->getValue().ult(most_threads) &&
        (ICmpInst::isLE(passes) || (passes == ICmpInst::ICMP_EQ && last->isZero())))
        return {test, passing, ConstantInt::get(right->getType(), last->getValue() + 1), false};
    if (ICmpInst::isLT(passes))
        return {test, passing, right, passes == ICmpInst::ICMP_SLT};
    return {};
}

class Cutter {
  public:
    Cutter(Function &f, Divergence &d)
        : function(f), divergence(d), has_warps(any_of(instructions(f), is_warp_operation)) {
        cycles.compute(f);
    }

    std::vector<Stretch> run() {
        for (auto &entry : divergence.detours)
            give_own_join(entry.second);
        std::vector<Stretch> stretches;
        heads.insert(&function.getEntryBlock());
        while (stretches.size() < heads.size())
            stretches.push_back(grow(heads[stretches.size()]));
        return stretches;
    }

  private:
    Function &function;
    Divergence &divergence;
    const bool has_warps;
    CycleInfo cycles;
    Blocks heads;

    // Other ways may lead to the same block, and they are not part of this stretch.
    void give_own_join(Detour &d) {
        Blocks ends;
        for (BasicBlock *from : predecessors(d.join))
            if (from == d.start || d.inside.contains(from))
                ends.insert(from);
        d.join = SplitBlockPredecessors(d.join, ends.getArrayRef(), "");
        for (PHINode &phi : d.join->phis())
            divergence.values.insert(&phi);
    }

    // Returns the block that `at` now starts.
    BasicBlock *cut_before(Instruction *at) {
        BasicBlock *before = at->getParent(), *after = before->splitBasicBlock(at);
        auto *detour = divergence.detours.find(before);
        if (detour != divergence.detours.end()) {
            Detour moved = detour->second;
            moved.start = after;
            divergence.detours.erase(detour);
            divergence.detours[after] = moved;
        }
        return after;
    }

    // A uniform load is done once, ahead of the stretch, so it cannot follow the stretch's stores.
    Instruction *find_cut(BasicBlock *block, bool &has_effects) const {
        for (Instruction &i : *block) {
            if (is_barrier(i) || (has_effects && i.mayReadFromMemory() && !divergence.varies(&i)))
                return &i;
            has_effects |= i.mayHaveSideEffects();
        }
        return nullptr;
    }

    bool needs_scalar_code(const Detour &d) const {
        return has_warps && find_obstacle_to_lanes(d.inside.getArrayRef(), cycles).reason;
    }

    bool would_hold_warps_up(const Stretch &s, const Detour &d) const {
        return needs_scalar_code(d) && any_in(s.blocks.getArrayRef(), is_warp_operation);
    }

    Stretch grow(BasicBlock *block) {
        Stretch s;
        for (bool has_effects = false, must_end = false; block;) {
            s.blocks.insert(block);
            s.common.insert(block);
            Instruction *cut = must_end ? block->getTerminator() : find_cut(block, has_effects);
            auto *entry = divergence.detours.find(block);
            bool has_detour = entry != divergence.detours.end();
            // A detour for the first few threads gets a loop of its own, which can stop after those.
            bool is_prefix = has_detour && prefix_tested_by(function, divergence, entry->second).test;
            if (!cut && has_detour && (has_effects || s.common.size() > 1) &&
                (is_prefix || would_hold_warps_up(s, entry->second)))
                cut = block->getTerminator();
            if (cut) {
                heads.insert(cut_before(cut));
                if (is_barrier(*cut))
                    cut->eraseFromParent();
                break;
            }
            if (has_detour) {
                s.blocks.insert_range(entry->second.inside);
                for (BasicBlock *inside : entry->second.inside)
                    has_effects |=
                        any_of(*inside, [](const Instruction &i) { return i.mayHaveSideEffects(); });
                block = entry->second.join;
                // Uniform work must not go on once every thread has ended.
                must_end = is_prefix || any_in(entry->second.inside.getArrayRef(), ends_thread) ||
                           needs_scalar_code(entry->second);
            } else if (block->getSingleSuccessor() && block->getSingleSuccessor()->getSinglePredecessor()) {
                block = block->getSingleSuccessor();
                for (PHINode &phi : block->phis())
                    divergence.values.erase(&phi);
                FoldSingleEntryPHINodes(block);
            } else {
                heads.insert_range(successors(block));
                break;
            }
        }
        return s;
    }
};

} // namespace

Prefix prefix_tested_by(Function &f, const Divergence &divergence, const Detour &detour) {
    auto *branch = dyn_cast<BranchInst>(detour.start->getTerminator());
    if (!branch || !branch->isConditional() || !is_contained(branch->successors(), detour.join) ||
        branch->getSuccessor(0) == branch->getSuccessor(1))
        return {};
    return prefix_in(f, divergence, branch->getCondition(), branch->getSuccessor(1) == detour.join);
}

std::vector<Stretch> cut_into_stretches(Function &f, Divergence &divergence) {
    return Cutter(f, divergence).run();
}

} // namespace kport
