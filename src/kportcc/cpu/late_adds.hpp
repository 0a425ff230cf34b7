// Atomic adds whose results are unused may be added together first, until the thread could tell.
#ifndef KPORTCC_CPU_LATE_ADDS_HPP
#define KPORTCC_CPU_LATE_ADDS_HPP

#include "kportcc/ir/ir.hpp"

namespace kport {

// Attributes of such a call. Nothing that could tell comes after the first; after the second, accesses do.
constexpr const char *is_last_add = "kport-last-add", *is_followed_add = "kport-followed-add";

inline bool is_unused_add(const llvm::Instruction &i) {
    return i.use_empty() && calls_atomic_that(i, is_adding_atomic);
}

// An atomic at block scope, which needs no lock.
inline bool is_plain_update(const llvm::CallInst &call) {
    const auto *scope = calls_atomic(call)
                            ? llvm::dyn_cast<llvm::ConstantInt>(call.getArgOperand(call.arg_size() - 1))
                            : nullptr;
    return scope && scope->isZero();
}

inline bool may_be_late(const llvm::CallInst &call) {
    return call.hasFnAttr(is_last_add) || call.hasFnAttr(is_followed_add);
}

// Its functions then go, unless something calls them.
inline void release_table(llvm::Module &module) {
    for (const operation helper : {OP_OPEN_ADDS, OP_ADD_LATE, OP_MIND_ADDS, OP_SETTLE_ADDS})
        if (llvm::Function *f = function_for(&module, helper))
            f->setLinkage(llvm::GlobalValue::InternalLinkage);
}

// Where a pointer leads, in an entry or in the code of a block. `own` is what lasts no longer than a block
// does, or is never written.
enum class Memory { own, device, unknown };
Memory memory_of(const llvm::Value *pointer, const llvm::Function &f);

// Null for what has no address, or several.
llvm::Value *place_of(const llvm::Instruction &access);

// Whether it matters to this instruction that the add has been made.
bool could_tell(const llvm::Instruction &i, const llvm::Instruction &add);

// All that may run after any of these, but over the edges that are cut.
std::vector<llvm::Instruction *>
instructions_after(llvm::ArrayRef<llvm::Instruction *> starts,
                   llvm::function_ref<bool(const llvm::BasicBlock *from, const llvm::BasicBlock *to)> is_cut);

} // namespace kport

#endif
