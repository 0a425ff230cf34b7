#ifndef KPORTCC_TOGETHER_HPP
#define KPORTCC_TOGETHER_HPP

#include "kportcc/ir/calls.hpp"
#include "rewrites.h"

#include <llvm/IR/IRBuilder.h>

namespace kport {

// cuda.cpp: calls one of <kport/kernel/lowered.h> before `place`, with the kernel's acc and then `more`.
llvm::CallInst *call_with_acc(llvm::Instruction &place, operation op,
                              llvm::ArrayRef<llvm::Value *> more = {});

// lockstep.cpp: to memory that is not the thread's own.
bool writes_volatile(const llvm::Instruction &i);

} // namespace kport

#endif
