/* Where a module holds the program's kernels and device variables. */
#ifndef KPORTCC_SYMBOLS_H
#define KPORTCC_SYMBOLS_H

#include "ir.h"

const char *entry_symbol(const kernel *k, kp_entry_kind kind);
LLVMValueRef find_entry(LLVMModuleRef module, const kernel *k, kp_entry_kind kind);
void drop_fiber(LLVMModuleRef module, const kernel *k);
void drop_kernel(LLVMModuleRef module, const kernel *k);
/* NULL once it is inlined. */
LLVMValueRef find_kernel(LLVMModuleRef module, const kernel *k);
bool is_kernel(const program *p, LLVMValueRef function);
const variable *find_variable(const program *p, LLVMValueRef global);

#endif
