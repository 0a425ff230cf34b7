/* The functions of gpu.h, which includes this for each type T. U is an integer of T's size, and WIDE of twice
 * that. F(name) is the function for T. */
#ifdef T

#define TOP_DIGITS EITHER(23, 20)
#define BIAS EITHER(127, 1023)
#define SMALLEST_NORMAL EITHER(0x1p-126F, 0x1p-1022)
/* Adding this rounds to a whole number, which is then in the low bits. */
#define ROUNDER EITHER(0x1.8p23F, 0x1.8p52)
#define LN2_LOW EITHER(-0x1.05c61p-29F, 0x1.abc9e3b39803fp-56)
#define PI_2_LOW EITHER(-0x1.777a5cp-25F, 0x1.1a62633145c07p-54)
#define FMA F(fma)

KP_INLINE T F(kp_detail_quotient)(T a, T b) {
    T reciprocal = F(kp_detail_reciprocal)(b), rough = a * reciprocal;
    return FMA(FMA(-b, rough, a), reciprocal, rough);
}

KP_INLINE T F(kp_detail_root)(T x) {
    T reciprocal = F(kp_detail_rsqrt)(x), rough = x * reciprocal;
    return x == 0 ? x : FMA(FMA(-rough, rough, x), reciprocal / 2, rough);
}

/* Unlike fmin, it keeps a NaN. */
KP_INLINE T F(kp_detail_at_most)(T x, T most) {
    return x > most ? most : x;
}

/* ---- Exponentials ---- */

T MEND1(_Z3exp)(T x) {
    return F(kp_detail_scaled_exp)(x, -(T)0, 0);
}

/* For x from -40 to just past where the result overflows. */
KP_INLINE T F(kp_detail_expm1)(T x) {
    T shifted = FMA(x, (T)M_LOG2E, ROUNDER), whole = shifted - ROUNDER;
    T rest = FMA(whole, -LN2_LOW, FMA(whole, -(T)M_LN2, x));
    T small = FMA(F(kp_detail_expm1_fit)(rest) * rest, rest, rest);
    T half = F(kp_detail_with_top)(0, ((uint32_t)__builtin_bit_cast(U, shifted) + BIAS - 1) << TOP_DIGITS);
    return whole == 0 ? small : 2 * FMA(small, half, half - (T)0.5);
}

T MEND1(_Z5expm1)(T x) {
    return F(copysign)(F(kp_detail_expm1)(x < -40 ? -40 : F(kp_detail_at_most)(x, EITHER(89, 710))), x);
}

/* half + sign / (4 half) */
KP_INLINE T F(kp_detail_hyperbolic)(T half, T sign) {
    return FMA(sign / 4, F(kp_detail_reciprocal)(EITHER(half, kp_detail_at_most(half, 0x1p60))), half);
}

T MEND1(_Z4cosh)(T x) {
    return F(kp_detail_hyperbolic)(F(kp_detail_scaled_exp)(F(fabs)(x), -(T)0, -1), 1);
}

T MEND1(_Z4sinh)(T x) {
    T half =
        EITHER(kp_detail_exp_either_way(fabsf(x), -0.0F, -1, false), kp_detail_scaled_exp(fabs(x), -0.0, -1));
    T near = FMA(F(kp_detail_sinh_fit)(x * x) * (x * x), x, x), far = F(kp_detail_hyperbolic)(half, -1);
    return F(fabs)(x) < (T)1.5 ? near : F(copysign)(far, x);
}

T MEND1(_Z4tanh)(T x) {
    T size = F(fabs)(x), near = FMA(F(kp_detail_tanh_fit)(x * x) * (x * x), size, size);
    T growth = EITHER(kp_detail_rough_exp2f(size * (float)(2 * M_LOG2E)),
                      kp_detail_scaled_exp(kp_detail_at_most(2 * size, 40), -0.0, 0));
    T far = FMA(-2, F(kp_detail_reciprocal)(growth + 1), 1);
    return F(copysign)(size < (T)0.625 ? near : far, x);
}

T MEND1(_Z3erf)(T x) {
    T size = F(kp_detail_at_most)(F(fabs)(x), EITHER(4, 6));
    return F(copysign)(F(kp_detail_expm1)(-FMA(F(kp_detail_erf_fit)(size), size, size)), x);
}

T MEND1(_Z4erfc)(T x) {
    const T centre = EITHER(2, 4);
    T size = F(kp_detail_at_most)(F(fabs)(x), EITHER(10.1F, 27.3)), square = size * size;
    T scaled = F(kp_detail_erfc_fit)(F(kp_detail_quotient)(size - centre, size + centre));
    T tail = F(kp_detail_quotient)(scaled, FMA(2, size, 1)) *
             F(kp_detail_scaled_exp)(-square, FMA(-size, size, square), 0);
    return x < 0 ? 2 - tail : tail;
}

/* ---- Logarithms ---- */

/* x is 2^power (1 + fraction), unless it is not ordinary, and has `special` for every logarithm. */
typedef struct F(kp_detail_parts) {
    T power, fraction, special;
    bool is_ordinary;
} F(kp_detail_parts);

KP_INLINE F(kp_detail_parts) F(kp_detail_take_apart)(T x, bool may_be_subnormal) {
    const uint32_t least = F(kp_detail_top)(SMALLEST_NORMAL);
    bool is_small = may_be_subnormal && x < SMALLEST_NORMAL;
    x = is_small ? x * (T)0x1p54 : x;
    uint32_t top = F(kp_detail_top)(x), exponent = (top - F(kp_detail_top)((T)M_SQRT1_2)) & -least;
    return (F(kp_detail_parts)){FMA((T)(int32_t)exponent, 1 / (T)least, is_small ? -54 : 0),
                                F(kp_detail_with_top)(x, top - exponent) - 1,
                                EITHER(kp_detail_rough_log2f(x), x == 0  ? -INFINITY
                                                                 : x < 0 ? NAN
                                                                         : x),
                                top - least < F(kp_detail_top)(INFINITY) - least};
}

KP_INLINE T F(kp_detail_log)(T x, T per_power, T per_unit) {
    F(kp_detail_parts) p = F(kp_detail_take_apart)(x, true);
    T result = FMA(p.power, per_power, F(kp_detail_log_near_1)(p.fraction) * per_unit);
    return p.is_ordinary ? result : p.special;
}

T MEND1(_Z3log)(T x) {
    return F(kp_detail_log)(x, (T)M_LN2, 1);
}

T MEND1(_Z4log2)(T x) {
    return F(kp_detail_log)(x, 1, (T)M_LOG2E);
}

/* A power of ten must give a whole number, so the sum is rounded only once. */
T MEND1(_Z5log10)(T x) {
    F(kp_detail_parts) p = F(kp_detail_take_apart)(x, true);
    T low = FMA(F(kp_detail_log_near_1)(p.fraction), (T)M_LOG10E,
                p.power * EITHER(-1.4320989e-8F, -2.8037281277851704e-18));
    return p.is_ordinary ? FMA(p.power, (T)0.30102999566398119521, low) : p.special;
}

KP_INLINE T F(kp_detail_log1p)(T x) {
    T sum = 1 + x, lost = (x - (sum - 1)) * F(kp_detail_rough_reciprocal)(sum);
    F(kp_detail_parts) p = F(kp_detail_take_apart)(sum, false);
    T result = FMA(p.power, (T)M_LN2, F(kp_detail_log_near_1)(p.fraction) + lost);
    return p.is_ordinary ? result : p.special;
}

T MEND1(_Z5log1p)(T x) {
    /* Near 0 the rough reciprocal of a double would show. */
    T result = EITHER(kp_detail_log1pf(x), fabs(x) < 0.25 ? kp_detail_log_near_1(x) : kp_detail_log1p(x));
    return F(copysign)(result, x);
}

T MEND1(_Z5asinh)(T x) {
    T size = F(fabs)(x), near = size + F(kp_detail_quotient)(x * x, 1 + F(kp_detail_root)(FMA(x, x, 1)));
    bool is_huge = size > (T)0x1p60;
    return F(copysign)(F(log1p)(is_huge ? size : near) + (is_huge ? (T)M_LN2 : 0), x);
}

T MEND1(_Z5acosh)(T x) {
    T near = (x - 1) + F(kp_detail_root)(FMA(x - 1, x, x - 1));
    bool is_huge = x > (T)0x1p60;
    return F(log1p)(is_huge ? x : near) + (is_huge ? (T)M_LN2 : x < 1 ? NAN : 0);
}

T MEND1(_Z5atanh)(T x) {
    T size = F(fabs)(x), ratio = F(kp_detail_quotient)(2 * size, 1 - size);
    return F(copysign)(F(log1p)(size < 1 ? ratio : size == 1 ? INFINITY : NAN) / 2, x);
}

/* ---- Angles ---- */

/* x is `quarters` right angles, modulo 4, and `rest`, which is at most about pi / 4. */
typedef struct F(kp_detail_angle) {
    T rest;
    uint32_t quarters;
} F(kp_detail_angle);

/* Payne and Hanek's method: only three words of 2 / pi matter to the product. */
KP_INLINE F(kp_detail_angle) F(kp_detail_reduce_large)(T x) {
    enum { BITS = 8 * sizeof(T), DIGITS = EITHER(23, 52) };
    const U one = (U)1 << DIGITS, digits = (__builtin_bit_cast(U, x) & (one - 1)) | one;
    uint32_t first = (F(kp_detail_top)(x) >> TOP_DIGITS & (2 * BIAS + 1)) - (BIAS + DIGITS + 2 - BITS);
    const U *words = F(kp_detail_two_over_pi) + first / BITS;
    U high = (U)(((WIDE)words[0] << BITS | words[1]) << first % BITS >> BITS),
      middle = (U)(((WIDE)words[1] << BITS | words[2]) << first % BITS >> BITS),
      low = (U)(((WIDE)words[2] << BITS | words[3]) << first % BITS >> BITS);
    WIDE turns = ((WIDE)(digits * high) << BITS) + (WIDE)digits * middle + ((WIDE)digits * low >> BITS);
    turns = x < 0 ? -turns : turns;
    const T unit = EITHER(0x1p-32F, 0x1p-64);
    T part = FMA((T)(U)(turns << 2), unit, (T)(EITHER(int32_t, int64_t))(turns << 2 >> BITS));
    /* An infinity becomes a NaN. */
    T rest = FMA(part, (T)M_PI_2 * unit, FMA(part, PI_2_LOW * unit, x - x));
    return (F(kp_detail_angle)){rest, ((uint32_t)(turns >> (2 * BITS - 3)) + 1) / 2};
}

KP_INLINE F(kp_detail_angle) F(kp_detail_reduce)(T x) {
    if (__builtin_expect(F(fabs)(x) > EITHER(0x1p16F, 0x1p31), false))
        return F(kp_detail_reduce_large)(x);
    T shifted = FMA(x, (T)M_2_PI, ROUNDER), whole = shifted - ROUNDER;
    T rest = FMA(whole, -PI_2_LOW, FMA(whole, -(T)M_PI_2, x));
    return (F(kp_detail_angle)){FMA(whole, EITHER(0x1.ee59dap-50F, 0x1.f1976b7ed8fbcp-110), rest),
                                (uint32_t)__builtin_bit_cast(U, shifted)};
}

KP_INLINE T F(kp_detail_sine)(F(kp_detail_angle) a, uint32_t more_quarters) {
    T square = a.rest * a.rest, cosine = FMA(F(kp_detail_cos_fit)(square), square, 1);
    T sine = FMA(F(kp_detail_sin_fit)(square) * square, a.rest, a.rest);
    uint32_t quarters = a.quarters + more_quarters;
    T size = quarters & 1 ? cosine : sine;
    return quarters & 2 ? -size : size;
}

T MEND1(_Z3sin)(T x) {
    T sine = F(kp_detail_sine)(F(kp_detail_reduce)(x), 0);
    return x == 0 ? x : sine;
}

T MEND1(_Z3cos)(T x) {
    return F(kp_detail_sine)(F(kp_detail_reduce)(x), 1);
}

T MEND1(_Z3tan)(T x) {
    F(kp_detail_angle) a = F(kp_detail_reduce)(x);
    T tangent = F(kp_detail_quotient)(F(kp_detail_sine)(a, 0), F(kp_detail_sine)(a, 1));
    return x == 0 ? x : tangent;
}

/* atan(ratio) for a ratio from 0 to 1, or the rest of a right angle. */
KP_INLINE T F(kp_detail_slope_angle)(T ratio, bool is_steep) {
    T angle = FMA(F(kp_detail_atan_fit)(ratio * ratio) * (ratio * ratio), ratio, ratio);
    return is_steep ? (T)M_PI_2 - angle : angle;
}

T MEND1(_Z4atan)(T x) {
    T size = F(fabs)(x), flipped = F(kp_detail_reciprocal)(EITHER(size, kp_detail_at_most(size, 0x1p60)));
    return F(copysign)(F(kp_detail_slope_angle)(size > 1 ? flipped : size, size > 1), x);
}

T MEND2(_Z5atan2)(T y, T x) {
    bool is_steep = F(fabs)(y) > F(fabs)(x);
    T less = F(fabs)(is_steep ? x : y), more = F(fabs)(is_steep ? y : x), ratio = less / more;
    T angle = F(kp_detail_slope_angle)(less == more ? (T)(more != 0) : ratio, is_steep);
    return F(copysign)(signbit(x) ? (T)M_PI - angle : angle, y);
}

/* asin(|x|), or half of acos(|x|). */
KP_INLINE T F(kp_detail_arc)(T x, bool is_wide) {
    T square = is_wide ? FMA(F(fabs)(x), (T)-0.5, (T)0.5) : x * x, root = F(kp_detail_root)(square);
    T sine = is_wide ? root : F(fabs)(x);
    return FMA(F(kp_detail_asin_fit)(square) * square, sine, sine);
}

T MEND1(_Z4asin)(T x) {
    bool is_wide = F(fabs)(x) > (T)0.5625;
    T arc = F(kp_detail_arc)(x, is_wide);
    return F(copysign)(is_wide ? FMA(-2, arc, (T)M_PI_2) : arc, x);
}

T MEND1(_Z4acos)(T x) {
    bool is_wide = F(fabs)(x) > (T)0.5625;
    T arc = F(copysign)(F(kp_detail_arc)(x, is_wide), x);
    return is_wide ? FMA(2, arc, x < 0 ? (T)M_PI : 0) : (T)M_PI_2 - arc;
}

#undef TOP_DIGITS
#undef BIAS
#undef SMALLEST_NORMAL
#undef ROUNDER
#undef LN2_LOW
#undef PI_2_LOW
#undef FMA
#undef T
#undef U
#undef WIDE
#undef F
#undef EITHER
#undef MEND1
#undef MEND2
#endif
