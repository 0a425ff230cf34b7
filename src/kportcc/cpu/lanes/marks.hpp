// What the splitter and the vectoriser share.
#ifndef KPORTCC_LANES_MARKS_HPP
#define KPORTCC_LANES_MARKS_HPP

#include "kportcc/ir/ir.hpp"
#include "kportcc/ir/loop_options.hpp"

#include <llvm/Analysis/LoopInfo.h>
#include <llvm/IR/CycleInfo.h>
#include <llvm/IR/IRBuilder.h>

namespace kport {

constexpr unsigned most_lanes = 64, line_bytes = 64;

// Options of a loop. One over threads counts from zero, and its iterations are independent.
constexpr const char *over_threads = "kport.threads"; // the most lanes that suit its rows
constexpr const char *over_warps = "kport.warps";     // the lanes that it must have
constexpr LoopOption over_sweeps{"kport.sweeps"};     // of a stride loop that is inside out
constexpr LoopOption has_long_rows{"kport.long_rows"};
constexpr LoopOption over_rows{"kport.rows"}; // of the loops around one over threads
// The two copies of a loop that was cut into segments.
constexpr LoopOption is_steady_segment{"kport.steady"}, is_loose{"kport.loose"};

// Metadata of a variable that holds a copy for each lane. Only one processor uses it, and it has room for a
// vector after each copy, so a lane that is off may read it and write the same back.
constexpr const char *for_each_lane = "kport.copies";
// Metadata of a variable that no iteration of its loop over threads leaves anything in.
constexpr const char *for_one_iteration = "kport.scratch";

// Metadata of a load or a store.
constexpr const char *likely_in_a_row = "kport.row";

inline bool is_prefetch(const llvm::Instruction &i) {
    const auto *call = llvm::dyn_cast<llvm::CallInst>(&i);
    return call && call->getIntrinsicID() == llvm::Intrinsic::prefetch;
}

inline bool is_warp_operation(const llvm::Instruction &i) {
    return is_call_of(i, {OP_LANES_BALLOT, OP_LANES_SHUFFLE32, OP_LANES_SHUFFLE64, OP_LANES_SYNC});
}

// vector_loop.cpp
// `start + steps * stride`, for integers or pointers, and for one lane or all.
llvm::Value *advance(llvm::IRBuilder<> &b, llvm::Value *start, llvm::Value *steps, int64_t stride);
// Options that have LLVM leave a loop as it is.
llvm::MDNode *finished_loop(llvm::LLVMContext &context);

// obstacles.cpp
struct Obstacle {
    const char *reason = nullptr;
    const llvm::Instruction *blamed = nullptr;
};
// Why these blocks cannot run in step. Loops that reach outside them are of no concern.
Obstacle find_obstacle_to_lanes(llvm::ArrayRef<llvm::BasicBlock *> blocks, const llvm::CycleInfo &cycles,
                                const llvm::BasicBlock *own_head = nullptr);

// private.cpp: makes `count` copies of a variable at `entry`, and has each use take the one that `own` gives
// for it.
void make_copies(llvm::AllocaInst &variable, unsigned count, llvm::BasicBlock &entry,
                 llvm::function_ref<llvm::Instruction *(llvm::Instruction &user)> own);

} // namespace kport

#endif
