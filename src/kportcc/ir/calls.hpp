// What calls lead to, and bringing it into the caller.
#ifndef KPORTCC_CALLS_HPP
#define KPORTCC_CALLS_HPP

#include "ir.hpp"

#include <llvm/ADT/SetVector.h>
#include <llvm/IR/IRBuilder.h>

namespace kport {

using InstructionTest = llvm::function_ref<bool(const llvm::Instruction &)>;
using Functions = llvm::SetVector<llvm::Function *>;

// The function that it calls by name, or null.
llvm::Function *callee_in(const llvm::Instruction &i);

// One of the functions of kport's headers, which have no lines.
bool is_kports(const llvm::Function &f);

// The functions that have a wanted instruction, or call one that leads to it.
class Reach {
  public:
    enum Depth { everywhere, outside_kport };
    Reach(llvm::Module &module, InstructionTest wanted, Depth depth = everywhere);
    // Calls of any of these operations are wanted.
    Reach(llvm::Module &module, llvm::ArrayRef<operation> any);

    bool from(const llvm::Function &f) const {
        return functions.contains(const_cast<llvm::Function *>(&f));
    }
    // Whether it is wanted, or calls such a function. It may be a copy of an operation's call, too.
    bool from(const llvm::Instruction &i) const;
    bool from(const llvm::BasicBlock &block) const {
        return any_of(block, [&](const llvm::Instruction &i) { return from(i); });
    }

  private:
    Functions functions;
    llvm::SmallVector<operation> operations;
};

// The kernels, and all that they call.
Functions called_from(llvm::ArrayRef<llvm::Function *> kernels);

// These, and the functions that lead to them by calls that count.
Functions leading_to(llvm::ArrayRef<llvm::Function *> ends,
                     llvm::function_ref<bool(llvm::CallInst &)> counts);

// The value and all that it is worked out from, the nearest first. Only instructions that pass the test are
// taken apart.
llvm::SmallSetVector<llvm::Value *, 16> parts_of(llvm::Value *value, InstructionTest has_parts);

// The module must have the operation.
llvm::CallInst *call_operation(llvm::IRBuilderBase &b, operation op,
                               llvm::ArrayRef<llvm::Value *> arguments = {});
// A call that may be inlined needs a line, where its function has any.
void take_any_line(llvm::IRBuilderBase &b);

// Inlines the wanted calls, and the wanted ones that those bring, until `budget` instructions were added.
void inline_calls(llvm::Function &f, llvm::function_ref<bool(const llvm::CallInst &)> wanted, size_t budget);

// The same, from these calls only.
void inline_calls(llvm::SmallVector<llvm::CallBase *> calls,
                  llvm::function_ref<bool(const llvm::CallInst &)> wanted, size_t budget);

// A copy of a function to optimise and to look at, while the function stays as it was written.
class Draft {
  public:
    explicit Draft(llvm::Function &original);
    Draft(const Draft &) = delete;
    Draft &operator=(const Draft &) = delete;
    ~Draft();

    // Null once a pass has erased it.
    template <class T> T *copy_of(T *value) {
        return llvm::cast_or_null<T>(copies[value]);
    }

  private:
    llvm::ValueToValueMapTy copies;

  public:
    llvm::Function &function;
};

// After edges were moved: sends each value through a variable whose uses it no longer dominates.
std::vector<llvm::AllocaInst *> restore_dominance(llvm::Function &f);

} // namespace kport

#endif
