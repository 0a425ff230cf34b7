/* What libclc, or an OpenCL runtime, gets wrong in <math.h>. kportcc sends each call of the function with the
 * mangled name to its mend, and the mend's own call to the library. */
#ifndef KPORT_KERNEL_MATH_MENDS_H
#define KPORT_KERNEL_MATH_MENDS_H

#include <kport/kernel/libc/math.h>

#define KP_DETAIL_MEND(mangled) kp_detail_mend##mangled

/* The polynomials are minimax fits of (1 / gamma(1 + r) - 1) / r for r in -1/2..1/2. */
KP_INLINE float kp_detail_gamma_fitf(float r) {
    static const float terms[] = {-0.00110136776F, 0.00710791955F, -0.00963192899F, -0.0421802253F,
                                  0.166539103F,    -0.0420035124F, -0.655878067F,   0.577215672F};
    float sum = 0;
#pragma clang loop unroll(full)
    for (size_t i = 0; i < sizeof terms / sizeof *terms; i++)
        sum = fmaf(sum, r, terms[i]);
    return sum;
}

KP_INLINE double kp_detail_gamma_fit(double r) {
    static const double terms[] = {5.012871942505546e-09,   -2.0089029426546426e-07, 1.1334404156830634e-06,
                                   -1.2522789061953959e-06, -2.0134933638703093e-05, 0.00012805062395872252,
                                   -0.00021524166605274466, -0.0011651676268270008,  0.007218943246239921,
                                   -0.009621971526040088,   -0.04219773455553454,    0.16653861138224896,
                                   -0.0420026350340953,     -0.6558780715202536,     0.5772156649015329};
    double sum = 0;
#pragma clang loop unroll(full)
    for (size_t i = 0; i < sizeof terms / sizeof *terms; i++)
        sum = fma(sum, r, terms[i]);
    return sum;
}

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

/* For a function that has the sign of a zero argument, or of a tiny one. */
#define KP_DETAIL_KEEP_SIGN(T, f, mangled, name)                                                             \
    T KP_DETAIL_MEND(mangled)(T x) {                                                                         \
        T result = name##f(x);                                                                               \
        return result == 0 ? copysign##f(0, x) : result;                                                     \
    }

#ifdef __SPIRV__
KP_DETAIL_KEEP_SIGN(float, f, _Z5log1pf, log1p)
KP_DETAIL_KEEP_SIGN(double, , _Z5log1pd, log1p)
#else
KP_DETAIL_KEEP_SIGN(double, , _Z4asind, asin)
KP_DETAIL_KEEP_SIGN(double, , _Z4atand, atan)
KP_DETAIL_KEEP_SIGN(double, , _Z3erfd, erf)
KP_DETAIL_KEEP_SIGN(double, , _Z5expm1d, expm1)
KP_DETAIL_KEEP_SIGN(double, , _Z3sind, sin)
KP_DETAIL_KEEP_SIGN(double, , _Z3tand, tan)

/* A NaN would index a table. */
double KP_DETAIL_MEND(_Z4coshd)(double x) {
    return isnan(x) ? x : cosh(x);
}

/* These three flush a subnormal result, so it is made from a normal one. */
#define KP_DETAIL_EXP_MINUS_32 1.26641655e-14F
float KP_DETAIL_MEND(_Z3expf)(float x) {
    return expf(x < -80 ? x + 32 : x) * (x < -80 ? KP_DETAIL_EXP_MINUS_32 : 1);
}

float KP_DETAIL_MEND(_Z4exp2f)(float x) {
    return exp2f(x < -100 ? x + 64 : x) * (x < -100 ? 0x1p-64F : 1);
}

float KP_DETAIL_MEND(_Z4erfcf)(float x) {
    if (!(x > 9 && x < 11))
        return erfcf(x);
    float whole = rintf(x * x), u = 0.5F / (x * x), series = 1 - u * (1 - 3 * u * (1 - 5 * u * (1 - 7 * u)));
    return expf(32 - whole) * expf(fmaf(-x, x, whole)) * (series * (float)(M_2_SQRTPI / 2) / x) *
           KP_DETAIL_EXP_MINUS_32;
}

float KP_DETAIL_MEND(_Z6lgammaf)(float x) {
    return isinf(x) ? INFINITY : fabsf(x) < 0x1p-30F ? -logf(fabsf(x)) : lgammaf(x);
}

#define KP_DETAIL_MENDS_OF(T, f, code, mantissa_bits)                                                        \
    T KP_DETAIL_MEND(_Z5ldexp##code##i)(T x, int n) {                                                        \
        return __builtin_elementwise_ldexp(x, n);                                                            \
    }                                                                                                        \
    /* A larger power gives the same result, but overflows on the way. */                                    \
    T KP_DETAIL_MEND(_Z3pow##code##code)(T x, T y) {                                                         \
        return pow##f(x, fabs##f(y) > (T)0x1p64 ? copysign##f((T)0x1p64, y) : y);                            \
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
