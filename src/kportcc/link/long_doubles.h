/* What a kernel can have of long double. */
#ifndef KPORTCC_LONG_DOUBLES_H
#define KPORTCC_LONG_DOUBLES_H

#include <llvm-c/Types.h>
#include <stdbool.h>
#include <stddef.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Works out what is constant, and has each function inlined that takes or gives one. */
void fold_long_doubles(LLVMModuleRef module);
/* Whether it does more with one than copy it. */
bool computes_with_long_double(LLVMValueRef instruction);
/* In these functions and variables each becomes 16 plain bytes. None may compute with one. */
void respell_long_doubles(const LLVMValueRef *globals, size_t count);

#ifdef __cplusplus
}
#endif
#endif
