// From sm_70 on, the lanes of a mask may meet in two places, as in both arms of a branch. Lanes that run in
// step cannot do that, so such a kernel has to be known.
// Expects: pointers resolved.
// Leaves: the IR as it was, and each CUDA kernel's `apart` and `is_apart_in_rows`.
#include "kportcc/link/kernels.hpp"
#include "kportcc/link/meetings/polls.hpp"
#include "kportcc/link/meetings/warp_draft.hpp"
#include "passes.h"

#include <llvm/ADT/SmallVectorExtras.h>
#include <llvm/Analysis/PostDominators.h>
#include <llvm/IR/DebugInfoMetadata.h>

using namespace llvm;
using namespace kport;

namespace {

// The first in each block, of those of one kind that have the same mask.
using Meetings = MapVector<const BasicBlock *, Instruction *>;

std::vector<Meetings> sort_meetings(Function &f) {
    std::vector<Meetings> sorts;
    for (Instruction &i : instructions(f)) {
        if (!mask_of_meeting(i))
            continue;
        auto sort = find_if(sorts, [&](const Meetings &known) {
            const Instruction &other = *known.front().second;
            return operation_called(wrap(&i)) == operation_called(wrap(&other)) &&
                   are_alike(mask_of_meeting(i), mask_of_meeting(other));
        });
        (sort == sorts.end() ? sorts.emplace_back() : *sort).try_emplace(i.getParent(), &i);
    }
    erase_if(sorts, [](const Meetings &sort) { return sort.size() < 2; });
    return sorts;
}

// Returns the blocks that then hold them.
Blocks cut_around_barriers(Function &f) {
    const Reach to_barrier(*f.getParent(), OP_USES_BARRIER);
    const SmallVector<Instruction *> calls(make_pointer_range(
        make_filter_range(instructions(f), [&](const Instruction &i) { return to_barrier.from(i); })));
    Blocks barriers;
    for (Instruction *call : reverse(calls)) {
        call->getParent()->splitBasicBlock(call->getNextNode());
        barriers.insert(call->getParent()->splitBasicBlock(call));
    }
    return barriers;
}

// As the body of a second `if (i < n)` is, for a lane that has skipped the first.
bool is_ruled_out(const BasicBlock *block, const BasicBlock &branch, const BasicBlock *side) {
    const Instruction *first = branch.getTerminator(),
                      *second = block->getSinglePredecessor() ? block->getSinglePredecessor()->getTerminator()
                                                              : nullptr;
    return second && second->getNumSuccessors() == 2 && second->getOperand(0) == first->getOperand(0) &&
           (second->getSuccessor(0) == block) != (first->getSuccessor(0) == side);
}

struct Search {
    const Meetings &meetings;
    const Blocks &barriers;
    const PostDominatorTree &post_dominators;

    // A lane that skips a meeting, and goes on to one that all come to, is at fault.
    SmallSetVector<Instruction *, 4> next_from(BasicBlock *side, const BasicBlock &branch) const {
        SmallSetVector<Instruction *, 4> next;
        reached_from(side, [&](const BasicBlock *block) {
            if (is_ruled_out(block, branch, side))
                return true;
            Instruction *meeting = meetings.lookup(block);
            if (meeting && !post_dominators.dominates(block, &branch))
                next.insert(meeting);
            return meeting || block == &branch || barriers.contains(const_cast<BasicBlock *>(block));
        });
        return next;
    }

    // A meeting that only one side leads to, where another side leads to another.
    Instruction *pair_after(BasicBlock &branch) const {
        const auto sides =
            map_to_vector(successors(&branch), [&](BasicBlock *to) { return next_from(to, branch); });
        for (const auto &side : sides)
            for (Instruction *meeting : side)
                if (any_of(sides,
                           [&](const auto &other) { return !other.empty() && !other.contains(meeting); }))
                    return meeting;
        return nullptr;
    }
};

place place_of(const Instruction &i) {
    const DILocation *at = i.getDebugLoc();
    return at ? place{strdup(at->getFilename().str().c_str()), at->getLine(), at->getColumn()}
              : place{"", 0, 0};
}

// A warp operation whose other lanes may be at another, or a place with no file.
place find_meeting_apart(Function &f, bool has_short_rows) {
    if (!Reach(*f.getParent(), OP_USES_WARP).from(f))
        return {};
    const WarpDraft draft(f);
    const Blocks barriers = cut_around_barriers(draft.function);
    const std::vector<Meetings> sorts = sort_meetings(draft.function);
    if (sorts.empty())
        return {};
    const PostDominatorTree post_dominators(draft.function);
    // A mask that differs within a warp is a tile's, and tiles may go their own ways.
    const Uniformity in_warp = draft.among(32, has_short_rows), in_tile = draft.among(2, has_short_rows);
    for (const Meetings &meetings : sorts) {
        const Uniformity &lanes =
            in_warp.varies(mask_of_meeting(*meetings.front().second)) ? in_tile : in_warp;
        for (BasicBlock &block : draft.function)
            if (Instruction *found = lanes.parts_threads(block)
                                         ? Search{meetings, barriers, post_dominators}.pair_after(block)
                                         : nullptr)
                return place_of(*found);
    }
    return {};
}

} // namespace

void find_meetings_apart(unit *u) {
    EXPECT(are_pointers_resolved(u->module));
    FOR_EACH(k, u->program->kernels)
        if (is_cuda(k->definition.source)) {
            k->apart = find_meeting_apart(function_of(u, k), true);
            k->is_apart_in_rows = k->apart.file && find_meeting_apart(function_of(u, k), false).file;
        }
}
