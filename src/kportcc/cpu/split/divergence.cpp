// Finds what differs between threads. A load from a uniform address is uniform: without a barrier in between,
// another thread's store to it would be a race. If it is volatile, all threads read at the same moment.
#include "block.hpp"

#include <llvm/Analysis/PostDominators.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/InstIterator.h>

using namespace llvm;

namespace kport {
namespace {

class Finder {
  public:
    explicit Finder(Function &f)
        : function(f), dominators(f), post_dominators(f), before_barrier(blocks_before(f, is_barrier)) {}

    Divergence run(Uniformity wanted) {
        for (unsigned axis = 0; axis < 3; axis++)
            found.values.insert(thread_index(function, axis));
        if (before_barrier.empty() && wanted == Uniformity::for_barriers)
            keep_in_one_stretch();
        spread();
        keep_loops_inside();
        spread();
        found.parts_before_barrier =
            any_of(in_detours, [](BasicBlock *block) { return any_of(*block, is_barrier); });
        found.detours.remove_if([&](const auto &entry) { return in_detours.contains(entry.first); });
        return std::move(found);
    }

  private:
    Function &function;
    DominatorTree dominators;
    PostDominatorTree post_dominators;
    const Blocks before_barrier;
    Divergence found;
    SmallPtrSet<BasicBlock *, 32> in_detours;

    void spread() {
        for (size_t known = 0; known != found.values.size() && !found.endless;) {
            known = found.values.size();
            for (Instruction &i : instructions(function))
                visit(i);
        }
    }

    // Without barriers nothing needs to be uniform, and the vectoriser finds what is.
    void keep_in_one_stretch() {
        bool has_effects = false;
        for (Instruction &i : instructions(function)) {
            has_effects |= i.mayHaveSideEffects() || i.isTerminator();
            if (has_effects && i.mayReadFromMemory())
                found.values.insert(&i);
            if (i.isTerminator() && i.getNumSuccessors() > 1 && !in_detours.contains(i.getParent()))
                add_detour(i);
        }
    }

    // A uniform loop with no barrier runs inside the loop over threads, where its sums stay in registers. Not
    // so if code before a barrier would lose a uniform value by that.
    void keep_loops_inside() {
        const LoopInfo loops(dominators);
        for (const Loop *loop : loops.getLoopsInPreorder()) {
            SmallVector<BasicBlock *> ways_out;
            loop->getExitingBlocks(ways_out);
            if (ways_out.empty() || in_detours.contains(loop->getHeader()))
                continue;
            const Detour d = enclose(ways_out.front());
            auto is_needed_outside = [&](const Instruction &i) {
                return !found.varies(&i) && any_of(i.users(), [&](const User *user) {
                    return !d.inside.contains(const_cast<BasicBlock *>(cast<Instruction>(user)->getParent()));
                });
            };
            auto is_uniform = [&](const PHINode &phi) {
                return !found.varies(&phi) && depends_on_way(phi, d);
            };
            if (d.join && !any_in(d.inside.getArrayRef(), is_barrier) &&
                any_in(d.inside.getArrayRef(), [&](const Instruction &i) { return found.varies(&i); }) &&
                (!before_barrier.contains(d.join) ||
                 (!any_in(d.inside.getArrayRef(), is_needed_outside) && none_of(d.join->phis(), is_uniform))))
                add_detour(*ways_out.front()->getTerminator());
        }
    }

    void visit(Instruction &i) {
        if (found.varies(&i) || is_barrier(i) || is_of_whole_block(i))
            return;
        bool reads_varying = any_of(i.operands(), [&](const Use &operand) { return found.varies(operand); });
        if (!reads_varying && !isa<AllocaInst>(i) && (isa<LoadInst>(i) || !i.mayHaveSideEffects()) &&
            !in_detours.contains(i.getParent()))
            return;
        found.values.insert(&i);
        if (i.isTerminator() && i.getNumSuccessors() > 1 && !in_detours.contains(i.getParent()))
            add_detour(i);
    }

    static Blocks between(BasicBlock *start, const BasicBlock *join) {
        return reached_from(to_vector(successors(start)),
                            [&](const BasicBlock *block) { return block == join; });
    }

    static bool has_side_entry(const Detour &d) {
        return any_of(d.inside, [&](BasicBlock *block) {
            return any_of(predecessors(block),
                          [&](BasicBlock *from) { return from != d.start && !d.inside.contains(from); });
        });
    }

    // Widens the detour until it has one way in and one way out.
    Detour enclose(BasicBlock *branching) const {
        Detour d{branching, branching, {}};
        for (bool has_grown = true; has_grown;) {
            d.join = post_dominators.findNearestCommonDominator(d.start, d.join);
            while (d.join && (d.join == d.start || in_detours.contains(d.join)))
                d.join = post_dominators[d.join]->getIDom()->getBlock();
            if (!d.join)
                break;
            d.inside = between(d.start, d.join);
            BasicBlock *start = d.start;
            for (BasicBlock *block : d.inside)
                start = dominators.findNearestCommonDominator(start, block);
            while (d.inside.contains(start) || in_detours.contains(start))
                start = dominators[start]->getIDom()->getBlock();
            has_grown = start != d.start;
            d.start = start;
            // Code after the join may lead back into the middle.
            if (!has_grown && has_side_entry(d)) {
                d.join = post_dominators[d.join]->getIDom()->getBlock();
                has_grown = d.join;
            }
        }
        return d;
    }

    void add_detour(Instruction &branch) {
        const Detour d = enclose(branch.getParent());
        if (!d.join) {
            found.endless = &branch;
            return;
        }
        in_detours.insert_range(d.inside);
        found.values.insert(d.start->getTerminator());
        for (PHINode &phi : d.join->phis())
            if (depends_on_way(phi, d))
                found.values.insert(&phi);
        found.detours[d.start] = d;
    }

    static bool depends_on_way(const PHINode &phi, const Detour &d) {
        SmallPtrSet<Value *, 4> brought;
        for (BasicBlock *from : phi.blocks())
            if (from == d.start || d.inside.contains(from))
                brought.insert(phi.getIncomingValueForBlock(from));
        return brought.size() > 1;
    }
};

} // namespace

Divergence find_divergence(Function &f, Uniformity wanted) {
    return Finder(f).run(wanted);
}

} // namespace kport
