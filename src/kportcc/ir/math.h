/* The math functions that the headers declare and do not define. */
#ifndef KPORTCC_MATH_H
#define KPORTCC_MATH_H

#include <llvm-c/Types.h>

#ifdef __cplusplus
extern "C" {
#endif

/* It stands for both the double and the float form. */
typedef struct math_function {
    const char *name;
    enum {
        MATH_IN_LIBRARY, /* libm on a CPU, and OpenCL C's or libclc on a GPU */
        MATH_SUPPLIED    /* <kport/kernel/supplied> */
    } home;
    enum { NO_VECTORS, SINCE_GLIBC_2_22, SINCE_GLIBC_2_35 } vectors; /* in libmvec, on x86-64 */
} math_function;

/* For "sin" and "sinf". NULL for a name that is none of them. */
const math_function *math_function_named(const char *name);
/* For a declaration of either, and for llvm.sin.f32 and the like where the library has the function. */
const math_function *math_function_of(LLVMValueRef function);

#ifdef __cplusplus
}
#endif
#endif
