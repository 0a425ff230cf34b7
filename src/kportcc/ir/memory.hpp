// Rewrites of variables, addresses and atomics, which passes and quirks share.
#ifndef KPORTCC_IR_MEMORY_HPP
#define KPORTCC_IR_MEMORY_HPP

#include "ir.hpp"

namespace kport {

// It must have a constant size.
uint64_t bytes_of(const llvm::AllocaInst &variable);
// An array of integers with that alignment, and room for those bytes.
llvm::ArrayType *words_for(uint64_t bytes, llvm::Align alignment, llvm::LLVMContext &context);
// Replaces it with a step of so many bytes.
void count_in_bytes(llvm::GetElementPtrInst &address);
// Each variable of an unwanted type becomes words, and each address within one counts in bytes.
void respell_memory(LLVMModuleRef module, llvm::function_ref<bool(llvm::Type *)> is_unwanted);

// Replaces a memory intrinsic with a call of one of kport's helpers, which the module must have.
void call_instead(llvm::CallInst &call, operation op);

// Adds the fences that give a relaxed atomic this order.
void fence_around(llvm::Instruction *atomic, llvm::AtomicOrdering order);
// Gives an update's order to such fences.
void relax(llvm::AtomicRMWInst *update);

} // namespace kport

#endif
