/* What each instruction on floats computes, in IEEE mode, with subnormals kept. */
#include "amd.h"

/* What the steps of a division need to know of a type. */
typedef struct format {
    int fraction_bits, bias, scale, widest_quotient;
} format;

static const format f16_format = {10, 15, 0, 0}, f32_format = {23, 127, 64, 96},
                    f64_format = {52, 1023, 128, 768};

static int biased_exponent(const format *f, f64 x) {
    return !isfinite(x) ? 2 * f->bias + 1 : x == 0 ? 0 : MOST(ilogb(x) + f->bias, 0);
}

static bool is_subnormal(const format *f, long double x) {
    return x != 0 && fabsl(x) < ldexpl(1, 1 - f->bias);
}

typedef struct scaling {
    f64 value;
    bool scales_quotient;
} scaling;

/* `x` is one of the other two. They are scaled so that no step of the division meets a subnormal. */
static scaling division_scale(const format *f, f64 x, f64 divisor, f64 dividend) {
    if (dividend == 0 || divisor == 0)
        return (scaling){NAN, false};
    f64 up = ldexp(x, f->scale), down = ldexp(x, -f->scale);
    bool has_tiny_quotient = is_subnormal(f, (long double)dividend / divisor);
    if (biased_exponent(f, dividend) - biased_exponent(f, divisor) >= f->widest_quotient)
        return (scaling){x == divisor ? up : x, true};
    if (is_subnormal(f, divisor))
        return (scaling){up, false};
    if (is_subnormal(f, 1.0L / divisor))
        return (scaling){x == divisor || !has_tiny_quotient ? down : x, has_tiny_quotient};
    if (has_tiny_quotient)
        return (scaling){x == dividend ? up : x, true};
    return (scaling){biased_exponent(f, dividend) <= f->fraction_bits + (f == &f64_format) ? up : x, false};
}

/* The sum is scaled before it is rounded, so what rounding it to a double lost is kept as a nudge. */
static long double division_sum(const format *f, f64 a, f64 b, f64 c, bool scales) {
    f64 sum = fma(a, b, c), lost = fma(a, b, c - sum);
    long double nudged = isfinite(lost) && lost != 0 ? sum + copysignl(sum * 0x1p-60L, lost) : sum;
    return ldexpl(nudged, !scales ? 0 : biased_exponent(f, c) >= f->bias ? f->scale : -f->scale);
}

static f64 division_fixup(const format *f, f64 quotient, f64 divisor, f64 dividend) {
    f64 sign = signbit(divisor) != signbit(dividend) ? -1 : 1;
    if (!isfinite(dividend) || !isfinite(divisor) || dividend == 0 || divisor == 0)
        return dividend / divisor;
    if (biased_exponent(f, dividend) - biased_exponent(f, divisor) < -(f->bias + f->fraction_bits))
        return sign * 0.0;
    return copysign(isfinite(quotient) ? quotient : INFINITY, sign);
}

/* Where a fraction is all ones, Newton's step cannot mend a reciprocal that was rounded the wrong way. AMD's
 * division starts from v_rcp and is said to round correctly, so there it must be the nearest. */
static bool is_all_ones(const format *f, u64 bits) {
    return !(~bits & low_bits((unsigned)f->fraction_bits));
}

/* Bits for signalling and quiet NaNs, then from minus infinity up to plus infinity. */
static bool is_of_class(const format *f, f64 x, u64 bits, u32 classes) {
    int size = isinf(x) ? 3 : x == 0 ? 0 : is_subnormal(f, x) ? 1 : 2;
    return classes >> (isnan(x)     ? (int)(bits >> (f->fraction_bits - 1) & 1)
                       : signbit(x) ? 5 - size
                                    : 6 + size) &
           1;
}

static int exponent_of(f64 x) {
    return isfinite(x) && x != 0 ? ilogb(x) + 1 : 0;
}

// clang-format off

/* A signalling NaN wins before gfx12, so the compiler must quieten it first. */
#define IS_SIGNALLING(T, x) is_of_class(&T##_format, x, from_##T(x), 1)
#define EXTREME(T, choose, x, y) ((x) != (x) && IS_SIGNALLING(T, x) ? (x) + (x) : (y) != (y) && IS_SIGNALLING(T, y) ? (y) + (y) : (T)choose(x, y))

#define COMPARISON(T, name, opposite, test)                                                                  \
    OP2("v_cmp_" name "_" #T, bit, T, T, test)                                                               \
    OP2("v_cmp_" opposite "_" #T, bit, T, T, !(test))

/* `f` is the suffix of libm's functions. A half float goes through a double, which rounds as once. */
#define FLOATS(T, f, EXPONENT)                                                                               \
    COMPARISON(T, "lt", "nlt", a < b)                                                                        \
    COMPARISON(T, "le", "nle", a <= b)                                                                       \
    COMPARISON(T, "gt", "ngt", a > b)                                                                        \
    COMPARISON(T, "ge", "nge", a >= b)                                                                       \
    COMPARISON(T, "eq", "neq", a == b)                                                                       \
    COMPARISON(T, "lg", "nlg", a < b || a > b)                                                               \
    COMPARISON(T, "o", "u", a == a && b == b)                                                                \
    OP2("v_cmp_class_" #T, bit, T, u32, is_of_class(&T##_format, a, from_##T(a), b))                         \
    OP2("v_add_" #T, T, T, T, a + b)                                                                         \
    OP2("v_sub_" #T, T, T, T, a - b)                                                                         \
    OP2("v_subrev_" #T, T, T, T, b - a)                                                                      \
    OP2("v_mul_" #T, T, T, T, a * b)                                                                         \
    OP3("v_fma_" #T " v_fmac_" #T " v_fmaak_" #T " v_fmamk_" #T, T, T, T, T, fma##f(a, b, c))                \
    OP2("v_min_" #T, T, T, T, EXTREME(T, least_number, a, b))                                                \
    OP2("v_max_" #T, T, T, T, EXTREME(T, most_number, a, b))                                                 \
    OP2("v_min_num_" #T, T, T, T, least_number(a, b))                                                        \
    OP2("v_max_num_" #T, T, T, T, most_number(a, b))                                                         \
    OP3("v_min3_" #T " v_min3_num_" #T, T, T, T, T, least_number(least_number(a, b), c))                     \
    OP3("v_max3_" #T " v_max3_num_" #T, T, T, T, T, most_number(most_number(a, b), c))                       \
    OP3("v_minmax_" #T " v_minmax_num_" #T, T, T, T, T, most_number(least_number(a, b), c))                  \
    OP3("v_maxmin_" #T " v_maxmin_num_" #T, T, T, T, T, least_number(most_number(a, b), c))                  \
    OP3("v_med3_" #T " v_med3_num_" #T, T, T, T, T,                                                          \
        a == a && b == b && c == c ? MIDDLE(a, b, c) : least_number(least_number(a, b), c))                  \
    OP1("clamp_" #T, T, T, least_number(most_number(a, 0), 1))                                               \
    OP1("v_trunc_" #T, T, T, trunc##f(a))                                                                    \
    OP1("v_ceil_" #T, T, T, ceil##f(a))                                                                      \
    OP1("v_floor_" #T, T, T, floor##f(a))                                                                    \
    OP1("v_rndne_" #T, T, T, rint##f(a))                                                                     \
    OP1("v_fract_" #T, T, T, (T)(a - floor##f(a)) == 1 ? to_##T(from_##T(1) - 1) : (T)(a - floor##f(a)))     \
    OP2("v_ldexp_" #T, T, T, EXPONENT, ldexp##f(a, b))                                                       \
    OP1("v_frexp_mant_" #T, T, T, ldexp##f(a, -exponent_of(a)))                                              \
    OP1("v_frexp_exp_i32_" #T " v_frexp_exp_i16_" #T, EXPONENT, T, exponent_of(a))                           \
    OP3("v_div_fixup_" #T, T, T, T, T, division_fixup(&T##_format, a, b, c))

#define WIDE_FLOATS(T)                                                                                       \
    FLAGGED("v_div_scale_" #T, T, T, T, T, division_scale(&T##_format, a, b, c).value,                       \
            division_scale(&T##_format, a, b, c).scales_quotient)                                            \
    OP4("v_div_fmas_" #T, T, T, T, T, bit, division_sum(&T##_format, a, b, c, d))                            \
    OP1("v_cvt_i32_" #T, s32, T, SATURATED(s32, a, 0))                                                       \
    OP1("v_cvt_u32_" #T, u32, T, SATURATED(u32, a, 0))                                                       \
    OP1("v_cvt_" #T "_i32", T, s32, a)                                                                       \
    OP1("v_cvt_" #T "_u32", T, u32, a)

FLOATS(f16, , s16) FLOATS(f32, f, s32) FLOATS(f64, , s32)
WIDE_FLOATS(f32) WIDE_FLOATS(f64)

/* These know no subnormals. */
OP3("v_mad_f32 v_mac_f32 v_madak_f32 v_madmk_f32", flushed, flushed, flushed, flushed, to_flushed(from_f32(a * b)) + c)
OP1("v_rcp_iflag_f32", flushed, flushed, 1 / a)
OP1("v_rcp_f32", flushed, flushed, is_all_ones(&f32_format, from_f32(a)) ? 1 / a : faithful(1.0 / a))
OP1("v_sqrt_f32", flushed, flushed, faithful(sqrt((f64)a)))
OP1("v_rsq_f32", flushed, flushed, faithful(1 / sqrt((f64)a)))
OP1("v_exp_f32", flushed, flushed, faithful(exp2((f64)a)))
OP1("v_log_f32", flushed, flushed, faithful(log2((f64)a)))

OP1("v_rcp_f64", f64, f64, is_all_ones(&f64_format, from_f64(a)) ? 1 / a : roughly(1 / a))
OP1("v_rsq_f64", f64, f64, roughly(1 / sqrt(a)))
OP1("v_rcp_f16", f16, f16, 1 / (f64)a)
OP1("v_sqrt_f16", f16, f16, sqrt((f64)a))
OP1("v_cvt_f32_f64", f32, f64, a)
OP1("v_cvt_f64_f32", f64, f32, a)
OP1("v_cvt_f32_f16", f32, f16, a)
OP1("v_cvt_f16_f32", f16, f32, a)
OP1("v_cvt_f16_u16", f16, u16, a)
OP1("v_cvt_f16_i16", f16, s16, a)
OP1("v_cvt_u16_f16", u16, f16, SATURATED(u16, a, 0))
OP1("v_cvt_i16_f16", s16, f16, SATURATED(s16, a, 0))
OP2("v_cvt_pk_f16_f32", u32, f32, f32, from_f16((f16)a) | from_f16((f16)b) << 16)
OP2("v_pack_b32_f16", u32, f16, f16, from_f16(a) | from_f16(b) << 16)
OP1("v_cvt_flr_i32_f32 v_cvt_floor_i32_f32", s32, f32, SATURATED(s32, floorf(a), 0))
OP1("v_cvt_f32_ubyte0", f32, u32, a & 255)
OP1("v_cvt_f32_ubyte1", f32, u32, a >> 8 & 255)
OP1("v_cvt_f32_ubyte2", f32, u32, a >> 16 & 255)
OP1("v_cvt_f32_ubyte3", f32, u32, a >> 24)
