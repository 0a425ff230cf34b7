/* The part of <math.h> whose results are exact, and so the same on every target. */
#ifndef KPORT_KERNEL_MATH_EXACT_H
#define KPORT_KERNEL_MATH_EXACT_H

#include <kport/kernel/libc/math.h>

/* `f` is the suffix of the type's functions, and `U` an integer of its size. */
#define KP_DETAIL_EXACT_MATH(T, f, U, mantissa_bits, bias)                                                   \
    KP_INLINE T fabs##f(T x) {                                                                               \
        return __builtin_fabs##f(x);                                                                         \
    }                                                                                                        \
    KP_INLINE T sqrt##f(T x) {                                                                               \
        return __builtin_elementwise_sqrt(x);                                                                \
    }                                                                                                        \
    KP_INLINE T ceil##f(T x) {                                                                               \
        return __builtin_elementwise_ceil(x);                                                                \
    }                                                                                                        \
    KP_INLINE T floor##f(T x) {                                                                              \
        return __builtin_elementwise_floor(x);                                                               \
    }                                                                                                        \
    KP_INLINE T trunc##f(T x) {                                                                              \
        return __builtin_elementwise_trunc(x);                                                               \
    }                                                                                                        \
    KP_INLINE T round##f(T x) {                                                                              \
        return __builtin_elementwise_round(x);                                                               \
    }                                                                                                        \
    KP_INLINE T rint##f(T x) {                                                                               \
        return __builtin_elementwise_rint(x);                                                                \
    }                                                                                                        \
    KP_INLINE T nearbyint##f(T x) {                                                                          \
        return rint##f(x);                                                                                   \
    }                                                                                                        \
    KP_INLINE long lrint##f(T x) {                                                                           \
        return (long)rint##f(x);                                                                             \
    }                                                                                                        \
    KP_INLINE long long llrint##f(T x) {                                                                     \
        return (long long)rint##f(x);                                                                        \
    }                                                                                                        \
    KP_INLINE long lround##f(T x) {                                                                          \
        return (long)round##f(x);                                                                            \
    }                                                                                                        \
    KP_INLINE long long llround##f(T x) {                                                                    \
        return (long long)round##f(x);                                                                       \
    }                                                                                                        \
    KP_INLINE T copysign##f(T x, T y) {                                                                      \
        return __builtin_copysign##f(x, y);                                                                  \
    }                                                                                                        \
    KP_INLINE T fmin##f(T x, T y) {                                                                          \
        return __builtin_fmin##f(x, y);                                                                      \
    }                                                                                                        \
    KP_INLINE T fmax##f(T x, T y) {                                                                          \
        return __builtin_fmax##f(x, y);                                                                      \
    }                                                                                                        \
    KP_INLINE T fma##f(T x, T y, T z) {                                                                      \
        return __builtin_elementwise_fma(x, y, z);                                                           \
    }                                                                                                        \
    KP_INLINE T nan##f(const char *__payload) {                                                              \
        return (void)__payload, __builtin_nan##f("");                                                        \
    }                                                                                                        \
    KP_INLINE T scalbn##f(T x, int __n) {                                                                    \
        return ldexp##f(x, __n);                                                                             \
    }                                                                                                        \
    KP_INLINE T scalbln##f(T x, long __n) {                                                                  \
        return ldexp##f(x, (int)kp_max(kp_min(__n, 65536), -65536));                                         \
    }                                                                                                        \
    KP_INLINE bool kp_detail_signbit##f(T x) {                                                               \
        return __builtin_bit_cast(U, x) >> (sizeof(U) * 8 - 1);                                              \
    }                                                                                                        \
    KP_INLINE int kp_detail_biased_exponent##f(T x) {                                                        \
        return (int)(__builtin_bit_cast(U, x) >> mantissa_bits) & (2 * bias + 1);                            \
    }                                                                                                        \
    KP_INLINE int kp_detail_classify##f(T x) {                                                               \
        int __exponent = kp_detail_biased_exponent##f(x);                                                    \
        bool __has_fraction = __builtin_bit_cast(U, x) & (((U)1 << mantissa_bits) - 1);                      \
        return __exponent == 2 * bias + 1 ? (__has_fraction ? FP_NAN : FP_INFINITE)                          \
               : __exponent               ? FP_NORMAL                                                        \
                                          : (__has_fraction ? FP_SUBNORMAL : FP_ZERO);                       \
    }                                                                                                        \
    KP_INLINE T frexp##f(T x, int *__exponent) {                                                             \
        int __kind = kp_detail_classify##f(x), __shift = __kind == FP_SUBNORMAL ? mantissa_bits : 0;         \
        U __bits = __builtin_bit_cast(U, __shift ? x * (T)((U)1 << mantissa_bits) : x);                      \
        U __field = (U)(2 * bias + 1) << mantissa_bits;                                                      \
        *__exponent =                                                                                        \
            __kind < FP_SUBNORMAL ? 0 : (int)((__bits & __field) >> mantissa_bits) - (bias - 1) - __shift;   \
        return __kind < FP_SUBNORMAL                                                                         \
                   ? x                                                                                       \
                   : __builtin_bit_cast(T, (__bits & ~__field) | (U)(bias - 1) << mantissa_bits);            \
    }                                                                                                        \
    KP_INLINE int ilogb##f(T x) {                                                                            \
        int __kind = kp_detail_classify##f(x), __exponent;                                                   \
        frexp##f(x, &__exponent);                                                                            \
        return __kind == FP_ZERO       ? FP_ILOGB0                                                           \
               : __kind == FP_NAN      ? FP_ILOGBNAN                                                         \
               : __kind == FP_INFINITE ? INT32_MAX                                                           \
                                       : __exponent - 1;                                                     \
    }                                                                                                        \
    KP_INLINE T modf##f(T x, T *__whole) {                                                                   \
        *__whole = trunc##f(x);                                                                              \
        return copysign##f(x == *__whole ? 0 : x - *__whole, x);                                             \
    }                                                                                                        \
    KP_INLINE T remquo##f(T x, T y, int *__quotient) {                                                       \
        T __rest = remainder##f(x, y), __size = fabs##f(y);                                                  \
        T __nearest = fmod##f(fabs##f(x), 8 * __size),                                                       \
          __signed_rest = kp_detail_signbit##f(x) ? -__rest : __rest;                                        \
        int __low_bits =                                                                                     \
            __rest == __rest ? (int)rint##f(__nearest / __size - __signed_rest / __size) & 7 : 0;            \
        *__quotient = kp_detail_signbit##f(x) == kp_detail_signbit##f(y) ? __low_bits : -__low_bits;         \
        return __rest;                                                                                       \
    }

KP_DETAIL_EXACT_MATH(float, f, uint32_t, 23, 127)
KP_DETAIL_EXACT_MATH(double, , uint64_t, 52, 1023)

#define fpclassify(x) _Generic(x, float: kp_detail_classifyf, default: kp_detail_classify)(x)
#define signbit(x) (int)_Generic(x, float: kp_detail_signbitf, default: kp_detail_signbit)(x)
#define isnan(x) __builtin_isunordered(x, 0.0F)
#define isinf(x) (fpclassify(x) == FP_INFINITE)
#define isfinite(x) (fpclassify(x) > FP_INFINITE)
#define isnormal(x) (fpclassify(x) == FP_NORMAL)

#endif
