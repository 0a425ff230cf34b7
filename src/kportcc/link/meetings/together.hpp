// What the passes share that add meetings to a kernel.
#ifndef KPORTCC_TOGETHER_HPP
#define KPORTCC_TOGETHER_HPP

#include "kportcc/ir/calls.hpp"

namespace kport {

// Calls one of <kport/kernel/lowered.h> before `place`, with the kernel's acc and then `more`.
llvm::CallInst *call_with_acc(llvm::Instruction &place, operation op,
                              llvm::ArrayRef<llvm::Value *> more = {});

// Whether it points into one of the thread's variables.
bool is_private(const llvm::Value *pointer);
// Memory that is not the thread's own.
bool reads_volatile(const llvm::Instruction &i);
bool writes_volatile(const llvm::Instruction &i);

// The source's call of __threadfence_block().
bool is_block_fence(const llvm::Instruction &i);

// releases.cpp: the calls of OP_CONVERGED_LANES where a lane may hold what another of its warp waits for.
// Those calls, and those of OP_LET_OTHERS_RUN, must be in the kernel itself.
llvm::SmallPtrSet<llvm::Instruction *, 8> questions_under_locks(llvm::Function &kernel, unsigned lanes);

} // namespace kport

#endif
