// gpu.h, and what passes and the back end call in C++.
#ifndef KP_QUIRKS_GPU_HPP
#define KP_QUIRKS_GPU_HPP

#include "kportcc/ir/sharing.hpp"
#include "kportcc/ir/unit.hpp"
#include "quirks/known.h"

extern "C" {
#include "gpu.h"
}

namespace kport {

// Comes before each use of LLVM's analysis of uniformity.
void expose_joins(llvm::Function &f);
// Comes before each use of LLVM's fix-irreducible.
void separate_loop_entries(llvm::Function &f);

// Whether PoCL needs the entry in rounds.
bool may_skip_any(llvm::Function &entry, llvm::ArrayRef<llvm::Instruction *> meetings);
// In a loop of rounds, `resume` switches on `way_back`, which loads the number of the thread's last meeting.
void hide_way_back(llvm::LoadInst &way_back);
// Returns the variables that it has made.
std::vector<llvm::AllocaInst *> part_cases(llvm::SwitchInst &resume, llvm::BasicBlock *paused,
                                           Pauses &pauses);

} // namespace kport

#endif
