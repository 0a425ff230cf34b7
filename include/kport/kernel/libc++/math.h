/* <math.h> under host code and the C++ library's <cmath>, which need more declared than a kernel can call. */
#ifndef KPORT_KERNEL_LIBCXX_MATH_H
#define KPORT_KERNEL_LIBCXX_MATH_H

#include <features.h>
#include <kport/kernel/libc/math.h>

/* For a source whose host code needs more, the system's follows. The names that both have stay kport's. */
#ifdef KP_DETAIL_HOST_MATH
#pragma push_macro("__THROW")
#undef __THROW
#define __THROW
#pragma push_macro("FP_NAN")
#undef FP_NAN
#pragma push_macro("FP_INFINITE")
#undef FP_INFINITE
#pragma push_macro("FP_ZERO")
#undef FP_ZERO
#pragma push_macro("FP_SUBNORMAL")
#undef FP_SUBNORMAL
#pragma push_macro("FP_NORMAL")
#undef FP_NORMAL
#pragma push_macro("FP_ILOGB0")
#undef FP_ILOGB0
#pragma push_macro("FP_ILOGBNAN")
#undef FP_ILOGBNAN
#pragma push_macro("math_errhandling")
#undef math_errhandling
#pragma push_macro("fpclassify")
#undef fpclassify
#pragma push_macro("signbit")
#undef signbit
#pragma push_macro("isnan")
#undef isnan
#pragma push_macro("isinf")
#undef isinf
#pragma push_macro("isfinite")
#undef isfinite
#pragma push_macro("isnormal")
#undef isnormal

#include_next <math.h>

#pragma pop_macro("FP_NAN")
#pragma pop_macro("FP_INFINITE")
#pragma pop_macro("FP_ZERO")
#pragma pop_macro("FP_SUBNORMAL")
#pragma pop_macro("FP_NORMAL")
#pragma pop_macro("FP_ILOGB0")
#pragma pop_macro("FP_ILOGBNAN")
#pragma pop_macro("math_errhandling")
#pragma pop_macro("fpclassify")
#pragma pop_macro("signbit")
#pragma pop_macro("isnan")
#pragma pop_macro("isinf")
#pragma pop_macro("isfinite")
#pragma pop_macro("isnormal")
#pragma pop_macro("__THROW")
#elif defined(__cplusplus)
#define HUGE_VALL __builtin_huge_vall()

extern "C" {
typedef long double kp_detail_long;
kp_detail_long acosl(kp_detail_long), acoshl(kp_detail_long), asinl(kp_detail_long), asinhl(kp_detail_long),
    atanl(kp_detail_long), atanhl(kp_detail_long), cbrtl(kp_detail_long), ceill(kp_detail_long),
    cosl(kp_detail_long), coshl(kp_detail_long), erfl(kp_detail_long), erfcl(kp_detail_long),
    expl(kp_detail_long), exp2l(kp_detail_long), expm1l(kp_detail_long), fabsl(kp_detail_long),
    floorl(kp_detail_long), lgammal(kp_detail_long), logl(kp_detail_long), log10l(kp_detail_long),
    log1pl(kp_detail_long), log2l(kp_detail_long), logbl(kp_detail_long), nearbyintl(kp_detail_long),
    rintl(kp_detail_long), roundl(kp_detail_long), sinl(kp_detail_long), sinhl(kp_detail_long),
    sqrtl(kp_detail_long), tanl(kp_detail_long), tanhl(kp_detail_long), tgammal(kp_detail_long),
    truncl(kp_detail_long);
kp_detail_long atan2l(kp_detail_long, kp_detail_long), copysignl(kp_detail_long, kp_detail_long),
    fdiml(kp_detail_long, kp_detail_long), fmaxl(kp_detail_long, kp_detail_long),
    fminl(kp_detail_long, kp_detail_long), fmodl(kp_detail_long, kp_detail_long),
    hypotl(kp_detail_long, kp_detail_long), nextafterl(kp_detail_long, kp_detail_long),
    powl(kp_detail_long, kp_detail_long), remainderl(kp_detail_long, kp_detail_long),
    nexttowardl(kp_detail_long, kp_detail_long);
kp_detail_long fmal(kp_detail_long, kp_detail_long, kp_detail_long), frexpl(kp_detail_long, int *),
    ldexpl(kp_detail_long, int), modfl(kp_detail_long, kp_detail_long *), nanl(const char *),
    remquol(kp_detail_long, kp_detail_long, int *), scalblnl(kp_detail_long, long),
    scalbnl(kp_detail_long, int);
int ilogbl(kp_detail_long);
long lrintl(kp_detail_long), lroundl(kp_detail_long);
long long llrintl(kp_detail_long), llroundl(kp_detail_long);
double nexttoward(double, kp_detail_long);
float nexttowardf(float, kp_detail_long);
}
#endif

#ifdef __cplusplus
/* <cmath> calls these for floats. They become the functions that C has, so the results are the same. */
#define __builtin_acosf(...) ::acosf(__VA_ARGS__)
#define __builtin_acoshf(...) ::acoshf(__VA_ARGS__)
#define __builtin_asinf(...) ::asinf(__VA_ARGS__)
#define __builtin_asinhf(...) ::asinhf(__VA_ARGS__)
#define __builtin_atanf(...) ::atanf(__VA_ARGS__)
#define __builtin_atan2f(...) ::atan2f(__VA_ARGS__)
#define __builtin_atanhf(...) ::atanhf(__VA_ARGS__)
#define __builtin_cbrtf(...) ::cbrtf(__VA_ARGS__)
#define __builtin_ceilf(...) ::ceilf(__VA_ARGS__)
#define __builtin_cosf(...) ::cosf(__VA_ARGS__)
#define __builtin_coshf(...) ::coshf(__VA_ARGS__)
#define __builtin_erff(...) ::erff(__VA_ARGS__)
#define __builtin_erfcf(...) ::erfcf(__VA_ARGS__)
#define __builtin_expf(...) ::expf(__VA_ARGS__)
#define __builtin_exp2f(...) ::exp2f(__VA_ARGS__)
#define __builtin_expm1f(...) ::expm1f(__VA_ARGS__)
#define __builtin_fdimf(...) ::fdimf(__VA_ARGS__)
#define __builtin_floorf(...) ::floorf(__VA_ARGS__)
#define __builtin_fmaf(...) ::fmaf(__VA_ARGS__)
#define __builtin_fmodf(...) ::fmodf(__VA_ARGS__)
#define __builtin_frexpf(...) ::frexpf(__VA_ARGS__)
#define __builtin_hypotf(...) ::hypotf(__VA_ARGS__)
#define __builtin_ilogbf(...) ::ilogbf(__VA_ARGS__)
#define __builtin_ldexpf(...) ::ldexpf(__VA_ARGS__)
#define __builtin_lgammaf(...) ::lgammaf(__VA_ARGS__)
#define __builtin_llrintf(...) ::llrintf(__VA_ARGS__)
#define __builtin_llroundf(...) ::llroundf(__VA_ARGS__)
#define __builtin_logf(...) ::logf(__VA_ARGS__)
#define __builtin_log10f(...) ::log10f(__VA_ARGS__)
#define __builtin_log1pf(...) ::log1pf(__VA_ARGS__)
#define __builtin_log2f(...) ::log2f(__VA_ARGS__)
#define __builtin_logbf(...) ::logbf(__VA_ARGS__)
#define __builtin_lrintf(...) ::lrintf(__VA_ARGS__)
#define __builtin_lroundf(...) ::lroundf(__VA_ARGS__)
#define __builtin_modff(...) ::modff(__VA_ARGS__)
#define __builtin_nearbyintf(...) ::nearbyintf(__VA_ARGS__)
#define __builtin_nextafterf(...) ::nextafterf(__VA_ARGS__)
#define __builtin_powf(...) ::powf(__VA_ARGS__)
#define __builtin_remainderf(...) ::remainderf(__VA_ARGS__)
#define __builtin_remquof(...) ::remquof(__VA_ARGS__)
#define __builtin_rintf(...) ::rintf(__VA_ARGS__)
#define __builtin_roundf(...) ::roundf(__VA_ARGS__)
#define __builtin_scalblnf(...) ::scalblnf(__VA_ARGS__)
#define __builtin_scalbnf(...) ::scalbnf(__VA_ARGS__)
#define __builtin_sinf(...) ::sinf(__VA_ARGS__)
#define __builtin_sinhf(...) ::sinhf(__VA_ARGS__)
#define __builtin_sqrtf(...) ::sqrtf(__VA_ARGS__)
#define __builtin_tanf(...) ::tanf(__VA_ARGS__)
#define __builtin_tanhf(...) ::tanhf(__VA_ARGS__)
#define __builtin_tgammaf(...) ::tgammaf(__VA_ARGS__)
#define __builtin_truncf(...) ::truncf(__VA_ARGS__)
#endif

#endif
