// What differs between the lanes of a warp in a CUDA kernel.
#ifndef KPORTCC_WARP_DRAFT_HPP
#define KPORTCC_WARP_DRAFT_HPP

#include "kportcc/ir/calls.hpp"
#include "kportcc/ir/uniformity.hpp"

namespace kport {

// A condition, and the side of its branch.
using Guard = std::pair<llvm::Value *, bool>;

// Its helpers are inlined down to kport's operations, each call of which stays one call.
class WarpDraft : public Draft {
  public:
    explicit WarpDraft(llvm::Function &original, unsigned lanes = 32);

    // Within each group of that many neighbours. Only in a block with short rows do they differ along y or z.
    Uniformity among(unsigned lanes = 32, bool has_short_rows = false) const;
    // Only by what the lanes read, and not by their numbers.
    Uniformity by_data(const Uniformity &in_warp) const;
    // As `threadIdx.x % 32 == 0` does.
    bool admits_one_lane(Guard guard, unsigned lanes) const;
};

// The lanes that a vote, a shuffle or a warp barrier names. Null for any other instruction.
llvm::Value *mask_of_meeting(const llvm::Instruction &i);

// The branches that part the lanes, and have a side that all take which come to the block.
llvm::SmallVector<Guard> guards_of(llvm::BasicBlock *block, const Uniformity &lanes);

// Pointers from different arguments, variables or fields are taken to be apart.
bool share_an_object(llvm::Value *one, llvm::Value *other);

} // namespace kport

#endif
