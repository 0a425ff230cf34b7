#ifndef KPORTCC_IR_EDGES_HPP
#define KPORTCC_IR_EDGES_HPP

#include <llvm/IR/CycleInfo.h>

namespace kport {

using EdgeTest = bool(llvm::BasicBlock *from, llvm::BasicBlock *to, const llvm::CycleInfo &cycles);

// Puts a block on each critical edge that is wanted.
void split_edges(llvm::Function &f, EdgeTest *wanted);

} // namespace kport

#endif
