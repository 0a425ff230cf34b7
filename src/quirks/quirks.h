/* Workarounds for faults of LLVM, and of the OpenCL runtimes that are built on it. shared/list.cpp says when
 * each runs. */
#ifndef KPORTCC_QUIRKS_H
#define KPORTCC_QUIRKS_H

#include "kportcc/ir/llvm_passes.h"

#ifdef __cplusplus
extern "C" {
#endif

/* LLVM's usual passes for -O`level`, with the quirks between them. Without `before_vectors` they make no
 * vectors. */
void optimise(LLVMModuleRef module, LLVMTargetMachineRef machine, int level, function_pass *before_vectors);

/* Before a host image's code is generated. */
void set_frames_up_early(void);

/* For a module as clang wrote it. */
void mend_source(LLVMModuleRef module);

/* Rewrites what the compiler of an OpenCL runtime would get wrong. */
void spare_runtimes(LLVMModuleRef module);
/* More of that, and what the SPIR-V back end would, once no other pass will add code. */
void spare_spirv(LLVMModuleRef module);

#ifdef __cplusplus
}
#endif
#endif
