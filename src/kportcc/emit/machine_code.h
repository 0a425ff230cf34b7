/* LLVM's code generator, with the quirks between its passes. */
#ifndef KPORTCC_MACHINE_CODE_H
#define KPORTCC_MACHINE_CODE_H

#include <llvm-c/TargetMachine.h>

#ifdef __cplusplus
extern "C" {
#endif

/* generate_code() leaves each function with the size of its frame, in this attribute. */
#define FRAME_BYTES "kport-frame-bytes"

/* NULL if the target cannot write that type of file. */
LLVMMemoryBufferRef generate_code(LLVMModuleRef module, LLVMTargetMachineRef machine,
                                  LLVMCodeGenFileType type);

#ifdef __cplusplus
}
#endif
#endif
