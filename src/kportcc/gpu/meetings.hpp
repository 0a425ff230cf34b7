// How the threads of a GPU entry come to its barriers and warp operations.
#ifndef KPORTCC_MEETINGS_HPP
#define KPORTCC_MEETINGS_HPP

#include "kportcc/ir/uniformity.hpp"

namespace kport {

struct Meetings {
    // The branches at which threads may part, and not join again before a meeting of that kind.
    std::vector<llvm::BasicBlock *> partings_before_barrier, partings_before_warp;
    // A thread may write to memory on its way out, while another goes on to a barrier.
    bool writes_while_leaving = false;
    // A branch, or a pass through a loop, may skip a meeting.
    bool may_skip_one = false;
};

constexpr operation any_meeting[] = {OP_MEET_BLOCK, OP_MEET_WARP};

// Where the threads of a block begin to differ.
llvm::InstructionUniformity within_block(const llvm::Instruction &i);
Meetings find_meetings(llvm::Function &entry);

} // namespace kport

#endif
