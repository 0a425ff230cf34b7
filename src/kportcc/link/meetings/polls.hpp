// Tells the loops that may wait for another thread from those that only retry, search or count.
#ifndef KPORTCC_POLLS_HPP
#define KPORTCC_POLLS_HPP

#include "kportcc/ir/calls.hpp"

#include <llvm/Analysis/PostDominators.h>
#include <llvm/IR/CycleInfo.h>
#include <llvm/IR/Dominators.h>

namespace kport {

// A *poll* reads what another thread may change meanwhile: an atomic, or a volatile load. So does any load in
// a loop that has a fence.
bool is_poll(const llvm::Instruction &i);

// A volatile struct is read or written whole. For a draft, one byte of it will do.
void simplify_volatile_copies(llvm::Function &draft);
bool is_compare_and_swap(const llvm::Instruction &i);
// Of a load, a store or an atomic. Null for any other call.
llvm::Value *address_of(const llvm::Instruction &i);
// Whether they are worked out in the same way. An address is often read again from the struct that holds it.
bool are_alike(const llvm::Value *one, const llvm::Value *other, unsigned depth = 12);

// What the calls of a module lead to.
struct Calls {
    Reach polls, barriers, fences;
};

// What the kernels that a loop is part of can do to open a lock.
struct Releases {
    bool by_fence = false, by_write = false;
    bool by_update = false; // any atomic but a compare-and-swap, which is enough to set a flag
    size_t swaps = 0;       // places that compare and swap
};

enum class Waiting { no, unlikely, likely };

// For a function whose helpers are inlined, and whose variables are in registers.
class Polls {
  public:
    Polls(llvm::Function &f, const Calls &known, Releases possible);
    // In doubt it waits: that costs only time.
    Waiting judge(const llvm::Cycle &loop) const;

  private:
    const Calls &calls;
    const Releases releases;
    const llvm::DominatorTree dominators;
    // The branches that decide whether each block runs.
    llvm::DenseMap<const llvm::BasicBlock *, llvm::SmallVector<llvm::Instruction *, 2>> controllers;

    friend class Judge;
};

} // namespace kport

#endif
