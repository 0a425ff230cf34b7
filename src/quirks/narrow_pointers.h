#ifndef KP_QUIRKS_NARROW_POINTERS_H
#define KP_QUIRKS_NARROW_POINTERS_H

#include <llvm-c/Types.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Only for a module that is looked at, and never emitted. */
void widen_narrow_pointers(LLVMModuleRef module);

#ifdef __cplusplus
}
#endif
#endif
