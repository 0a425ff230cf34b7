/* The functions of gpu.h, which includes this for each type T. U is an integer of T's size, and WIDE of twice
 * that. F(name) is the function for T. */
#ifdef __T

#define __TOP_DIGITS __EITHER(23, 20)
#define __BIAS __EITHER(127, 1023)
#define __SMALLEST_NORMAL __EITHER(0x1p-126F, 0x1p-1022)
/* Adding this rounds to a whole number, which is then in the low bits. */
#define __ROUNDER __EITHER(0x1.8p23F, 0x1.8p52)
#define __LN2_LOW __EITHER(-0x1.05c61p-29F, 0x1.abc9e3b39803fp-56)
#define __PI_2_LOW __EITHER(-0x1.777a5cp-25F, 0x1.1a62633145c07p-54)
#define __FMA __F(fma)

KP_INLINE __T __F(kp_detail_quotient)(__T __a, __T __b) {
    __T __reciprocal = __F(kp_detail_reciprocal)(__b), __rough = __a * __reciprocal;
    return __FMA(__FMA(-__b, __rough, __a), __reciprocal, __rough);
}

KP_INLINE __T __F(kp_detail_root)(__T x) {
    __T __reciprocal = __F(kp_detail_rsqrt)(x), __rough = x * __reciprocal;
    return x == 0 ? x : __FMA(__FMA(-__rough, __rough, x), __reciprocal / 2, __rough);
}

/* Unlike fmin, it keeps a NaN. */
KP_INLINE __T __F(kp_detail_at_most)(__T x, __T __most) {
    return x > __most ? __most : x;
}

/* ---- Exponentials ---- */

__T __MEND1(_Z3exp)(__T x) {
    return __F(kp_detail_scaled_exp)(x, -(__T)0, 0);
}

/* For x from -40 to just past where the result overflows. */
KP_INLINE __T __F(kp_detail_expm1)(__T x) {
    __T __shifted = __FMA(x, (__T)M_LOG2E, __ROUNDER), __whole = __shifted - __ROUNDER;
    __T __rest = __FMA(__whole, -__LN2_LOW, __FMA(__whole, -(__T)M_LN2, x));
    __T __small = __FMA(__F(kp_detail_expm1_fit)(__rest) * __rest, __rest, __rest);
    __T __half = __F(kp_detail_with_top)(0, ((uint32_t)__builtin_bit_cast(__U, __shifted) + __BIAS - 1)
                                                << __TOP_DIGITS);
    return __whole == 0 ? __small : 2 * __FMA(__small, __half, __half - (__T)0.5);
}

__T __MEND1(_Z5expm1)(__T x) {
    return __F(copysign)(__F(kp_detail_expm1)(x < -40 ? -40 : __F(kp_detail_at_most)(x, __EITHER(89, 710))),
                         x);
}

/* half + sign / (4 half) */
KP_INLINE __T __F(kp_detail_hyperbolic)(__T __half, __T __sign) {
    return __FMA(__sign / 4, __F(kp_detail_reciprocal)(__EITHER(__half, kp_detail_at_most(__half, 0x1p60))),
                 __half);
}

__T __MEND1(_Z4cosh)(__T x) {
    return __F(kp_detail_hyperbolic)(__F(kp_detail_scaled_exp)(__F(fabs)(x), -(__T)0, -1), 1);
}

__T __MEND1(_Z4sinh)(__T x) {
    __T __half = __EITHER(kp_detail_exp_either_way(fabsf(x), -0.0F, -1, false),
                          kp_detail_scaled_exp(fabs(x), -0.0, -1));
    __T __nearest = __FMA(__F(kp_detail_sinh_fit)(x * x) * (x * x), x, x),
        __far = __F(kp_detail_hyperbolic)(__half, -1);
    return __F(fabs)(x) < (__T)1.5 ? __nearest : __F(copysign)(__far, x);
}

__T __MEND1(_Z4tanh)(__T x) {
    __T __size = __F(fabs)(x), __nearest = __FMA(__F(kp_detail_tanh_fit)(x * x) * (x * x), __size, __size);
    __T __growth = __EITHER(kp_detail_rough_exp2f(__size * (float)(2 * M_LOG2E)),
                            kp_detail_scaled_exp(kp_detail_at_most(2 * __size, 40), -0.0, 0));
    __T __far = __FMA(-2, __F(kp_detail_reciprocal)(__growth + 1), 1);
    return __F(copysign)(__size < (__T)0.625 ? __nearest : __far, x);
}

__T __MEND1(_Z3erf)(__T x) {
    __T __size = __F(kp_detail_at_most)(__F(fabs)(x), __EITHER(4, 6));
    return __F(copysign)(__F(kp_detail_expm1)(-__FMA(__F(kp_detail_erf_fit)(__size), __size, __size)), x);
}

__T __MEND1(_Z4erfc)(__T x) {
    const __T __centre = __EITHER(2, 4);
    __T __size = __F(kp_detail_at_most)(__F(fabs)(x), __EITHER(10.1F, 27.3)), __square = __size * __size;
    __T __scaled = __F(kp_detail_erfc_fit)(__F(kp_detail_quotient)(__size - __centre, __size + __centre));
    __T __tail = __F(kp_detail_quotient)(__scaled, __FMA(2, __size, 1)) *
                 __F(kp_detail_scaled_exp)(-__square, __FMA(-__size, __size, __square), 0);
    return x < 0 ? 2 - __tail : __tail;
}

/* ---- Logarithms ---- */

/* x is 2^power (1 + fraction), unless it is not ordinary, and has `special` for every logarithm. */
typedef struct __F(kp_detail_parts) {
    __T __power, __fraction, __special;
    bool __is_ordinary;
} __F(kp_detail_parts);

KP_INLINE __F(kp_detail_parts) __F(kp_detail_take_apart)(__T x, bool __may_be_subnormal) {
    const uint32_t __least = __F(kp_detail_top)(__SMALLEST_NORMAL);
    bool __is_small = __may_be_subnormal && x < __SMALLEST_NORMAL;
    x = __is_small ? x * (__T)0x1p54 : x;
    uint32_t __top = __F(kp_detail_top)(x),
             __exponent = (__top - __F(kp_detail_top)((__T)M_SQRT1_2)) & -__least;
    return (__F(kp_detail_parts)){__FMA((__T)(int32_t)__exponent, 1 / (__T)__least, __is_small ? -54 : 0),
                                  __F(kp_detail_with_top)(x, __top - __exponent) - 1,
                                  __EITHER(kp_detail_rough_log2f(x), x == 0  ? -INFINITY
                                                                     : x < 0 ? NAN
                                                                             : x),
                                  __top - __least < __F(kp_detail_top)(INFINITY) - __least};
}

KP_INLINE __T __F(kp_detail_log)(__T x, __T __per_power, __T __per_unit) {
    __F(kp_detail_parts) __p = __F(kp_detail_take_apart)(x, true);
    __T __result = __FMA(__p.__power, __per_power, __F(kp_detail_log_near_1)(__p.__fraction) * __per_unit);
    return __p.__is_ordinary ? __result : __p.__special;
}

__T __MEND1(_Z3log)(__T x) {
    return __F(kp_detail_log)(x, (__T)M_LN2, 1);
}

__T __MEND1(_Z4log2)(__T x) {
    return __F(kp_detail_log)(x, 1, (__T)M_LOG2E);
}

/* A power of ten must give a whole number, so the sum is rounded only once. */
__T __MEND1(_Z5log10)(__T x) {
    __F(kp_detail_parts) __p = __F(kp_detail_take_apart)(x, true);
    __T __low = __FMA(__F(kp_detail_log_near_1)(__p.__fraction), (__T)M_LOG10E,
                      __p.__power * __EITHER(-1.4320989e-8F, -2.8037281277851704e-18));
    return __p.__is_ordinary ? __FMA(__p.__power, (__T)0.30102999566398119521, __low) : __p.__special;
}

KP_INLINE __T __F(kp_detail_log1p)(__T x) {
    __T __sum = 1 + x, __lost = (x - (__sum - 1)) * __F(kp_detail_rough_reciprocal)(__sum);
    __F(kp_detail_parts) __p = __F(kp_detail_take_apart)(__sum, false);
    __T __result = __FMA(__p.__power, (__T)M_LN2, __F(kp_detail_log_near_1)(__p.__fraction) + __lost);
    return __p.__is_ordinary ? __result : __p.__special;
}

__T __MEND1(_Z5log1p)(__T x) {
    /* Near 0 the rough reciprocal of a double would show. */
    __T __result =
        __EITHER(kp_detail_log1pf(x), fabs(x) < 0.25 ? kp_detail_log_near_1(x) : kp_detail_log1p(x));
    return __F(copysign)(__result, x);
}

__T __MEND1(_Z5asinh)(__T x) {
    __T __size = __F(fabs)(x),
        __nearest = __size + __F(kp_detail_quotient)(x * x, 1 + __F(kp_detail_root)(__FMA(x, x, 1)));
    bool __is_huge = __size > (__T)0x1p60;
    return __F(copysign)(__F(log1p)(__is_huge ? __size : __nearest) + (__is_huge ? (__T)M_LN2 : 0), x);
}

__T __MEND1(_Z5acosh)(__T x) {
    __T __nearest = (x - 1) + __F(kp_detail_root)(__FMA(x - 1, x, x - 1));
    bool __is_huge = x > (__T)0x1p60;
    return __F(log1p)(__is_huge ? x : __nearest) + (__is_huge ? (__T)M_LN2 : x < 1 ? NAN : 0);
}

__T __MEND1(_Z5atanh)(__T x) {
    __T __size = __F(fabs)(x), __ratio = __F(kp_detail_quotient)(2 * __size, 1 - __size);
    return __F(copysign)(__F(log1p)(__size < 1 ? __ratio : __size == 1 ? INFINITY : NAN) / 2, x);
}

/* ---- Angles ---- */

/* x is `quarters` right angles, modulo 4, and `rest`, which is at most about pi / 4. */
typedef struct __F(kp_detail_angle) {
    __T __rest;
    uint32_t __quarters;
} __F(kp_detail_angle);

/* Payne and Hanek's method: only three words of 2 / pi matter to the product. */
KP_INLINE __F(kp_detail_angle) __F(kp_detail_reduce_large)(__T x) {
    enum { __BITS = 8 * sizeof(__T), __DIGITS = __EITHER(23, 52) };
    const __U __one = (__U)1 << __DIGITS, __digits = (__builtin_bit_cast(__U, x) & (__one - 1)) | __one;
    uint32_t __first =
        (__F(kp_detail_top)(x) >> __TOP_DIGITS & (2 * __BIAS + 1)) - (__BIAS + __DIGITS + 2 - __BITS);
    const __U *__words = __F(kp_detail_two_over_pi) + __first / __BITS;
    __U __high = (__U)(((__WIDE)__words[0] << __BITS | __words[1]) << __first % __BITS >> __BITS),
        __middle = (__U)(((__WIDE)__words[1] << __BITS | __words[2]) << __first % __BITS >> __BITS),
        __low = (__U)(((__WIDE)__words[2] << __BITS | __words[3]) << __first % __BITS >> __BITS);
    __WIDE __turns = ((__WIDE)(__digits * __high) << __BITS) + (__WIDE)__digits * __middle +
                     ((__WIDE)__digits * __low >> __BITS);
    __turns = x < 0 ? -__turns : __turns;
    const __T __unit = __EITHER(0x1p-32F, 0x1p-64);
    __T __part =
        __FMA((__T)(__U)(__turns << 2), __unit, (__T)(__EITHER(int32_t, int64_t))(__turns << 2 >> __BITS));
    /* An infinity becomes a NaN. */
    __T __rest = __FMA(__part, (__T)M_PI_2 * __unit, __FMA(__part, __PI_2_LOW * __unit, x - x));
    return (__F(kp_detail_angle)){__rest, ((uint32_t)(__turns >> (2 * __BITS - 3)) + 1) / 2};
}

KP_INLINE __F(kp_detail_angle) __F(kp_detail_reduce)(__T x) {
    if (__builtin_expect(__F(fabs)(x) > __EITHER(0x1p16F, 0x1p31), false))
        return __F(kp_detail_reduce_large)(x);
    __T __shifted = __FMA(x, (__T)M_2_PI, __ROUNDER), __whole = __shifted - __ROUNDER;
    __T __rest = __FMA(__whole, -__PI_2_LOW, __FMA(__whole, -(__T)M_PI_2, x));
    return (__F(kp_detail_angle)){__FMA(__whole, __EITHER(0x1.ee59dap-50F, 0x1.f1976b7ed8fbcp-110), __rest),
                                  (uint32_t)__builtin_bit_cast(__U, __shifted)};
}

KP_INLINE __T __F(kp_detail_sine)(__F(kp_detail_angle) __a, uint32_t __more_quarters) {
    __T __square = __a.__rest * __a.__rest, __cosine = __FMA(__F(kp_detail_cos_fit)(__square), __square, 1);
    __T __sine = __FMA(__F(kp_detail_sin_fit)(__square) * __square, __a.__rest, __a.__rest);
    uint32_t __quarters = __a.__quarters + __more_quarters;
    __T __size = __quarters & 1 ? __cosine : __sine;
    return __quarters & 2 ? -__size : __size;
}

__T __MEND1(_Z3sin)(__T x) {
    __T __sine = __F(kp_detail_sine)(__F(kp_detail_reduce)(x), 0);
    return x == 0 ? x : __sine;
}

__T __MEND1(_Z3cos)(__T x) {
    return __F(kp_detail_sine)(__F(kp_detail_reduce)(x), 1);
}

__T __MEND1(_Z3tan)(__T x) {
    __F(kp_detail_angle) __a = __F(kp_detail_reduce)(x);
    __T __tangent = __F(kp_detail_quotient)(__F(kp_detail_sine)(__a, 0), __F(kp_detail_sine)(__a, 1));
    return x == 0 ? x : __tangent;
}

/* atan(ratio) for a ratio from 0 to 1, or the rest of a right angle. */
KP_INLINE __T __F(kp_detail_slope_angle)(__T __ratio, bool __is_steep) {
    __T __angle = __FMA(__F(kp_detail_atan_fit)(__ratio * __ratio) * (__ratio * __ratio), __ratio, __ratio);
    return __is_steep ? (__T)M_PI_2 - __angle : __angle;
}

__T __MEND1(_Z4atan)(__T x) {
    __T __size = __F(fabs)(x),
        __flipped = __F(kp_detail_reciprocal)(__EITHER(__size, kp_detail_at_most(__size, 0x1p60)));
    return __F(copysign)(__F(kp_detail_slope_angle)(__size > 1 ? __flipped : __size, __size > 1), x);
}

__T __MEND2(_Z5atan2)(__T y, __T x) {
    bool __is_steep = __F(fabs)(y) > __F(fabs)(x);
    __T __less = __F(fabs)(__is_steep ? x : y), __more = __F(fabs)(__is_steep ? y : x),
        __ratio = __less / __more;
    __T __angle = __F(kp_detail_slope_angle)(__less == __more ? (__T)(__more != 0) : __ratio, __is_steep);
    return __F(copysign)(signbit(x) ? (__T)M_PI - __angle : __angle, y);
}

/* asin(|x|), or half of acos(|x|). */
KP_INLINE __T __F(kp_detail_arc)(__T x, bool __is_wide) {
    __T __square = __is_wide ? __FMA(__F(fabs)(x), (__T)-0.5, (__T)0.5) : x * x,
        __root = __F(kp_detail_root)(__square);
    __T __sine = __is_wide ? __root : __F(fabs)(x);
    return __FMA(__F(kp_detail_asin_fit)(__square) * __square, __sine, __sine);
}

__T __MEND1(_Z4asin)(__T x) {
    bool __is_wide = __F(fabs)(x) > (__T)0.5625;
    __T __arc = __F(kp_detail_arc)(x, __is_wide);
    return __F(copysign)(__is_wide ? __FMA(-2, __arc, (__T)M_PI_2) : __arc, x);
}

__T __MEND1(_Z4acos)(__T x) {
    bool __is_wide = __F(fabs)(x) > (__T)0.5625;
    __T __arc = __F(copysign)(__F(kp_detail_arc)(x, __is_wide), x);
    return __is_wide ? __FMA(2, __arc, x < 0 ? (__T)M_PI : 0) : (__T)M_PI_2 - __arc;
}

#undef __TOP_DIGITS
#undef __BIAS
#undef __SMALLEST_NORMAL
#undef __ROUNDER
#undef __LN2_LOW
#undef __PI_2_LOW
#undef __FMA
#undef __T
#undef __U
#undef __WIDE
#undef __F
#undef __EITHER
#undef __MEND1
#undef __MEND2
#endif
