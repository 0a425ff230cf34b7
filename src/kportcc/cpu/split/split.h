/* The barrier pass: turns one thread's code into a whole block's. docs/barriers.md explains it. */
#ifndef KPORTCC_SPLIT_H
#define KPORTCC_SPLIT_H

#include <llvm-c/Types.h>

#ifdef __cplusplus
extern "C" {
#endif

/* The function's last six parameters are the block's extent and the thread's place in it, and it calls
 * OP_SPLIT_BARRIER. Returns NULL, or why it cannot be split; the function is then of no further use.
 * `*out_blamed` gets the instruction that is to blame, if one is. */
const char *split_at_barriers(LLVMValueRef function, unsigned rank, LLVMValueRef *out_blamed);

#ifdef __cplusplus
}
#endif
#endif
