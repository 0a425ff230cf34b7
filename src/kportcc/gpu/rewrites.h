/* The parts of this stage that are in C++. Most bring the IR into the subset that a back end gets right. */
#ifndef KPORTCC_GPU_REWRITES_H
#define KPORTCC_GPU_REWRITES_H

#include <llvm-c/Types.h>
#include <stdbool.h>

#ifdef __cplusplus
extern "C" {
#endif

/* edges.cpp */
/* Comes before each use of LLVM's analysis of uniformity. */
void expose_joins(LLVMValueRef function);
void expose_all_joins(LLVMModuleRef module);
/* Comes before each use of LLVM's fix-irreducible. */
void separate_loop_entries(LLVMModuleRef module);

/* integers.cpp: leaves integers of 1, 8, 16, 32 and 64 bits only. None of another width may cross a call. */
void lower_integers(LLVMModuleRef module);

/* builtins.cpp: writes out, in plain arithmetic, those that SPIR-V lacks. None may work on a vector. */
void lower_builtins(LLVMModuleRef module);

/* casts.cpp: comes after the optimiser, which would take the range of a float from its cast. */
void use_native_casts(LLVMModuleRef module, bool is_optimised);

/* memory.cpp */
/* Turns each memmove into a call of OP_MOVE, and drops prefetches. */
void lower_memory_calls(LLVMModuleRef module);
/* Likewise for a memset, unless it is short and constant: the SPIR-V back end copies from a table that long.
 */
void lower_long_fills(LLVMModuleRef module);
/* To whole words of 32 bits, through which atomics reach smaller values. */
void pad_shared_arrays(LLVMModuleRef module);
/* Cuts each into aligned pieces. The AMD back end does so for most, but not for all. */
void split_misaligned_accesses(LLVMModuleRef module);
/* Aligns by hand each local variable that wants over 16 bytes. */
void align_variables(LLVMModuleRef module);
/* Leaves no type in memory that SPIR-V cannot spell, such as an empty array. */
void lower_memory_types(LLVMModuleRef module);
/* Makes each choice between pointers one between pointers to bytes. */
void choose_between_bytes(LLVMModuleRef module);

/* nvidia.cpp */
/* Has the simple entries read a copy of the variable, named `symbol`, unless any code does more than read it.
 */
bool read_from_constant_bank(LLVMValueRef global, const char *symbol);
/* Copies a short struct, such as a float4, 16 bytes at a time where it is so aligned. LLVM takes 8. */
void widen_copies(LLVMModuleRef module);
/* No lane ends within a basic block, so one vote there on which are alive is enough. */
void share_roll_calls(LLVMModuleRef module);

/* aligned_barriers.cpp: PTX takes the unaligned one wherever some threads may not come. It follows the
 * optimiser. */
void unalign_barriers(LLVMModuleRef module);

/* orderings.cpp */
/* PTX's back end drops the order of an atomic update, other than a compare-and-swap. */
void fence_ordered_updates(LLVMModuleRef module);
/* A SPIR-V fence or atomic orders only the kinds of memory that it names, and the back end names none. It
 * also makes an atomic load or store a plain one. */
void spell_out_orders(LLVMModuleRef module);

/* strides.cpp: takes the first pass out of each short loop over elements. */
void peel_stride_loops(LLVMValueRef simple_entry);

/* rounds.cpp: settles what target/rounds.h leaves open, in an entry that holds all its meetings. */
typedef enum native_meetings {
    MEET_ANYWHERE,  /* a thread may end before a meeting */
    MEET_IN_STEP,   /* so may a lane, but what it does on its way out may be put off until its warp ends */
    MEET_ALL_ALIKE, /* every thread of the block must come */
} native_meetings;
/* BOTH_WAYS is for kernels that only PoCL gets wrong. The entry then takes rounds, and has a twin that does
 * not. */
typedef enum meeting_way { DIRECTLY, IN_ROUNDS, BOTH_WAYS } meeting_way;
#define DIRECT_TWIN ".direct"
/* The entry may be replaced. Its threads need turns if they wait for each other, or meet in two places. */
meeting_way settle_meetings(LLVMValueRef entry, native_meetings native, bool needs_turns);

/* own_atomics.cpp: an atomic on a thread's stack becomes plain code. */
void spare_own_variables(LLVMModuleRef module);

#ifdef __cplusplus
}
#endif
#endif
