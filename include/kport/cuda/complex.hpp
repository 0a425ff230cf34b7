// Complex numbers as pairs. cuComplex.h and hip_complex.h each define their own names with this.
#ifndef KPORT_CUDA_COMPLEX_HPP
#define KPORT_CUDA_COMPLEX_HPP

#include <kport/cuda/dialect.hpp>

#define KP_DETAIL_COMPLEX_OF(cu, f, T, Z)                                                                    \
    using Z = T##2;                                                                                          \
    KP_DETAIL_CUDA Z make_##Z(T x, T y) {                                                                    \
        return {x, y};                                                                                       \
    }                                                                                                        \
    KP_DETAIL_CUDA T cu##Creal##f(Z z) {                                                                     \
        return z.x;                                                                                          \
    }                                                                                                        \
    KP_DETAIL_CUDA T cu##Cimag##f(Z z) {                                                                     \
        return z.y;                                                                                          \
    }                                                                                                        \
    KP_DETAIL_CUDA T cu##Cabs##f(Z z) {                                                                      \
        return hypot##f(z.x, z.y);                                                                           \
    }                                                                                                        \
    KP_DETAIL_CUDA Z cu##Conj##f(Z z) {                                                                      \
        return {z.x, -z.y};                                                                                  \
    }                                                                                                        \
    KP_DETAIL_CUDA Z cu##Cadd##f(Z z, Z w) {                                                                 \
        return {z.x + w.x, z.y + w.y};                                                                       \
    }                                                                                                        \
    KP_DETAIL_CUDA Z cu##Csub##f(Z z, Z w) {                                                                 \
        return {z.x - w.x, z.y - w.y};                                                                       \
    }                                                                                                        \
    KP_DETAIL_CUDA Z cu##Cmul##f(Z z, Z w) {                                                                 \
        return {z.x * w.x - z.y * w.y, z.x * w.y + z.y * w.x};                                               \
    }                                                                                                        \
    KP_DETAIL_CUDA Z cu##Cfma##f(Z z, Z w, Z __more) {                                                       \
        return cu##Cadd##f(cu##Cmul##f(z, w), __more);                                                       \
    }                                                                                                        \
    KP_DETAIL_CUDA Z cu##Cdiv##f(Z z, Z w) {                                                                 \
        const T __size = kp_max(fabs##f(w.x), fabs##f(w.y));                                                 \
        const Z __small{w.x / __size, -w.y / __size},                                                        \
            __product = cu##Cmul##f({z.x / __size, z.y / __size}, __small);                                  \
        const T __square = __small.x * __small.x + __small.y * __small.y;                                    \
        return {__product.x / __square, __product.y / __square};                                             \
    }

#define KP_DETAIL_COMPLEX_NAMES(cu)                                                                          \
    using cu##Complex = float2;                                                                              \
    KP_DETAIL_CUDA float2 make_##cu##Complex(float x, float y) {                                             \
        return {x, y};                                                                                       \
    }                                                                                                        \
    KP_DETAIL_CUDA double2 cu##ComplexFloatToDouble(float2 z) {                                              \
        return {z.x, z.y};                                                                                   \
    }                                                                                                        \
    KP_DETAIL_CUDA float2 cu##ComplexDoubleToFloat(double2 z) {                                              \
        return {float(z.x), float(z.y)};                                                                     \
    }

#endif
