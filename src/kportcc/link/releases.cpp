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

class Wait {
  public:
    Wait(const Cycle &spin, const Uniformity &in_warp) : loop(spin), lanes(in_warp) {
        for (BasicBlock *block : loop.blocks())
            append_range(all, make_pointer_range(*block));
        loop.getExitingBlocks(exiting);
    }

    bool may_be_for_own_warp() const {
        if (has(may_work_lock))
            return true;
        // Old code that counts on its warp in each pass.
        if (has(writes_volatile))
            return false;
        const bool has_poll = has(is_poll);
        const Blocks later = reached_from(loop.getHeader(), [](const BasicBlock *) { return false; });
        return any_of(all, [&](const Instruction *poll) {
            return (has_poll ? is_poll(*poll) : isa<LoadInst>(poll)) && any_of(later, [&](BasicBlock *block) {
                       return any_of(*block, [&](Instruction &i) {
                           return is_write(i) && may_release(i, address_of(*poll));
                       });
                   });
        });
    }

  private:
    const Cycle &loop;
    const Uniformity &lanes;
    std::vector<Instruction *> all;
    SmallVector<BasicBlock *> exiting;

    bool has(InstructionTest wanted) const {
        return any_of(all, [&](const Instruction *i) { return wanted(*i); });
    }

    // Whether the lanes that write have all waited, and have left the loop with all that did.
    bool comes_after_all(Instruction &write) const {
        const auto of_write = guards_of(write.getParent(), lanes);
        return none_of(exiting, [&](const BasicBlock *block) { return lanes.parts_threads(*block); }) &&
               all_of(guards_of(loop.getHeader(), lanes),
                      [&](auto guard) { return is_contained(of_write, guard); });
    }

    // Lanes wait for each other by a flag for each, or by turns in one place. A flag for each warp, as for
    // the rows of a triangular matrix, is for other warps.
    bool may_release(Instruction &write, Value *polled) const {
        Value *to = address_of(write);
        const bool is_one_place =
            are_alike(to, polled) || to->stripInBoundsConstantOffsets() == getUnderlyingObject(to, 0);
        return share_an_object(to, polled) && (lanes.varies(to) || is_one_place) && !comes_after_all(write);
    }
};

} // namespace

SmallVector<Instruction *> waits_within_warps(Function &kernel) {
    SmallVector<Instruction *> pauses;
    for (Instruction &i : instructions(kernel))
        if (is_call_of(i, OP_LET_OTHERS_RUN))
            pauses.push_back(&i);
    if (pauses.empty())
        return pauses;
    WarpDraft draft(kernel);
    const Uniformity lanes = draft.among();
    erase_if(pauses, [&](Instruction *pause) {
        const Instruction *copy = draft.copy_of(pause);
        const Cycle *loop = copy ? lanes.cycles.getCycle(copy->getParent()) : nullptr;
        return !loop || !Wait(*loop, lanes).may_be_for_own_warp();
    });
    return pauses;
}

} // namespace kport
