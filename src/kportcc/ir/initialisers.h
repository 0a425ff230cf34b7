#ifndef KPORTCC_INITIALISERS_H
#define KPORTCC_INITIALISERS_H

#include <llvm-c/Types.h>

#ifdef __cplusplus
extern "C" {
#endif

void expand_shared_initialisers(LLVMModuleRef module);

#ifdef __cplusplus
}
#endif
#endif
