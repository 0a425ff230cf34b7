// Which blocks of a function lead to which.
#ifndef KPORTCC_BLOCKS_HPP
#define KPORTCC_BLOCKS_HPP

#include <llvm/ADT/SetVector.h>
#include <llvm/IR/Function.h>

namespace kport {

using Blocks = llvm::SmallSetVector<llvm::BasicBlock *, 16>;

// Those that have such an instruction, or lead to one.
Blocks blocks_before(llvm::Function &f, llvm::function_ref<bool(const llvm::Instruction &)> wanted);
// These, and all that they lead to. It neither includes nor goes through a block that `is_closed`.
Blocks reached_from(llvm::ArrayRef<llvm::BasicBlock *> starts,
                    llvm::function_ref<bool(const llvm::BasicBlock *)> is_closed = nullptr);

} // namespace kport

#endif
