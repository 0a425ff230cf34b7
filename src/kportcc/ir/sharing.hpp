#ifndef KPORTCC_IR_SHARING_HPP
#define KPORTCC_IR_SHARING_HPP

#include <llvm/ADT/DenseMap.h>
#include <llvm/IR/Instructions.h>

namespace kport {

// For each block where a thread goes on after a pause, the blocks that it may have left.
using Pauses = llvm::DenseMap<llvm::BasicBlock *, llvm::SmallVector<llvm::BasicBlock *, 1>>;

// Merges those of the variables that hold something across a pause, and never at the same time. In a loop of
// rounds each would get a phi at every join. Only loads and stores may use them.
void share_variables(llvm::ArrayRef<llvm::AllocaInst *> variables, const Pauses &pauses);

} // namespace kport

#endif
