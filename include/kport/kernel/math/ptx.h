/* libclc's PTX math calls these from NVIDIA's libdevice, which kport does without. */
#ifndef KPORT_KERNEL_MATH_PTX_H
#define KPORT_KERNEL_MATH_PTX_H

#include <kport/kernel/libc/math.h>

#define KP_DETAIL_LIBDEVICE(T, f, inf)                                                                       \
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
        return log##f(x);                                                                                    \
    }                                                                                                        \
    T __nv_sinpi##f(T x) {                                                                                   \
        T __whole = rint##f(x), __sine = sin##f((T)M_PI * (x - __whole));                                    \
        return x == __whole ? x * 0 : __whole / 2 == trunc##f(__whole / 2) ? __sine : -__sine;               \
    }

KP_DETAIL_LIBDEVICE(float, f, f)
KP_DETAIL_LIBDEVICE(double, , d)

#endif
