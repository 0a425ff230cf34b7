/* The vectoriser: runs a loop's whole body for several threads or elements at once, one in each lane.
 * docs/vectors.md explains it. */
#ifndef KPORTCC_LANES_H
#define KPORTCC_LANES_H

#include <llvm-c/Types.h>
#include <stdbool.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct vector_unit {
    unsigned bits;         /* of a register */
    bool has_masked_moves; /* of 32 and 64 bits */
    bool has_mask_registers;
    bool is_wanted; /* else only warps get vectors, which they need */
    bool ignores_cost;
} vector_unit;

/* Once for a family: finds those of kport's loops that LLVM cannot vectorise, and brings them into shape. */
void prepare_element_loops(LLVMValueRef entry);

bool has_element_loops(LLVMValueRef entry);

/* Vectorises those loops, and the splitter's loops over threads, where that is right and faster. */
void vectorise_lanes(LLVMValueRef function, vector_unit machine);

/* Right before LLVM's vectoriser: takes out of inner loops the loads of their bounds and arrays, under a
 * test. Returns whether it has changed the function. */
bool hoist_for_llvm(LLVMValueRef function);

/* After the optimiser, for a machine without mask registers. It leaves dead code. */
void widen_masks(LLVMValueRef function, vector_unit machine);

#ifdef __cplusplus
}
#endif
#endif
