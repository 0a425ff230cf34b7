// Lanes join again after a loop, as on a card, unless those that have left it may have to let the others out.
#include "polls.hpp"
#include "together.hpp"
#include "warp_draft.hpp"

#include <llvm/Analysis/ValueTracking.h>

using namespace llvm;

namespace kport {
namespace {

bool may_work_lock(const Instruction &i) {
    return isa<AtomicRMWInst>(i) || is_compare_and_swap(i) || calls_atomic_that(i, is_clearing_atomic);
}

bool is_write(const Instruction &i) {
    return isa<StoreInst>(i) || (is_poll(i) && !isa<LoadInst>(i));
}

using Instructions = SmallSetVector<Instruction *, 16>;

// From these on, or back from them, without passing one that `is_last`.
template <bool is_forwards> Instructions spread(ArrayRef<Instruction *> starts, InstructionTest is_last) {
    Instructions found(from_range, starts);
    for (size_t next = 0; next < found.size(); next++) {
        Instruction *i = found[next];
        if (is_last(*i))
            continue;
        if (Instruction *neighbour = is_forwards ? i->getNextNode() : i->getPrevNode())
            found.insert(neighbour);
        else if (is_forwards)
            for (BasicBlock *to : successors(i))
                found.insert(&to->front());
        else
            for (BasicBlock *from : predecessors(i->getParent()))
                found.insert(&from->back());
    }
    return found;
}

class Wait {
  public:
    Wait(const Cycle &spin, const WarpDraft &draft, const Uniformity &in_warp, unsigned size)
        : loop(spin), lanes(in_warp), guards(guards_of(loop.getHeader(), lanes)) {
        for (BasicBlock *block : loop.blocks())
            append_range(all, make_pointer_range(*block));
        SmallVector<BasicBlock *> exiting;
        loop.getExitingBlocks(exiting);
        all_leave_at_once =
            any_of(guards, [&](Guard guard) { return draft.admits_one_lane(guard, size); }) ||
            none_of(exiting, [&](const BasicBlock *block) { return lanes.parts_threads(*block); });
    }

    // Where a lane has passed the loop, and has yet to let others of its warp out of it.
    Instructions find_holding(const Reach &to_barrier) const {
        const bool is_lock = has(may_work_lock);
        // Old code that counts on its warp in each iteration.
        if (!is_lock && has(writes_volatile))
            return {};
        Instruction *head = &loop.getHeader()->front();
        Instructions after = spread<true>(head, [&](const Instruction &i) { return to_barrier.from(i); });
        SmallVector<Instruction *> releases(
            make_filter_range(spread<true>(head, [](const Instruction &) { return false; }),
                              [&](Instruction *i) { return is_write(*i) && may_release(*i, is_lock); }));
        // The one write is the one that takes the lock, which then is opened by another pointer.
        if (is_lock && releases.size() < 2)
            return after;
        // The rest of the array may hold data. An atomic that waits is among the writes itself.
        const bool is_opened_in_place =
            count_if(releases, [&](Instruction *write) { return is_in_place(*write); }) > has(is_write);
        erase_if(releases, [&](Instruction *write) {
            return comes_after_all(*write) || (is_opened_in_place && !is_in_place(*write));
        });
        const Instructions before = spread<false>(releases, [&](const Instruction &i) { return &i == head; });
        after.remove_if([&](Instruction *i) { return !before.contains(i); });
        return after;
    }

  private:
    const Cycle &loop;
    const Uniformity &lanes;
    const SmallVector<Guard> guards;
    std::vector<Instruction *> all;
    bool all_leave_at_once;

    bool has(InstructionTest wanted) const {
        return any_of(all, [&](const Instruction *i) { return wanted(*i); });
    }

    bool is_in_place(const Instruction &write) const {
        return has([&](const Instruction &i) {
            return (may_work_lock(i) || (is_poll(i) && !lanes.varies(address_of(i)))) &&
                   are_alike(address_of(i), address_of(write));
        });
    }

    // Whether the lanes that write have all waited, and have left the loop with all that did.
    bool comes_after_all(Instruction &write) const {
        const auto of_write = guards_of(write.getParent(), lanes);
        return all_leave_at_once &&
               all_of(guards, [&](Guard guard) { return is_contained(of_write, guard); });
    }

    // Lanes wait for each other by a flag for each, or by turns in one place. A flag for each warp, as for
    // the rows of a triangular matrix, is for other warps.
    bool may_release(Instruction &write, bool is_lock) const {
        Value *to = address_of(write);
        const bool has_poll = has(is_poll),
                   is_fixed = to->stripInBoundsConstantOffsets() == getUnderlyingObject(to, 0);
        return any_of(all, [&](const Instruction *poll) {
            return (has_poll ? is_poll(*poll) : isa<LoadInst>(poll)) &&
                   share_an_object(to, address_of(*poll)) &&
                   (is_lock || is_fixed || lanes.varies(to) || are_alike(to, address_of(*poll)));
        });
    }
};

} // namespace

SmallPtrSet<Instruction *, 8> questions_under_locks(Function &kernel, unsigned lanes) {
    SmallPtrSet<Instruction *, 8> questions;
    if (none_of(instructions(kernel), [](const Instruction &i) { return is_call_of(i, OP_LET_OTHERS_RUN); }))
        return questions;
    WarpDraft draft(kernel, lanes);
    const Uniformity in_warp = draft.among(lanes);
    const Reach to_barrier(*kernel.getParent(), OP_USES_BARRIER);
    Instructions holding;
    for (Instruction &i : instructions(draft.function))
        if (const Cycle *loop =
                is_call_of(i, OP_LET_OTHERS_RUN) ? in_warp.cycles.getCycle(i.getParent()) : nullptr)
            holding.insert_range(Wait(*loop, draft, in_warp, lanes).find_holding(to_barrier));
    // The vote on who comes to a question is at the branch that leads there.
    const PostDominatorTree post_dominators(draft.function);
    Blocks behind_branch;
    for (Instruction *i : holding)
        if (i->isTerminator() && i->getNumSuccessors() > 1)
            behind_branch.insert_range(ways_from(i->getParent(), post_dominators));
    for (Instruction &i : instructions(kernel))
        if (Instruction *copy = is_call_of(i, OP_CONVERGED_LANES) ? draft.copy_of(&i) : nullptr;
            copy && (holding.contains(copy) || behind_branch.contains(copy->getParent())))
            questions.insert(&i);
    return questions;
}

} // namespace kport
