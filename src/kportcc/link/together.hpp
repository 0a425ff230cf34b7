#ifndef KPORTCC_TOGETHER_HPP
#define KPORTCC_TOGETHER_HPP

#include "kportcc/ir/calls.hpp"
#include "rewrites.h"

#include <llvm/IR/IRBuilder.h>

namespace kport {

// cuda.cpp: calls one of <kport/kernel/lowered.h> before `place`, with the kernel's acc and then `more`.
llvm::CallInst *call_with_acc(llvm::Instruction &place, operation op,
                              llvm::ArrayRef<llvm::Value *> more = {});

// lockstep.cpp: memory that is not the thread's own.
bool reads_volatile(const llvm::Instruction &i);
bool writes_volatile(const llvm::Instruction &i);

// releases.cpp: the calls of OP_LET_OTHERS_RUN where a lane may wait for one of its own warp that has gone
// on. All such calls must be in the kernel itself.
llvm::SmallVector<llvm::Instruction *> waits_within_warps(llvm::Function &kernel);

} // namespace kport

#endif
