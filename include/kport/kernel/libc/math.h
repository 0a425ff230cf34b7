/* C11's <math.h> for kernels, in float and double. */
#ifndef KPORT_KERNEL_LIBC_MATH_H
#define KPORT_KERNEL_LIBC_MATH_H

#include <kport/kernel/acc.h>

typedef float float_t;
typedef double double_t;

#define INFINITY __builtin_inff()
#define NAN __builtin_nanf("")
#define HUGE_VAL __builtin_huge_val()
#define HUGE_VALF __builtin_huge_valf()
#define MATH_ERRNO 1
#define MATH_ERREXCEPT 2
#define math_errhandling 0

#define M_E 2.7182818284590452354
#define M_LOG2E 1.4426950408889634074
#define M_LOG10E 0.43429448190325182765
#define M_LN2 0.69314718055994530942
#define M_LN10 2.30258509299404568402
#define M_PI 3.14159265358979323846
#define M_PI_2 1.57079632679489661923
#define M_PI_4 0.78539816339744830962
#define M_1_PI 0.31830988618379067154
#define M_2_PI 0.63661977236758134308
#define M_2_SQRTPI 1.12837916709551257390
#define M_SQRT2 1.41421356237309504880
#define M_SQRT1_2 0.70710678118654752440

#define FP_NAN 0
#define FP_INFINITE 1
#define FP_ZERO 2
#define FP_SUBNORMAL 3
#define FP_NORMAL 4
#define FP_ILOGB0 (-2147483647 - 1)
#ifdef KP_DETAIL_HIP
#define FP_ILOGBNAN 2147483647
#else
#define FP_ILOGBNAN FP_ILOGB0 /* as in CUDA */
#endif

#define isgreater(x, y) __builtin_isgreater(x, y)
#define isgreaterequal(x, y) __builtin_isgreaterequal(x, y)
#define isless(x, y) __builtin_isless(x, y)
#define islessequal(x, y) __builtin_islessequal(x, y)
#define islessgreater(x, y) __builtin_islessgreater(x, y)
#define isunordered(x, y) __builtin_isunordered(x, y)

/* A host image calls the C library, and the section tells kportcc that it may. The others call OpenCL C's
 * functions, which libclc has for PTX and HSACO. */
#if !defined(__NVPTX__) && !defined(__AMDGCN__) && !defined(__SPIRV__)
#define KP_DETAIL_LIBRARY(mangled) __attribute__((__section__("kp_math")))
#elif defined(__cplusplus)
/* Here those names may be the source's own overloads, so kportcc renames the calls. */
#define KP_DETAIL_LIBRARY(mangled) __attribute__((const))
#else
#define KP_DETAIL_LIBRARY(mangled) __asm__(mangled) __attribute__((const))
#endif

#define KP_DETAIL_MATH1(length, name)                                                                        \
    float name##f(float) KP_DETAIL_LIBRARY("_Z" #length #name "f");                                          \
    double name(double) KP_DETAIL_LIBRARY("_Z" #length #name "d")
#define KP_DETAIL_MATH2(length, name)                                                                        \
    float name##f(float, float) KP_DETAIL_LIBRARY("_Z" #length #name "ff");                                  \
    double name(double, double) KP_DETAIL_LIBRARY("_Z" #length #name "dd")

#ifdef __cplusplus
extern "C" {
#endif
KP_DETAIL_MATH1(4, acos);
KP_DETAIL_MATH1(5, acosh);
KP_DETAIL_MATH1(4, asin);
KP_DETAIL_MATH1(5, asinh);
KP_DETAIL_MATH1(4, atan);
KP_DETAIL_MATH1(5, atanh);
KP_DETAIL_MATH1(4, cbrt);
KP_DETAIL_MATH1(3, cos);
KP_DETAIL_MATH1(4, cosh);
KP_DETAIL_MATH1(3, erf);
KP_DETAIL_MATH1(4, erfc);
KP_DETAIL_MATH1(3, exp);
KP_DETAIL_MATH1(4, exp2);
KP_DETAIL_MATH1(5, expm1);
KP_DETAIL_MATH1(6, lgamma);
KP_DETAIL_MATH1(3, log);
KP_DETAIL_MATH1(5, log10);
KP_DETAIL_MATH1(5, log1p);
KP_DETAIL_MATH1(4, log2);
KP_DETAIL_MATH1(4, logb);
KP_DETAIL_MATH1(3, sin);
KP_DETAIL_MATH1(4, sinh);
KP_DETAIL_MATH1(3, tan);
KP_DETAIL_MATH1(4, tanh);
KP_DETAIL_MATH1(6, tgamma);
KP_DETAIL_MATH2(5, atan2);
KP_DETAIL_MATH2(4, fdim);
KP_DETAIL_MATH2(4, fmod);
KP_DETAIL_MATH2(5, hypot);
KP_DETAIL_MATH2(9, nextafter);
KP_DETAIL_MATH2(3, pow);
KP_DETAIL_MATH2(9, remainder);
float ldexpf(float, int) KP_DETAIL_LIBRARY("_Z5ldexpfi");
double ldexp(double, int) KP_DETAIL_LIBRARY("_Z5ldexpdi");

#ifdef __cplusplus
}
#endif

#include <kport/kernel/math/exact.h>
#include <kport/kernel/math/extras.h>

#endif
