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

KP_INLINE float kp_detail_with_topf(float x, uint32_t top) {
    (void)x;
    return __builtin_bit_cast(float, top);
}

KP_INLINE double kp_detail_with_top(double x, uint32_t top) {
    return __builtin_bit_cast(double, (uint64_t)top << 32 | (uint32_t)__builtin_bit_cast(uint64_t, x));
}

/* ---- Within an ulp, for a normal number whose reciprocal is one too ---- */

KP_INLINE float kp_detail_reciprocalf(float x) {
    return kp_detail_rough_reciprocalf(x);
}

KP_INLINE double kp_detail_reciprocal(double x) {
    double rough = kp_detail_rough_reciprocal(x), error = fma(-x, rough, 1);
    return fma(rough, fma(error, error, error), rough);
}

KP_INLINE float kp_detail_rsqrtf(float x) {
    return kp_detail_rough_rsqrtf(x);
}

KP_INLINE double kp_detail_rsqrt(double x) {
    double rough = kp_detail_rough_rsqrt(x), error = fma(-x * rough, rough, 1);
    return fma(rough * error, fma(error, 0.375, 0.5), rough);
}

/* ---- exp(x + low) 2^power, where `low` is tiny ---- */

/* The rough way is within 3 ulp, and the other within 1. */
KP_INLINE float kp_detail_exp_either_way(float x, float low, int power, bool is_rough) {
    /* Adding this rounds to a whole number, and leaves a float's exponent in the low bits. */
    const float shift = 0x1.8p23F + 127 + (float)power, log2_e = 0x1.715476p0F;
    float shifted = fminf(fmaxf(fmaf(x, log2_e, shift), 0x1.8p23F + 1), 0x1.8p23F + 254),
          whole = shifted - shift;
    float scale = kp_detail_with_topf(0, kp_detail_topf(shifted) << 23);
    float rough = kp_detail_rough_exp2f(fmaf(x, 0x1.4ae0cp-26F, fmaf(x, log2_e, -whole)) + low * log2_e);
    float rest = fmaf(whole, 0x1.05c61p-29F, fmaf(whole, -(float)M_LN2, x)) + low;
    float fine = 1 + fmaf(kp_detail_expm1_fitf(rest) * rest, rest, rest);
    return (is_rough || fabsf(rest) > 0.35F ? rough : fine) * scale;
}

KP_INLINE float kp_detail_scaled_expf(float x, float low, int power) {
    return kp_detail_exp_either_way(x, low, power, true);
}

KP_INLINE double kp_detail_scaled_exp(double x, double low, int power) {
    x = fabs(x) > 750 ? copysign(750, x) : x;
    double shifted = fma(x, M_LOG2E, 0x1.8p52), whole = shifted - 0x1.8p52;
    double rest = fma(whole, -0x1.abc9e3b39803fp-56, fma(whole, -M_LN2, x)) + low;
    int32_t exponent = (int32_t)__builtin_bit_cast(uint64_t, shifted) + power, half = exponent >> 1;
    return fma(fma(kp_detail_expm1_fit(rest), rest, 1), rest, 1) *
           kp_detail_with_top(0, (uint32_t)(half + 1023) << 20) *
           kp_detail_with_top(0, (uint32_t)(exponent - half + 1023) << 20);
}

/* ---- log(1 + f), for 1 + f from sqrt(1/2) to sqrt(2) ---- */

KP_INLINE float kp_detail_log_near_1f(float f) {
    return fmaf(kp_detail_log_fitf(f) * f, f, f);
}

KP_INLINE double kp_detail_log_near_1(double f) {
    double s = f * kp_detail_reciprocal(2 + f);
    return fma(s, fma(kp_detail_atanh_fit(s * s), s * s, -f), f);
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

#define T float
#define U uint32_t
#define WIDE uint64_t
#define F(name) name##f
#define EITHER(of_float, of_double) of_float
#define MEND1(mangled) KP_DETAIL_MEND(mangled##f)
#define MEND2(mangled) KP_DETAIL_MEND(mangled##ff)
#include <kport/kernel/math/elementary.h>

#define T double
#define U uint64_t
#define WIDE unsigned __int128
#define F(name) name
#define EITHER(of_float, of_double) of_double
#define MEND1(mangled) KP_DETAIL_MEND(mangled##d)
#define MEND2(mangled) KP_DETAIL_MEND(mangled##dd)
#include <kport/kernel/math/elementary.h>

float KP_DETAIL_MEND(_Z4exp2f)(float x) {
    return kp_detail_rough_exp2f(x < -126 ? x + 64 : x) * (x < -126 ? 0x1p-64F : 1);
}

double KP_DETAIL_MEND(_Z4exp2d)(double x) {
    double power = x * M_LN2;
    return kp_detail_scaled_exp(power,
                                fabs(x) < 2000 ? fma(x, 0x1.abc9e3b39803fp-56, fma(x, M_LN2, -power)) : 0, 0);
}

/* The logarithm and its product with y each have a second part, which carries their rounding errors. */
KP_INLINE float kp_detail_positive_power(float x, float y) {
    const float short_ln2 = 0x1.62ep-1F, rest_of_ln2 = 0x1.0bfbe8p-15F;
    kp_detail_partsf p = kp_detail_take_apartf(x, true);
    float f = p.fraction, reciprocal = kp_detail_reciprocalf(2 + f), s = f * reciprocal, square = s * s;
    float s_low = 2 * reciprocal * fmaf(-s, f, fmaf(-2, s, f));
    float tail = fmaf(kp_detail_atanh_fitf(square) * square, s, fmaf(s_low, square, s_low));
    float head = fmaf(p.power, short_ln2, 2 * s);
    tail = fmaf(p.power, rest_of_ln2, fmaf(2, s, fmaf(p.power, short_ln2, -head)) + tail);
    float logarithm = head + tail, low = tail - (logarithm - head);
    float product = y * (p.is_ordinary ? logarithm : p.special);
    float product_low = fmaf(y, low, fmaf(y, logarithm, -product));
    /* Programs count on 10^2 being 100. */
    return kp_detail_exp_either_way(product, fabsf(product) < 1000 ? product_low : 0, 0, false);
}

float KP_DETAIL_MEND(_Z3powff)(float x, float y) {
    float size = fabsf(x) == 1 && (x > 0 || y == y) ? 1 : kp_detail_positive_power(fabsf(x), y);
    bool is_whole = truncf(y) == y, is_odd = is_whole && truncf(y / 2) != y / 2;
    return y == 0 ? 1 : is_odd ? copysignf(size, x) : x < 0 && x > -INFINITY && !is_whole ? NAN : size;
}

float KP_DETAIL_MEND(_Z4cbrtf)(float x) {
    bool is_tiny = fabsf(x) < 0x1p-100F;
    float size = fabsf(x) * (is_tiny ? 0x1p48F : 1),
          root = kp_detail_rough_exp2f(kp_detail_rough_log2f(size) * (1.0F / 3));
    root = fmaf(fmaf(size, kp_detail_reciprocalf(root * root), -root), 1.0F / 3, root);
    return x + x == x ? x : copysignf(root * (is_tiny ? 0x1p-16F : 1), x);
}

#endif
