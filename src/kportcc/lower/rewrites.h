/* The parts of this stage that are in C++. */
#ifndef KPORTCC_LOWER_REWRITES_H
#define KPORTCC_LOWER_REWRITES_H

#include <llvm-c/Types.h>
#include <stdbool.h>

#ifdef __cplusplus
extern "C" {
#endif

/* halves.cpp: leaves no _Float16 and no __bf16. Each is its 16 bits, and each operation is done in float. */
void lower_halves(LLVMModuleRef module);

/* overflow.cpp: writes out __builtin_*_overflow in plain arithmetic. The second spares what a CPU has. */
void lower_overflows(LLVMModuleRef module);
void lower_odd_overflows(LLVMModuleRef module);

/* context.cpp: expects OP_BIND in entries only. Leaves one in each of these functions too, which get
 * the globals as one more parameter. If `passes_worker`, the worker follows. */
void pass_context(LLVMValueRef *functions, size_t count, bool passes_worker);

#ifdef __cplusplus
}
#endif
#endif
