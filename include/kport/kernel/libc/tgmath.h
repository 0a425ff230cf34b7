/* C11's <tgmath.h> for kernels. An integer counts as a double, and a half float as a float. */
#ifndef KPORT_KERNEL_LIBC_TGMATH_H
#define KPORT_KERNEL_LIBC_TGMATH_H

#include <kport/kernel/libc/complex.h>
#include <kport/kernel/libc/math.h>

/* Only host code has long double. */
#ifdef KP_DETAIL_HOST_MATH
#define KP_DETAIL_AND_LONG(T, name) , T : name##l
#define nexttoward(x, y) KP_DETAIL_REAL(KP_DETAIL_KIND(x), nexttoward)(x, y)
#else
#define KP_DETAIL_AND_LONG(T, name)
#endif

/* A zero of the type that an argument counts as. */
// clang-format off
#define KP_DETAIL_KIND(x)                                                                                    \
    _Generic((x), _Float16: 0.0F, __bf16: 0.0F, float: 0.0F, long double: 0.0L,                              \
             _Complex float: CMPLXF(0, 0), _Complex double: CMPLX(0, 0),                      \
             _Complex long double: __builtin_complex(0.0L, 0.0L), default: 0.0)
#define KP_DETAIL_KIND2(x, y) (KP_DETAIL_KIND(x) + KP_DETAIL_KIND(y))
#define KP_DETAIL_REAL(kind, name)                                                                           \
    _Generic(kind, float: name##f, double: name KP_DETAIL_AND_LONG(long double, name))
#define KP_DETAIL_EITHER(kind, name, of_complex)                                                             \
    _Generic(kind, float: name##f, double: name, _Complex float: of_complex##f, _Complex double: of_complex  \
             KP_DETAIL_AND_LONG(long double, name) KP_DETAIL_AND_LONG(_Complex long double, of_complex))
#define KP_DETAIL_OF_COMPLEX(z, name)                                                                        \
    _Generic(KP_DETAIL_KIND(z) + I, _Complex float: name##f, _Complex double: name                           \
             KP_DETAIL_AND_LONG(_Complex long double, name))(z)
// clang-format on

#define acos(x) KP_DETAIL_EITHER(KP_DETAIL_KIND(x), acos, cacos)(x)
#define acosh(x) KP_DETAIL_EITHER(KP_DETAIL_KIND(x), acosh, cacosh)(x)
#define asin(x) KP_DETAIL_EITHER(KP_DETAIL_KIND(x), asin, casin)(x)
#define asinh(x) KP_DETAIL_EITHER(KP_DETAIL_KIND(x), asinh, casinh)(x)
#define atan(x) KP_DETAIL_EITHER(KP_DETAIL_KIND(x), atan, catan)(x)
#define atanh(x) KP_DETAIL_EITHER(KP_DETAIL_KIND(x), atanh, catanh)(x)
#define cos(x) KP_DETAIL_EITHER(KP_DETAIL_KIND(x), cos, ccos)(x)
#define cosh(x) KP_DETAIL_EITHER(KP_DETAIL_KIND(x), cosh, ccosh)(x)
#define exp(x) KP_DETAIL_EITHER(KP_DETAIL_KIND(x), exp, cexp)(x)
#define log(x) KP_DETAIL_EITHER(KP_DETAIL_KIND(x), log, clog)(x)
#define sin(x) KP_DETAIL_EITHER(KP_DETAIL_KIND(x), sin, csin)(x)
#define sinh(x) KP_DETAIL_EITHER(KP_DETAIL_KIND(x), sinh, csinh)(x)
#define sqrt(x) KP_DETAIL_EITHER(KP_DETAIL_KIND(x), sqrt, csqrt)(x)
#define tan(x) KP_DETAIL_EITHER(KP_DETAIL_KIND(x), tan, ctan)(x)
#define tanh(x) KP_DETAIL_EITHER(KP_DETAIL_KIND(x), tanh, ctanh)(x)
#define fabs(x) KP_DETAIL_EITHER(KP_DETAIL_KIND(x), fabs, cabs)(x)
#define pow(x, y) KP_DETAIL_EITHER(KP_DETAIL_KIND2(x, y), pow, cpow)(x, y)

#define cbrt(x) KP_DETAIL_REAL(KP_DETAIL_KIND(x), cbrt)(x)
#define ceil(x) KP_DETAIL_REAL(KP_DETAIL_KIND(x), ceil)(x)
#define erf(x) KP_DETAIL_REAL(KP_DETAIL_KIND(x), erf)(x)
#define erfc(x) KP_DETAIL_REAL(KP_DETAIL_KIND(x), erfc)(x)
#define exp2(x) KP_DETAIL_REAL(KP_DETAIL_KIND(x), exp2)(x)
#define expm1(x) KP_DETAIL_REAL(KP_DETAIL_KIND(x), expm1)(x)
#define floor(x) KP_DETAIL_REAL(KP_DETAIL_KIND(x), floor)(x)
#define ilogb(x) KP_DETAIL_REAL(KP_DETAIL_KIND(x), ilogb)(x)
#define lgamma(x) KP_DETAIL_REAL(KP_DETAIL_KIND(x), lgamma)(x)
#define llrint(x) KP_DETAIL_REAL(KP_DETAIL_KIND(x), llrint)(x)
#define llround(x) KP_DETAIL_REAL(KP_DETAIL_KIND(x), llround)(x)
#define log10(x) KP_DETAIL_REAL(KP_DETAIL_KIND(x), log10)(x)
#define log1p(x) KP_DETAIL_REAL(KP_DETAIL_KIND(x), log1p)(x)
#define log2(x) KP_DETAIL_REAL(KP_DETAIL_KIND(x), log2)(x)
#define logb(x) KP_DETAIL_REAL(KP_DETAIL_KIND(x), logb)(x)
#define lrint(x) KP_DETAIL_REAL(KP_DETAIL_KIND(x), lrint)(x)
#define lround(x) KP_DETAIL_REAL(KP_DETAIL_KIND(x), lround)(x)
#define nearbyint(x) KP_DETAIL_REAL(KP_DETAIL_KIND(x), nearbyint)(x)
#define rint(x) KP_DETAIL_REAL(KP_DETAIL_KIND(x), rint)(x)
#define round(x) KP_DETAIL_REAL(KP_DETAIL_KIND(x), round)(x)
#define tgamma(x) KP_DETAIL_REAL(KP_DETAIL_KIND(x), tgamma)(x)
#define trunc(x) KP_DETAIL_REAL(KP_DETAIL_KIND(x), trunc)(x)
#define atan2(x, y) KP_DETAIL_REAL(KP_DETAIL_KIND2(x, y), atan2)(x, y)
#define copysign(x, y) KP_DETAIL_REAL(KP_DETAIL_KIND2(x, y), copysign)(x, y)
#define fdim(x, y) KP_DETAIL_REAL(KP_DETAIL_KIND2(x, y), fdim)(x, y)
#define fmax(x, y) KP_DETAIL_REAL(KP_DETAIL_KIND2(x, y), fmax)(x, y)
#define fmin(x, y) KP_DETAIL_REAL(KP_DETAIL_KIND2(x, y), fmin)(x, y)
#define fmod(x, y) KP_DETAIL_REAL(KP_DETAIL_KIND2(x, y), fmod)(x, y)
#define hypot(x, y) KP_DETAIL_REAL(KP_DETAIL_KIND2(x, y), hypot)(x, y)
#define nextafter(x, y) KP_DETAIL_REAL(KP_DETAIL_KIND2(x, y), nextafter)(x, y)
#define remainder(x, y) KP_DETAIL_REAL(KP_DETAIL_KIND2(x, y), remainder)(x, y)
#define frexp(x, n) KP_DETAIL_REAL(KP_DETAIL_KIND(x), frexp)(x, n)
#define ldexp(x, n) KP_DETAIL_REAL(KP_DETAIL_KIND(x), ldexp)(x, n)
#define scalbln(x, n) KP_DETAIL_REAL(KP_DETAIL_KIND(x), scalbln)(x, n)
#define scalbn(x, n) KP_DETAIL_REAL(KP_DETAIL_KIND(x), scalbn)(x, n)
#define remquo(x, y, n) KP_DETAIL_REAL(KP_DETAIL_KIND2(x, y), remquo)(x, y, n)
#define fma(x, y, z) KP_DETAIL_REAL(KP_DETAIL_KIND2(x, y) + KP_DETAIL_KIND(z), fma)(x, y, z)

#define carg(z) KP_DETAIL_OF_COMPLEX(z, carg)
#define cimag(z) KP_DETAIL_OF_COMPLEX(z, cimag)
#define conj(z) KP_DETAIL_OF_COMPLEX(z, conj)
#define cproj(z) KP_DETAIL_OF_COMPLEX(z, cproj)
#define creal(z) KP_DETAIL_OF_COMPLEX(z, creal)

#endif
