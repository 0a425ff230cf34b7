/* Functions beyond C's <math.h>. Where a source has such a name of its own, kportcc says so. */
#ifndef KPORT_KERNEL_MATH_EXTRAS_H
#define KPORT_KERNEL_MATH_EXTRAS_H

#include <kport/kernel/libc/math.h>

#ifdef __NVPTX__
#define KP_DETAIL_RSQRT(x, ptx, root) __nvvm_rsqrt_approx_##ptx(x)
#else
#define KP_DETAIL_RSQRT(x, ptx, root) (1 / root(x))
#endif

#if !defined(rsqrtf) && !defined(KP_DETAIL_OWN_rsqrtf)
KP_INLINE float rsqrtf(float x) {
    return KP_DETAIL_RSQRT(x, f, sqrtf);
}
#endif

#if !defined(sincosf) && !defined(KP_DETAIL_OWN_sincosf)
KP_INLINE void sincosf(float x, float *__sine, float *__cosine) {
    *__sine = sinf(x);
    *__cosine = cosf(x);
}
#endif

#if !defined(rsqrt) && !defined(KP_DETAIL_OWN_rsqrt)
KP_INLINE double rsqrt(double x) {
    return KP_DETAIL_RSQRT(x, d, sqrt);
}
#ifdef __cplusplus
template <class __T> KP_INLINE __attribute__((__enable_if__(__is_same(__T, float), ""))) float rsqrt(__T x) {
    return KP_DETAIL_RSQRT(x, f, sqrtf);
}
#endif
#endif

#if !defined(sincos) && !defined(KP_DETAIL_OWN_sincos)
KP_INLINE void sincos(double x, double *__sine, double *__cosine) {
    *__sine = sin(x);
    *__cosine = cos(x);
}
#ifdef __cplusplus
KP_INLINE void sincos(float x, float *__sine, float *__cosine) {
    *__sine = sinf(x);
    *__cosine = cosf(x);
}
#endif
#endif

#endif
