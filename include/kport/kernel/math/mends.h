/* What libclc, or an OpenCL runtime, gets wrong in <math.h>. kportcc sends each call of the function with the
 * mangled name to its mend, and the mend's own call to the library. */
#ifndef KPORT_KERNEL_MATH_MENDS_H
#define KPORT_KERNEL_MATH_MENDS_H

#include <kport/kernel/math/fits.h>

#define KP_DETAIL_MEND(mangled) kp_detail_mend##mangled

/* Steps from x to within 1/2 of 1. Each factor is exact, and their product has twice the precision. Beyond
 * `limit` the result is out of range, and `small` keeps the product within it. */
#define KP_DETAIL_TGAMMA(T, f, code, limit, small)                                                           \
    T KP_DETAIL_MEND(_Z6tgamma##code)(T x) {                                                                 \
        T whole = rint##f(x), r = x - whole;                                                                 \
        if (!(x < (limit)))                                                                                  \
            return x * (T)INFINITY;                                                                          \
        if (x < 0 && x == whole)                                                                             \
            return (T)NAN;                                                                                   \
        if (x < -(limit))                                                                                    \
            return copysign##f(0, whole / 2 == trunc##f(whole / 2) ? r : -r);                                \
        T scale = fabs##f(x) > 10 ? (small) : 1, high = whole > 0 ? scale : x * scale, low = 0;              \
        for (int step = 1; step < (whole > 0 ? (int)whole : 1 - (int)whole); step++) {                       \
            T factor = x - copysign##f((T)step, x), product = high * factor;                                 \
            low = fma##f(low, factor, fma##f(high, factor, -product));                                       \
            high = product;                                                                                  \
        }                                                                                                    \
        T reciprocal = fma##f(r, kp_detail_gamma_fit##f(r), 1), all = copysign##f(high + low, high);         \
        return whole > 0 ? all / reciprocal / scale : scale / reciprocal / all;                              \
    }
KP_DETAIL_TGAMMA(float, f, f, 44, 0x1p-64F)
KP_DETAIL_TGAMMA(double, , d, 190, 0x1p-256)

#ifdef __SPIRV__
/* The result has the sign of a zero argument, or of a tiny one. */
float KP_DETAIL_MEND(_Z5log1pf)(float x) {
    return copysignf(log1pf(x), x);
}

double KP_DETAIL_MEND(_Z5log1pd)(double x) {
    return copysign(log1p(x), x);
}
#else
#include <kport/kernel/math/gpu.h>

/* A larger power gives the same result, but overflows on the way. */
double KP_DETAIL_MEND(_Z3powdd)(double x, double y) {
    return pow(x, fabs(y) > 0x1p64 ? copysign(0x1p64, y) : y);
}

float KP_DETAIL_MEND(_Z6lgammaf)(float x) {
    return isinf(x) ? INFINITY : fabsf(x) < 0x1p-30F ? -logf(fabsf(x)) : lgammaf(x);
}

#define KP_DETAIL_MENDS_OF(T, f, code, mantissa_bits)                                                        \
    T KP_DETAIL_MEND(_Z5ldexp##code##i)(T x, int n) {                                                        \
        return __builtin_elementwise_ldexp(x, n);                                                            \
    }                                                                                                        \
    /* Long division, by as many digits at a time as leave an exact rest. */                                 \
    T KP_DETAIL_MEND(_Z4fmod##code##code)(T x, T y) {                                                        \
        T rest = fabs##f(x), size = fabs##f(y);                                                              \
        if (!(rest < (T)INFINITY && size > 0))                                                               \
            return (T)NAN;                                                                                   \
        while (rest >= size) {                                                                               \
            T step = ldexp##f(size, kp_max(ilogb##f(rest) - ilogb##f(size) - ((mantissa_bits) - 2), 0));     \
            rest = fma##f(-trunc##f(rest / step), step, rest);                                               \
            rest = rest < 0 ? rest + step : rest;                                                            \
        }                                                                                                    \
        return copysign##f(rest, x);                                                                         \
    }                                                                                                        \
    T KP_DETAIL_MEND(_Z9remainder##code##code)(T x, T y) {                                                   \
        T size = fabs##f(y), rest = fmod##f(fabs##f(x), 2 * size);                                           \
        if (rest > size - rest) {                                                                            \
            rest -= size;                                                                                    \
            rest = rest >= size - rest ? rest - size : rest;                                                 \
        }                                                                                                    \
        return signbit(x) ? -rest : rest;                                                                    \
    }
KP_DETAIL_MENDS_OF(float, f, f, 23)
KP_DETAIL_MENDS_OF(double, , d, 52)
#endif

#endif
