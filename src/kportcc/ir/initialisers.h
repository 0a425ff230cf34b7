#ifndef KPORTCC_INITIALISERS_H
#define KPORTCC_INITIALISERS_H

#include <llvm-c/Types.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Turns each copy from a constant that holds an address in shared memory into stores. */
void expand_shared_initialisers(LLVMModuleRef module);

#ifdef __cplusplus
}
#endif
#endif
