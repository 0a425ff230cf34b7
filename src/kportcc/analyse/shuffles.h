#ifndef KPORTCC_SHUFFLES_H
#define KPORTCC_SHUFFLES_H

#include <llvm-c/Types.h>
#include <stdbool.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Whether a shuffle counts on lanes that a small warp lacks, in a kernel that never asks the warp's size. */
bool assumes_lanes(LLVMValueRef kernel);

#ifdef __cplusplus
}
#endif
#endif
