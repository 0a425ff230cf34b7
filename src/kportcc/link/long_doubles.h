/* What a kernel can have of long double. */
#ifndef KPORTCC_LONG_DOUBLES_H
#define KPORTCC_LONG_DOUBLES_H

#include <llvm-c/Types.h>
#include <stdbool.h>

#ifdef __cplusplus
extern "C" {
#endif

bool is_long_double(LLVMTypeRef type);
/* Whether it does more with one than copy it. */
bool computes_with_long_double(LLVMValueRef instruction);

#ifdef __cplusplus
}
#endif
#endif
