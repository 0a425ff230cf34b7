/* Where a pointer comes from, and how large that is. */
#ifndef KPORTCC_ORIGINS_H
#define KPORTCC_ORIGINS_H

#include "ir.h"

/* The pointer that `address` is an offset from. */
LLVMValueRef origin_of(LLVMValueRef address);
/* The size of a local variable or a global one, else 0. */
uint64_t variable_bytes(LLVMTargetDataRef layout, LLVMValueRef origin);
/* Adds what a getelementptr adds, or returns false if that is no constant. */
bool add_constant_offset(LLVMTargetDataRef layout, LLVMValueRef step, uint64_t *offset);
/* Whether these bytes lie within a variable at a constant offset, and are aligned. */
bool is_plainly_inside(LLVMTargetDataRef layout, LLVMValueRef address, LLVMValueRef length,
                       unsigned alignment);

#endif
