/* Finds the structs that a target lays out otherwise than the host. No pass may have run on either module. */
#ifndef KPORTCC_LAYOUTS_H
#define KPORTCC_LAYOUTS_H

#include <llvm-c/Types.h>
#include <stddef.h>

#ifdef __cplusplus
extern "C" {
#endif

const struct layouts *note_layouts(LLVMModuleRef module);
/* An instruction that reaches into such a struct in a kernel's argument, or NULL. */
LLVMValueRef find_other_layout(const struct layouts *host, const LLVMValueRef *reached, size_t reached_count,
                               const LLVMValueRef *kernels, size_t kernel_count);

#ifdef __cplusplus
}
#endif
#endif
