/* libclc's PTX math calls these from NVIDIA's libdevice, which kport does without. */
#ifndef KPORT_KERNEL_MATH_PTX_H
#define KPORT_KERNEL_MATH_PTX_H

#include <kport/kernel/libc/math.h>

/* With x = 2^k (1 + f) and s = f / (2 + f), log(1 + f) = 2 atanh(s), whose series converges fast. */
#define KP_DETAIL_LIBDEVICE(T, f, inf, terms, ln2_high, ln2_low)                                             \
    T __nv_sqrt##f(T x) {                                                                                    \
        return sqrt##f(x);                                                                                   \
    }                                                                                                        \
    T __nv_rsqrt##f(T x) {                                                                                   \
        return 1 / sqrt##f(x);                                                                               \
    }                                                                                                        \
    int __nv_isinf##inf(T x) {                                                                               \
        return isinf(x);                                                                                     \
    }                                                                                                        \
    T __nv_log##f(T x) {                                                                                     \
        if (!(x > 0) || isinf(x))                                                                            \
            return x == 0 ? -(T)INFINITY : x < 0 ? (T)NAN : x;                                               \
        int k;                                                                                               \
        T m = frexp##f(x, &k), series = 0;                                                                   \
        bool is_low = m < (T)M_SQRT1_2;                                                                      \
        T fraction = (is_low ? 2 * m : m) - 1, power = (T)(k - is_low), s = fraction / (2 + fraction);       \
        _Pragma("clang loop unroll(full)") for (int n = terms; n > 0; n--) series =                          \
            (series + (T)2 / (T)(2 * n + 1)) * (s * s);                                                      \
        T half_square = fraction * fraction / 2;                                                             \
        return power * ln2_high +                                                                            \
               (fraction - (half_square - (s * (half_square + series) + power * ln2_low)));                  \
    }                                                                                                        \
    T __nv_sinpi##f(T x) {                                                                                   \
        T whole = rint##f(x), sine = sin##f((T)M_PI * (x - whole));                                          \
        return x == whole ? x * 0 : whole / 2 == trunc##f(whole / 2) ? sine : -sine;                         \
    }

KP_DETAIL_LIBDEVICE(float, f, f, 5, 0x1.62ep-1F, 0x1.0bfbe8p-15F)
KP_DETAIL_LIBDEVICE(double, , d, 11, 0x1.62e42feep-1, 0x1.a39ef35793c76p-33)

#endif
