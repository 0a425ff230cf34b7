/* What the two sources of one module share, with each other and with the host. */
#ifndef LANGUAGES_H
#define LANGUAGES_H

#include <kport/kernel.h>

typedef struct line {
    float slope, offset;
} line;

enum { OVERFLOW_RESULTS = 60, COMPLEX_RESULTS = 19 };

#define ONE_OVERFLOW(operation, A, B, R)                                                                     \
    {                                                                                                        \
        R result;                                                                                            \
        *out++ = __builtin_##operation##_overflow((A)a, (B)b, &result);                                      \
        *out++ = (uint64_t)+result;                                                                          \
    }
#define OVERFLOWS(A, B, R) ONE_OVERFLOW(add, A, B, R) ONE_OVERFLOW(sub, A, B, R) ONE_OVERFLOW(mul, A, B, R)

KP_INLINE void all_overflows(uint64_t a, uint64_t b, uint64_t *out){
    OVERFLOWS(int8_t, int8_t, int8_t) OVERFLOWS(uint16_t, uint16_t, uint16_t)
        OVERFLOWS(int32_t, int32_t, int32_t) OVERFLOWS(uint32_t, uint32_t, uint32_t)
            OVERFLOWS(int32_t, uint32_t, int32_t) OVERFLOWS(int64_t, int64_t, int64_t)
                OVERFLOWS(uint64_t, uint64_t, uint64_t) OVERFLOWS(int64_t, uint64_t, int64_t)
                    OVERFLOWS(uint64_t, int64_t, uint64_t) OVERFLOWS(int64_t, int32_t, uint8_t)}

/* With <tgmath.h>. */
#define COMPLEX_FUNCTIONS(z, w)                                                                              \
    {z * w,   z / w,   fabs(z), carg(z), exp(z),  log(z),  sqrt(z),  sin(z),   cos(z),  tan(z),              \
     sinh(z), cosh(z), tanh(z), asin(z), acos(z), atan(z), asinh(z), acosh(z), atanh(z)}

#ifdef __KPORTCC__
#ifdef __cplusplus
extern "C" {
#endif
    extern KP_DEVICE_CONSTANT int language_factor;
    extern KP_DEVICE_GLOBAL int language_calls;
    int scaled_in_c(kp_acc acc, int x);
    int summed_in_cpp(kp_acc acc, int x);
    int fold_in_c(int (*operation)(int, int), const int *x, int n);
#ifdef __cplusplus
}
#endif
#endif

#endif
