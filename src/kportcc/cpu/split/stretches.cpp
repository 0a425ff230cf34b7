// Cuts the function into stretches. A cut at a point that every thread comes to is one more barrier, which
// only a kernel with locks would notice.
#include "block.hpp"

#include <llvm/IR/CFG.h>
#include <llvm/IR/PatternMatch.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>

using namespace llvm;
using namespace llvm::PatternMatch;

namespace kport {
namespace {

// What is added to x in `index`, with no wrapping in that sign. Null if it is of another form.
Value *offset_in(Function &f, const Divergence &divergence, Value *index, bool is_signed) {
    auto x = m_TruncOrSelf(m_Specific(thread_index(f, 0)));
    if (match(index, x))
        return ConstantInt::get(index->getType(), 0);
    if (auto *narrow = dyn_cast<TruncInst>(index);
        narrow && (is_signed ? narrow->hasNoSignedWrap() : narrow->hasNoUnsignedWrap()))
        index = narrow->getOperand(0);
    Value *left = nullptr, *right = nullptr;
    if (!(is_signed ? match(index, m_NSWAddLike(m_Value(left), m_Value(right)))
                    : match(index, m_NUWAddLike(m_Value(left), m_Value(right)))))
        return nullptr;
    Value *offset = match(left, x) ? right : match(right, x) ? left : nullptr;
    return offset && !divergence.varies(offset) ? offset : nullptr;
}

Prefix prefix_in(Function &f, const Divergence &divergence, Value *test, bool passing) {
    Value *index = nullptr, *bound = nullptr;
    CmpPredicate order;
    if (!match(test, m_ICmp(order, m_Value(index), m_Value(bound))) || !index->getType()->isIntegerTy() ||
        index->getType()->getIntegerBitWidth() < 16 || index->getType()->getIntegerBitWidth() > 64)
        return {};
    CmpInst::Predicate wanted = passing ? CmpInst::Predicate(order) : CmpInst::getInversePredicate(order);
    if (divergence.varies(bound)) {
        std::swap(index, bound);
        wanted = CmpInst::getSwappedPredicate(wanted);
    }
    const bool is_signed = CmpInst::isSigned(wanted);
    Value *offset = divergence.varies(bound) ? nullptr : offset_in(f, divergence, index, is_signed);
    const auto *last = dyn_cast<ConstantInt>(bound);
    if (offset && last && last->getValue().ult(most_threads) &&
        (ICmpInst::isLE(wanted) || (wanted == ICmpInst::ICMP_EQ && last->isZero())))
        return {test, passing, ConstantInt::get(bound->getType(), last->getValue() + 1), offset, is_signed};
    return offset && ICmpInst::isLT(wanted) ? Prefix{test, passing, bound, offset, is_signed} : Prefix{};
}

// A thread may need to pass other tests too.
Prefix prefix_needed_for(Function &f, const Divergence &divergence, Value *test, bool passing) {
    Value *left = nullptr, *right = nullptr;
    if (!(passing ? match(test, m_LogicalAnd(m_Value(left), m_Value(right)))
                  : match(test, m_LogicalOr(m_Value(left), m_Value(right)))))
        return prefix_in(f, divergence, test, passing);
    return prefix_needed_for(f, divergence, left, passing);
}

class Cutter {
  public:
    Cutter(Function &f, Divergence &d)
        : function(f), divergence(d), has_warps(any_of(instructions(f), is_warp_operation)) {
        cycles.compute(f);
    }

    std::vector<Stretch> run() {
        for (Detour &d : make_second_range(divergence.detours)) {
            give_own_join(d);
            divergence.values.insert_range(make_pointer_range(d.join->phis()));
        }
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

    // Returns the block that `at` now starts.
    BasicBlock *cut_before(Instruction *at) {
        BasicBlock *before = at->getParent(),
                   *after = before->splitBasicBlock(at, is_barrier(*at) ? "after_barrier" : "after_cut");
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
            has_effects |= i.mayHaveSideEffects() && !is_prefetch(i);
        }
        return nullptr;
    }

    // A detour for the first few threads gets a loop of its own, which can stop after those. One under `i <
    // n` is for nearly all, so it is worth no cut.
    bool wants_own_loop(const Detour &d, bool comes_first) const {
        const Prefix prefix = prefix_tested_by(function, divergence, d);
        if (!prefix.test || any_in(d.inside.getArrayRef(), ends_thread))
            return prefix.test;
        return !prefix.is_for_the_rest &&
               (match(prefix.offset, m_Zero()) || (comes_first && d.join->phis().empty()));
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
            const bool is_prefix =
                has_detour && wants_own_loop(entry->second, !has_effects && s.common.size() == 1);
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

void give_own_join(Detour &d) {
    EXPECT(d.join && !any_in(d.inside.getArrayRef(), is_barrier));
    Blocks ends;
    for (BasicBlock *from : predecessors(d.join))
        if (from == d.start || d.inside.contains(from))
            ends.insert(from);
    d.join = SplitBlockPredecessors(d.join, ends.getArrayRef(), "");
    d.join->setName("join");
}

Prefix prefix_tested_by(Function &f, const Divergence &divergence, const Detour &detour) {
    auto *branch = dyn_cast<BranchInst>(detour.start->getTerminator());
    if (!branch || !branch->isConditional() || !is_contained(branch->successors(), detour.join) ||
        branch->getSuccessor(0) == branch->getSuccessor(1))
        return {};
    const bool enters_if = branch->getSuccessor(1) == detour.join;
    if (const Prefix prefix = prefix_needed_for(f, divergence, branch->getCondition(), enters_if);
        prefix.test)
        return prefix;
    Prefix spared = prefix_in(f, divergence, branch->getCondition(), !enters_if);
    spared.is_for_the_rest = true;
    return spared;
}

std::vector<Stretch> cut_into_stretches(Function &f, Divergence &divergence) {
    return Cutter(f, divergence).run();
}

} // namespace kport
