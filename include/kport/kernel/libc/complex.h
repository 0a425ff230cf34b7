/* C11's <complex.h> for kernels, in float and double. kportcc links in what is only declared. */
#ifndef KPORT_KERNEL_LIBC_COMPLEX_H
#define KPORT_KERNEL_LIBC_COMPLEX_H

#include <kport/kernel/acc.h>

#define complex _Complex
#define _Complex_I __builtin_complex(0.0F, 1.0F)
#define I _Complex_I
#define CMPLX(x, y) __builtin_complex((double)(x), (double)(y))
#define CMPLXF(x, y) __builtin_complex((float)(x), (float)(y))

#define KP_DETAIL_COMPLEX(T, f)                                                                              \
    KP_INLINE T creal##f(_Complex T z) {                                                                     \
        return __real__ z;                                                                                   \
    }                                                                                                        \
    KP_INLINE T cimag##f(_Complex T z) {                                                                     \
        return __imag__ z;                                                                                   \
    }                                                                                                        \
    KP_INLINE _Complex T conj##f(_Complex T z) {                                                             \
        return __builtin_complex(__real__ z, -__imag__ z);                                                   \
    }                                                                                                        \
    T cabs##f(_Complex T), carg##f(_Complex T);                                                              \
    _Complex T cpow##f(_Complex T, _Complex T), cacos##f(_Complex T), cacosh##f(_Complex T),                 \
        casin##f(_Complex T), casinh##f(_Complex T), catan##f(_Complex T), catanh##f(_Complex T),            \
        ccos##f(_Complex T), ccosh##f(_Complex T), cexp##f(_Complex T), clog##f(_Complex T),                 \
        cproj##f(_Complex T), csin##f(_Complex T), csinh##f(_Complex T), csqrt##f(_Complex T),               \
        ctan##f(_Complex T), ctanh##f(_Complex T)

KP_DETAIL_COMPLEX(float, f);
KP_DETAIL_COMPLEX(double, );

#endif
