/* What a kernel expects of its warps. */
#ifndef KPORTCC_WARPS_H
#define KPORTCC_WARPS_H

#include "kportcc/base/place.h"

#include <llvm-c/Types.h>
#include <stdbool.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Whether a shuffle counts on lanes that a small warp lacks, in a kernel that never asks the warp's size. */
bool assumes_lanes(LLVMValueRef kernel);

/* For CUDA kernels. */
/* pairs.cpp: a warp operation whose other lanes may be at another, or a place with no file. */
place find_meeting_apart(LLVMValueRef kernel, bool has_short_rows);
/* in_step.cpp: whether its lanes may talk through volatile memory, with no barrier. */
bool counts_on_lockstep(LLVMValueRef kernel);

#ifdef __cplusplus
}
#endif
#endif
