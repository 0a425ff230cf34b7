/* The elementary functions for PTX and HSACO. They start from the cards' rough instructions, and need no
 * division. This file has what differs between float and double, and elementary.h the rest. */
#ifndef KPORT_KERNEL_MATH_GPU_H
#define KPORT_KERNEL_MATH_GPU_H

#include <kport/kernel/math/fits.h>

/* Within 2 ulp for a float, and good to 20 bits for a double. They may take a subnormal for 0. */
#ifdef __NVPTX__
#define kp_detail_rough_exp2f __nvvm_ex2_approx_ftz_f
#define kp_detail_rough_log2f __nvvm_lg2_approx_ftz_f
#define kp_detail_rough_reciprocalf __nvvm_rcp_approx_ftz_f
#define kp_detail_rough_reciprocal __nvvm_rcp_approx_ftz_d
#define kp_detail_rough_rsqrtf __nvvm_rsqrt_approx_ftz_f
KP_INLINE double kp_detail_rough_rsqrt(double x) {
    __asm__("rsqrt.approx.ftz.f64 %0, %0;" : "+d"(x));
    return x;
}
#else
#define kp_detail_rough_exp2f __builtin_amdgcn_exp2f
#define kp_detail_rough_log2f __builtin_amdgcn_logf
#define kp_detail_rough_reciprocalf __builtin_amdgcn_rcpf
#define kp_detail_rough_reciprocal __builtin_amdgcn_rcp
#define kp_detail_rough_rsqrtf __builtin_amdgcn_rsqf
#define kp_detail_rough_rsqrt __builtin_amdgcn_rsq
#endif

/* ---- The word that holds the sign and the exponent ---- */

KP_INLINE uint32_t kp_detail_topf(float x) {
    return __builtin_bit_cast(uint32_t, x);
}

KP_INLINE uint32_t kp_detail_top(double x) {
    return (uint32_t)(__builtin_bit_cast(uint64_t, x) >> 32);
}

KP_INLINE float kp_detail_with_topf(float x, uint32_t __top) {
    (void)x;
    return __builtin_bit_cast(float, __top);
}

KP_INLINE double kp_detail_with_top(double x, uint32_t __top) {
    return __builtin_bit_cast(double, (uint64_t)__top << 32 | (uint32_t)__builtin_bit_cast(uint64_t, x));
}

/* ---- Within an ulp, for a normal number whose reciprocal is one too ---- */

KP_INLINE float kp_detail_reciprocalf(float x) {
    return kp_detail_rough_reciprocalf(x);
}

KP_INLINE double kp_detail_reciprocal(double x) {
    double __rough = kp_detail_rough_reciprocal(x), __error = fma(-x, __rough, 1);
    return fma(__rough, fma(__error, __error, __error), __rough);
}

KP_INLINE float kp_detail_rsqrtf(float x) {
    return kp_detail_rough_rsqrtf(x);
}

KP_INLINE double kp_detail_rsqrt(double x) {
    double __rough = kp_detail_rough_rsqrt(x), __error = fma(-x * __rough, __rough, 1);
    return fma(__rough * __error, fma(__error, 0.375, 0.5), __rough);
}

/* ---- exp(x + low) 2^power, where `low` is tiny ---- */

/* The rough way is within 3 ulp, and the other within 1. */
KP_INLINE float kp_detail_exp_either_way(float x, float __low, int __power, bool __is_rough) {
    /* Adding this rounds to a whole number, and leaves a float's exponent in the low bits. */
    const float __shift = 0x1.8p23F + 127 + (float)__power, __log2_e = 0x1.715476p0F;
    float __shifted = fminf(fmaxf(fmaf(x, __log2_e, __shift), 0x1.8p23F + 1), 0x1.8p23F + 254),
          __whole = __shifted - __shift;
    float __scale = kp_detail_with_topf(0, kp_detail_topf(__shifted) << 23);
    float __rough =
        kp_detail_rough_exp2f(fmaf(x, 0x1.4ae0cp-26F, fmaf(x, __log2_e, -__whole)) + __low * __log2_e);
    float __rest = fmaf(__whole, 0x1.05c61p-29F, fmaf(__whole, -(float)M_LN2, x)) + __low;
    float __fine = 1 + fmaf(kp_detail_expm1_fitf(__rest) * __rest, __rest, __rest);
    return (__is_rough || fabsf(__rest) > 0.35F ? __rough : __fine) * __scale;
}

KP_INLINE float kp_detail_scaled_expf(float x, float __low, int __power) {
    return kp_detail_exp_either_way(x, __low, __power, true);
}

KP_INLINE double kp_detail_scaled_exp(double x, double __low, int __power) {
    x = fabs(x) > 750 ? copysign(750, x) : x;
    double __shifted = fma(x, M_LOG2E, 0x1.8p52), __whole = __shifted - 0x1.8p52;
    double __rest = fma(__whole, -0x1.abc9e3b39803fp-56, fma(__whole, -M_LN2, x)) + __low;
    int32_t __exponent = (int32_t)__builtin_bit_cast(uint64_t, __shifted) + __power, __half = __exponent >> 1;
    return fma(fma(kp_detail_expm1_fit(__rest), __rest, 1), __rest, 1) *
           kp_detail_with_top(0, (uint32_t)(__half + 1023) << 20) *
           kp_detail_with_top(0, (uint32_t)(__exponent - __half + 1023) << 20);
}

/* ---- log(1 + f), for 1 + f from sqrt(1/2) to sqrt(2) ---- */

KP_INLINE float kp_detail_log_near_1f(float __f) {
    return fmaf(kp_detail_log_fitf(__f) * __f, __f, __f);
}

KP_INLINE double kp_detail_log_near_1(double __f) {
    double __s = __f * kp_detail_reciprocal(2 + __f);
    return fma(__s, fma(kp_detail_atanh_fit(__s * __s), __s * __s, -__f), __f);
}

/* The bits of 2 / pi, after a word of zeros. */
static const uint32_t kp_detail_two_over_pif[] = {0,          0xa2f9836e, 0x4e441529, 0xfc2757d1,
                                                  0xf534ddc0, 0xdb629599, 0x3c439041, 0xfe5163ab};
static const uint64_t kp_detail_two_over_pi[] = {0,
                                                 0xa2f9836e4e441529,
                                                 0xfc2757d1f534ddc0,
                                                 0xdb6295993c439041,
                                                 0xfe5163abdebbc561,
                                                 0xb7246e3a424dd2e0,
                                                 0x06492eea09d1921c,
                                                 0xfe1deb1cb129a73e,
                                                 0xe88235f52ebb4484,
                                                 0xe99c7026b45f7e41,
                                                 0x3991d639835339f4,
                                                 0x9c845f8bbdf9283b,
                                                 0x1ff897ffde05980f,
                                                 0xef2f118b5a0a6d1f,
                                                 0x6d367ecf27cb09b7,
                                                 0x4f463f669e5fea2d,
                                                 0x7527bac7ebe5f17b,
                                                 0x3d0739f78a5292ea,
                                                 0x6bfb5fb11f8d5d08,
                                                 0x56033046fc7b6bab};

#define __T float
#define __U uint32_t
#define __WIDE uint64_t
#define __F(name) name##f
#define __EITHER(of_float, of_double) of_float
#define __MEND1(mangled) KP_DETAIL_MEND(mangled##f)
#define __MEND2(mangled) KP_DETAIL_MEND(mangled##ff)
#include <kport/kernel/math/elementary.h>

#define __T double
#define __U uint64_t
#define __WIDE unsigned __int128
#define __F(name) name
#define __EITHER(of_float, of_double) of_double
#define __MEND1(mangled) KP_DETAIL_MEND(mangled##d)
#define __MEND2(mangled) KP_DETAIL_MEND(mangled##dd)
#include <kport/kernel/math/elementary.h>

float KP_DETAIL_MEND(_Z4exp2f)(float x) {
    return kp_detail_rough_exp2f(x < -126 ? x + 64 : x) * (x < -126 ? 0x1p-64F : 1);
}

double KP_DETAIL_MEND(_Z4exp2d)(double x) {
    double __power = x * M_LN2;
    return kp_detail_scaled_exp(
        __power, fabs(x) < 2000 ? fma(x, 0x1.abc9e3b39803fp-56, fma(x, M_LN2, -__power)) : 0, 0);
}

/* The logarithm and its product with y each have a second part, which carries their rounding errors. */
KP_INLINE float kp_detail_positive_power(float x, float y) {
    const float __short_ln2 = 0x1.62ep-1F, __rest_of_ln2 = 0x1.0bfbe8p-15F;
    kp_detail_partsf __p = kp_detail_take_apartf(x, true);
    float __f = __p.__fraction, __reciprocal = kp_detail_reciprocalf(2 + __f), __s = __f * __reciprocal,
          __square = __s * __s;
    float __s_low = 2 * __reciprocal * fmaf(-__s, __f, fmaf(-2, __s, __f));
    float __tail = fmaf(kp_detail_atanh_fitf(__square) * __square, __s, fmaf(__s_low, __square, __s_low));
    float __head = fmaf(__p.__power, __short_ln2, 2 * __s);
    __tail = fmaf(__p.__power, __rest_of_ln2, fmaf(2, __s, fmaf(__p.__power, __short_ln2, -__head)) + __tail);
    float __logarithm = __head + __tail, __low = __tail - (__logarithm - __head);
    float __product = y * (__p.__is_ordinary ? __logarithm : __p.__special);
    float __product_low = fmaf(y, __low, fmaf(y, __logarithm, -__product));
    /* Programs count on 10^2 being 100. */
    return kp_detail_exp_either_way(__product, fabsf(__product) < 1000 ? __product_low : 0, 0, false);
}

float KP_DETAIL_MEND(_Z3powff)(float x, float y) {
    float __size = fabsf(x) == 1 && (x > 0 || y == y) ? 1 : kp_detail_positive_power(fabsf(x), y);
    bool __is_whole = truncf(y) == y, __is_odd = __is_whole && truncf(y / 2) != y / 2;
    return y == 0                                  ? 1
           : y == 1                                ? x
           : __is_odd                              ? copysignf(__size, x)
           : x < 0 && x > -INFINITY && !__is_whole ? NAN
                                                   : __size;
}

float KP_DETAIL_MEND(_Z4cbrtf)(float x) {
    bool __is_tiny = fabsf(x) < 0x1p-100F;
    float __size = fabsf(x) * (__is_tiny ? 0x1p48F : 1),
          __root = kp_detail_rough_exp2f(kp_detail_rough_log2f(__size) * (1.0F / 3));
    __root = fmaf(fmaf(__size, kp_detail_reciprocalf(__root * __root), -__root), 1.0F / 3, __root);
    return x + x == x ? x : copysignf(__root * (__is_tiny ? 0x1p-16F : 1), x);
}

#endif
