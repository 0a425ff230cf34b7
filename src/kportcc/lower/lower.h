/* The steps that bring the IR into the subset that each back end gets right. */
#ifndef KPORTCC_LOWER_H
#define KPORTCC_LOWER_H

#include <llvm-c/Types.h>
#include <stdbool.h>

#ifdef __cplusplus
extern "C" {
#endif

/* joins.cpp: comes before each use of LLVM's analysis of uniformity. */
void expose_joins(LLVMValueRef function);

/* halves.cpp: leaves no _Float16 and no __bf16. Each is its 16 bits, and each operation is done in float. */
void lower_halves(LLVMModuleRef module);

/* integers.cpp: leaves integers of 1, 8, 16, 32 and 64 bits only. None of another width may cross a call. */
void lower_integers(LLVMModuleRef module);

/* builtins.cpp: writes out, in plain arithmetic, those that SPIR-V lacks. None may work on a vector. */
void lower_builtins(LLVMModuleRef module);

/* memory.cpp */
/* Turns each copy from a constant that holds an address in shared memory into stores. */
void expand_shared_initialisers(LLVMModuleRef module);
/* Turns each memmove into a call of kp_detail_move(), and drops prefetches. */
void lower_memory_calls(LLVMModuleRef module);
/* Likewise for a memset, unless it is short and constant: the SPIR-V back end copies from a table that long.
 */
void lower_long_fills(LLVMModuleRef module);
/* Cuts into bytes what the AMD back end would leave misaligned: volatile accesses, and integers over 64 bits.
 */
void split_misaligned_accesses(LLVMModuleRef module);
/* Aligns by hand each local variable that wants over 16 bytes. */
void align_variables(LLVMModuleRef module);
/* Leaves no type in memory that SPIR-V cannot spell, such as an empty array. */
void lower_memory_types(LLVMModuleRef module);

/* context.cpp: expects kp_detail_bind() in entries only. Leaves one in each of these functions too, which get
 * the globals as one more parameter. If `passes_worker`, the worker follows. */
void pass_context(LLVMValueRef *functions, size_t count, bool passes_worker);

/* rounds.cpp: settles what target/rounds.h leaves open, in an entry that holds all its meetings. */
typedef enum native_meetings {
    MEET_ANYWHERE,  /* a thread may end before a meeting */
    MEET_IN_STEP,   /* so may a lane, but what it does on its way out may be put off until its warp ends */
    MEET_ALL_ALIKE, /* every thread of the block must come */
} native_meetings;
/* BOTH_WAYS is for loops that only PoCL gets wrong. The entry then takes rounds, and has a twin that does
 * not. */
typedef enum meeting_way { DIRECTLY, IN_ROUNDS, BOTH_WAYS } meeting_way;
#define DIRECT_TWIN ".direct"
/* The entry may be replaced. */
meeting_way settle_meetings(LLVMValueRef entry, native_meetings native);

#ifdef __cplusplus
}
#endif
#endif
