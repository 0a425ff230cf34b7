/* The parts of this stage that are in C++. */
#ifndef KPORTCC_LINK_PASSES_H
#define KPORTCC_LINK_PASSES_H

#include <llvm-c/Types.h>
#include <stdbool.h>
#include <stddef.h>

#ifdef __cplusplus
extern "C" {
#endif

/* normalise.cpp */
/* Readies the modules of C++ sources for linking: kport's functions get the names that they have in C. */
void normalise_cpp(const LLVMModuleRef *modules, size_t count, bool is_for_gpu);
/* Gives what the sources define a suffix, so that no name means something to LLVM, to a library or to a GPU's
 * assembler, as `expf` and `WARP_SZ` do. */
void set_names_apart(const LLVMModuleRef *modules, size_t count, const LLVMValueRef *kernels,
                     size_t kernel_count);
/* Gives a call that had no prototype the type of its callee, where the arguments fit. */
void adopt_prototypes(LLVMModuleRef module);
/* Gives functions and calls from C the calling convention that those from C++ have. */
void restore_spirv_convention(LLVMModuleRef module);
/* Gives shared arrays an order that does not depend on when clang came to them. */
void order_shared_arrays(LLVMModuleRef module);

/* cuda.cpp */
/* Gives `__shared__` its meaning, in the normalised module of one CUDA source. */
void place_cuda_shared(LLVMModuleRef module, bool is_for_gpu);
/* In a HIP source they may mean something else than in a CUDA source of the same module, as __shfl does. */
void keep_inline_functions_apart(LLVMModuleRef module);
/* Replaces each OP_CURRENT with what its kernel is offered. */
void hand_down_acc(LLVMModuleRef module);

/* hints.cpp: gives the loops of <kport/kernel> the hints that their pragmas stand for. */
void respell_loop_hints(LLVMModuleRef module);

/* These three come after resolve_calls(), and add calls of OP_CURRENT. */
/* waits.cpp: calls OP_LET_OTHERS_RUN between the passes of each loop that may wait for another thread. */
void pause_in_waits(LLVMValueRef *kernels, size_t count);
/* lockstep.cpp: calls OP_KEEP_IN_STEP around volatile accesses. */
void keep_warps_in_step(LLVMValueRef *kernels, size_t count);
/* convergence.cpp: answers OP_CONVERGED_LANES, for warps of at most that many lanes. Unless it `optimises`,
 * the variables stay in memory. */
void track_lanes(LLVMValueRef *kernels, size_t count, unsigned lanes, bool optimises);

/* host_parts.cpp */
/* Each alias becomes what it names, and each ifunc a function that is not defined. */
void resolve_aliases(LLVMModuleRef module);
/* Leaves all that `typeid` needs undefined, so that a kernel's use of it is found. */
void forget_type_descriptions(LLVMModuleRef module);

/* printing.cpp: has each call of printf in a normalised module print as kp_printf does. */
void route_printf(LLVMModuleRef module);

/* ranges.cpp: makes each loop over a range of ranges.hpp the nest that its macro is. No pass may have run. */
void nest_ranges(LLVMModuleRef module);

/* pointers.cpp: afterwards the address of a function is only a number. A call with no one target stays. */
void resolve_calls(LLVMValueRef *kernels, size_t count);

/* arithmetic.cpp: gives each cast from floating point and each integer division the result that the manual
 * has. No pass may have run. If `processor_saturates`, casts to 32 and 64 bits are LLVM's saturating ones. */
void define_arithmetic(LLVMModuleRef module, bool processor_saturates);
/* Whether clang has folded integers into no value, as it does with `7 / 0`. No pass may have run. */
bool has_lost_values(LLVMModuleRef module);
/* The instruction that uses such a thing and may run, or NULL. */
LLVMValueRef first_lost_value(LLVMValueRef function);

/* undefined.cpp */
/* Gives a variable some value before it is set, so that a thread may branch on it. No pass may have run. */
void settle_unset_variables(LLVMModuleRef module);
/* Lets a thread pass or return a variable that only others have set, as to a shuffle. LLVM would conclude
 * that every thread takes the branch that sets it. */
void allow_unset_values(LLVMModuleRef module);
/* Keeps a driver's compiler from that conclusion. */
void zero_unset_values(LLVMModuleRef module);
/* As on an NVIDIA card, a shift by the width or more moves every bit out. */
void clamp_shifts(LLVMModuleRef module);

/* failures.cpp */
/* Turns each call that would end the program into OP_FAIL. */
void mark_failures(LLVMModuleRef module);
/* Gives a declared function a body that fails, or a variable zeros. */
void define_as_failure(LLVMValueRef global);
/* After an OP_FAIL each function returns, up to the OP_OFFER, which reports it. No OP_OFFER is left. */
void carry_failures(LLVMModuleRef module, bool (*is_library)(const void *context, const char *file),
                    const void *context);

#ifdef __cplusplus
}
#endif
#endif
