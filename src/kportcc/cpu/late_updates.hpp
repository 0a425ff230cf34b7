// Atomics that commute, and whose results are unused, may be combined first, until the thread could tell.
#ifndef KPORTCC_CPU_LATE_UPDATES_HPP
#define KPORTCC_CPU_LATE_UPDATES_HPP

#include "kportcc/ir/ir.hpp"

#include <llvm/Analysis/IVDescriptors.h>
#include <llvm/IR/IRBuilder.h>

namespace kport {

// Attributes of such a call. Nothing that could tell comes after the first; after the second, accesses do.
constexpr const char *is_last_update = "kport-last-update", *is_followed_update = "kport-followed-update";

// How the operands of two such atomics come together. Not for a minimum of floats, where the first of two
// zeros wins.
llvm::RecurKind combination_of(const llvm::Instruction &i);

inline bool is_unused_update(const llvm::Instruction &i) {
    return i.use_empty() && combination_of(i) != llvm::RecurKind::None;
}

// As <kport/kernel/target/late_updates.h> numbers them.
unsigned kind_in_table(const llvm::CallInst &update);
// Its operand, or those of all lanes, negated if it subtracts.
llvm::Value *as_term(llvm::IRBuilder<> &b, const llvm::CallInst &update, llvm::Value *operand);

// An atomic at block scope, which needs no lock.
inline bool is_plain_update(const llvm::CallInst &call) {
    const auto *scope = calls_atomic(call)
                            ? llvm::dyn_cast<llvm::ConstantInt>(call.getArgOperand(call.arg_size() - 1))
                            : nullptr;
    return scope && scope->isZero();
}

inline bool may_be_late(const llvm::CallInst &call) {
    return call.hasFnAttr(is_last_update) || call.hasFnAttr(is_followed_update);
}

// Its functions then go, unless something calls them.
inline void release_table(llvm::Module &module) {
    for (const operation helper :
         {OP_OPEN_UPDATES, OP_UPDATE_LATE, OP_UPDATE_ROW, OP_MIND_UPDATES, OP_SETTLE_UPDATES})
        if (llvm::Function *f = function_for(&module, helper))
            f->setLinkage(llvm::GlobalValue::InternalLinkage);
}

// Where a pointer leads, in an entry or in the code of a block. `own` is what lasts no longer than a block
// does, or is never written.
enum class Memory { own, device, unknown };
Memory memory_of(const llvm::Value *pointer, const llvm::Function &f);

// Null for what has no address, or several.
llvm::Value *place_of(const llvm::Instruction &access);

// Whether it matters to this instruction that the update has been made.
bool could_tell(const llvm::Instruction &i, const llvm::Instruction &update);

// All that may run after any of these, but over the edges that are cut.
std::vector<llvm::Instruction *>
instructions_after(llvm::ArrayRef<llvm::Instruction *> starts,
                   llvm::function_ref<bool(const llvm::BasicBlock *from, const llvm::BasicBlock *to)> is_cut);

} // namespace kport

#endif
