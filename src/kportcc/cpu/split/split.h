/* The splitter: turns one thread's code into a whole block's. docs/barriers.md explains it. */
#ifndef KPORTCC_SPLIT_H
#define KPORTCC_SPLIT_H

#include <llvm-c/Types.h>
#include <stdbool.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct block_shape {
    unsigned rank, warp_size;
    bool is_usual; /* rows are whole warps, and worth vectors */
} block_shape;

typedef struct split_result {
    const char *obstacle; /* NULL, or why it was not split; the function is then of no further use */
    LLVMValueRef blamed;  /* the instruction, if one is */
    bool takes_rounds;
} split_result;

/* The function's first parameter points to the kernel's arguments. Its last six are the block's extent and
 * the thread's place in it. */
void prepare_for_split(LLVMValueRef function);
split_result split_at_barriers(LLVMValueRef function, block_shape shape);
void erase_split_operations(LLVMValueRef function);

#ifdef __cplusplus
}
#endif
#endif
