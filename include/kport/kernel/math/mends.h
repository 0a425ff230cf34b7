/* What libclc, or an OpenCL runtime, gets wrong in <math.h>. kportcc sends each call of the function with the
 * mangled name to its mend, and the mend's own call to the library. src/quirks describes the faults. */
#ifndef KPORT_KERNEL_MATH_MENDS_H
#define KPORT_KERNEL_MATH_MENDS_H

#include <kport/kernel/math/fits.h>

#define KP_DETAIL_MEND(mangled) kp_detail_mend##mangled

/* Steps from x to within 1/2 of 1. Each factor is exact, and their product has twice the precision. Beyond
 * `limit` the result is out of range, and `small` keeps the product within it. */
#define KP_DETAIL_TGAMMA(T, f, code, limit, small)                                                           \
    T KP_DETAIL_MEND(_Z6tgamma##code)(T x) {                                                                 \
        T __whole = rint##f(x), __r = x - __whole;                                                           \
        if (!(x < (limit)))                                                                                  \
            return x * (T)INFINITY;                                                                          \
        if (x < 0 && x == __whole)                                                                           \
            return (T)NAN;                                                                                   \
        if (x < -(limit))                                                                                    \
            return copysign##f(0, __whole / 2 == trunc##f(__whole / 2) ? __r : -__r);                        \
        T __scale = fabs##f(x) > 10 ? (small) : 1, __high = __whole > 0 ? __scale : x * __scale, __low = 0;  \
        for (int __step = 1; __step < (__whole > 0 ? (int)__whole : 1 - (int)__whole); __step++) {           \
            T __factor = x - copysign##f((T)__step, x), __product = __high * __factor;                       \
            __low = fma##f(__low, __factor, fma##f(__high, __factor, -__product));                           \
            __high = __product;                                                                              \
        }                                                                                                    \
        T __reciprocal = fma##f(__r, kp_detail_gamma_fit##f(__r), 1),                                        \
          __all = copysign##f(__high + __low, __high);                                                       \
        return __whole > 0 ? __all / __reciprocal / __scale : __scale / __reciprocal / __all;                \
    }
#ifndef KP_DETAIL_WITHOUT_inexact_gammas
KP_DETAIL_TGAMMA(float, f, f, 44, 0x1p-64F)
KP_DETAIL_TGAMMA(double, , d, 190, 0x1p-256)
#endif

#ifdef __SPIRV__
#ifndef KP_DETAIL_WITHOUT_signless_logarithms
float KP_DETAIL_MEND(_Z5log1pf)(float x) {
    return copysignf(log1pf(x), x);
}

double KP_DETAIL_MEND(_Z5log1pd)(double x) {
    return copysign(log1p(x), x);
}
#endif

#ifndef KP_DETAIL_WITHOUT_steps_from_zero
float KP_DETAIL_MEND(_Z9nextafterff)(float x, float y) {
    return x == 0 && fabsf(y) > 0 ? copysignf(0x1p-149F, y) : nextafterf(x, y);
}
#endif

#ifndef KP_DETAIL_WITHOUT_subnormal_rests
float KP_DETAIL_MEND(_Z4fmodff)(float x, float y) {
    const float __rest = fmodf(x, y);
    return fabsf(__rest) == fabsf(y) ? copysignf(0, x) : __rest;
}

double KP_DETAIL_MEND(_Z4fmoddd)(double x, double y) {
    const double __rest = fmod(x, y);
    return fabs(__rest) == fabs(y) ? copysign(0, x) : __rest;
}
#endif
#else
#include <kport/kernel/math/gpu.h>

#ifndef KP_DETAIL_WITHOUT_huge_powers
double KP_DETAIL_MEND(_Z3powdd)(double x, double y) {
    return pow(x, fabs(y) > 0x1p64 ? copysign(0x1p64, y) : y);
}
#endif

#ifndef KP_DETAIL_WITHOUT_extreme_log_gammas
float KP_DETAIL_MEND(_Z6lgammaf)(float x) {
    return isinf(x) ? INFINITY : fabsf(x) < 0x1p-30F ? -logf(fabsf(x)) : lgammaf(x);
}
#endif

#ifndef KP_DETAIL_WITHOUT_scaled_subnormals
float KP_DETAIL_MEND(_Z5ldexpfi)(float x, int __n) {
    return __builtin_elementwise_ldexp(x, __n);
}

double KP_DETAIL_MEND(_Z5ldexpdi)(double x, int __n) {
    return __builtin_elementwise_ldexp(x, __n);
}
#endif

#define KP_DETAIL_RESTS(T, f, code, mantissa_bits)                                                           \
    /* Long division, by as many digits at a time as leave an exact rest. */                                 \
    T KP_DETAIL_MEND(_Z4fmod##code##code)(T x, T y) {                                                        \
        T __rest = fabs##f(x), __size = fabs##f(y);                                                          \
        if (!(__rest < (T)INFINITY && __size > 0))                                                           \
            return (T)NAN;                                                                                   \
        while (__rest >= __size) {                                                                           \
            T __step =                                                                                       \
                ldexp##f(__size, kp_max(ilogb##f(__rest) - ilogb##f(__size) - ((mantissa_bits) - 2), 0));    \
            __rest = fma##f(-trunc##f(__rest / __step), __step, __rest);                                     \
            __rest = __rest < 0 ? __rest + __step : __rest;                                                  \
        }                                                                                                    \
        return copysign##f(__rest, x);                                                                       \
    }                                                                                                        \
    T KP_DETAIL_MEND(_Z9remainder##code##code)(T x, T y) {                                                   \
        T __size = fabs##f(y), __rest = fmod##f(fabs##f(x), 2 * __size);                                     \
        if (__rest > __size - __rest) {                                                                      \
            __rest -= __size;                                                                                \
            __rest = __rest >= __size - __rest ? __rest - __size : __rest;                                   \
        }                                                                                                    \
        return signbit(x) ? -__rest : __rest;                                                                \
    }
#ifndef KP_DETAIL_WITHOUT_inexact_rests
KP_DETAIL_RESTS(float, f, f, 23)
KP_DETAIL_RESTS(double, , d, 52)
#endif
#endif

#endif
