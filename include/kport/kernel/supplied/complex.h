/* Complex arithmetic and <complex.h> for one type, with the infinities, NaNs and signed zeros of C's Annex G.
 * The tangent and the inverse functions follow Kahan, "Branch Cuts for Complex Elementary Functions" (1987).
 * library.h includes this twice. Since a source may define any of them itself, they do not call each other.
 */

#define COMPLEX _Complex REAL
#define MAKE(x, y) __builtin_complex((REAL)(x), (REAL)(y))
#define HELPER static inline __attribute__((nodebug))
#define FUNCTION __attribute__((nodebug))
#define ABS(x) NAME(fabs)(x)
#define SIGNED(size, sign) NAME(copysign)((REAL)(size), sign)
#define POWER_OF_TWO(n) ((REAL)(1ULL << (n)))
/* Above this, exp() is about to overflow. */
#define LARGE_POWER ((REAL)(LARGEST_EXPONENT * 0.68))

/* 1 for an infinity and 0 for anything else, with its sign. */
HELPER REAL NAME(direction)(REAL x) {
    return SIGNED(isinf(x), x);
}

HELPER REAL NAME(number)(REAL x) {
    return isnan(x) ? SIGNED(0, x) : x;
}

/* clang works a product out itself, and calls this only where both parts are NaNs. */
KP_DETAIL_SUPPLIED COMPLEX MULTIPLY(REAL a, REAL b, REAL c, REAL d) {
    const REAL x = a * c - b * d, y = a * d + b * c;
    const bool left = isinf(a) | isinf(b), right = isinf(c) | isinf(d);
    const bool overflows = isinf(a * c) | isinf(b * d) | isinf(a * d) | isinf(b * c);
    if (!(isnan(x) & isnan(y) & (left | right | overflows)))
        return MAKE(x, y);
    a = left ? NAME(direction)(a) : NAME(number)(a);
    b = left ? NAME(direction)(b) : NAME(number)(b);
    c = right ? NAME(direction)(c) : NAME(number)(c);
    d = right ? NAME(direction)(d) : NAME(number)(d);
    return MAKE(INFINITY * (a * c - b * d), INFINITY * (a * d + b * c));
}

HELPER COMPLEX NAME(plain_quotient)(REAL a, REAL b, REAL c, REAL d) {
    const REAL square = c * c + d * d;
    return MAKE((a * c + b * d) / square, (b * c - a * d) / square);
}

HELPER COMPLEX NAME(careful_quotient)(REAL a, REAL b, REAL c, REAL d) {
    const bool above_is_finite = isfinite(a) && isfinite(b), below_is_finite = isfinite(c) && isfinite(d);
    if (c == 0 && d == 0)
        return MAKE(SIGNED(INFINITY, c) * a, SIGNED(INFINITY, c) * b);
    if ((isinf(a) || isinf(b)) && below_is_finite) {
        a = NAME(direction)(a), b = NAME(direction)(b);
        return MAKE(INFINITY * (a * c + b * d), INFINITY * (b * c - a * d));
    }
    if ((isinf(c) || isinf(d)) && above_is_finite) {
        c = NAME(direction)(c) / 2, d = NAME(direction)(d) / 2;
        return MAKE(0 * (a * c + b * d), 0 * (b * c - a * d));
    }
    int above, below;
    NAME(frexp)(NAME(fmax)(ABS(a), ABS(b)), &above);
    NAME(frexp)(NAME(fmax)(ABS(c), ABS(d)), &below);
    const COMPLEX scaled = NAME(plain_quotient)(NAME(ldexp)(a, -above), NAME(ldexp)(b, -above),
                                                NAME(ldexp)(c, -below), NAME(ldexp)(d, -below));
    return MAKE(NAME(ldexp)(__real__ scaled, above - below), NAME(ldexp)(__imag__ scaled, above - below));
}

HELPER bool NAME(is_moderate)(REAL size) {
    return (size > 1 / POWER_OF_TWO(40)) & (size < POWER_OF_TWO(40));
}

KP_DETAIL_SUPPLIED COMPLEX DIVIDE(REAL a, REAL b, REAL c, REAL d) {
    const REAL above = ABS(a) + ABS(b);
    if (__builtin_expect(NAME(is_moderate)(ABS(c) + ABS(d)) & (NAME(is_moderate)(above) | (above == 0)), 1))
        return NAME(plain_quotient)(a, b, c, d);
    return NAME(careful_quotient)(a, b, c, d);
}

/* (u + iv) e^power, where e^power alone may overflow. */
HELPER COMPLEX NAME(times_exp)(REAL u, REAL v, REAL power) {
    const bool is_large = power > LARGE_POWER;
    const REAL first = NAME(exp)(is_large ? power / 2 : power), second = is_large ? first : 1;
    return MAKE(u * first * second, v * first * second);
}

HELPER COMPLEX NAME(exponential)(REAL x, REAL y) {
    if (y == 0)
        return MAKE(NAME(exp)(x), y);
    if (isinf(x) && !isfinite(y))
        return x < 0 ? MAKE(0, SIGNED(0, y)) : MAKE(x, NAN);
    return NAME(times_exp)(NAME(cos)(y), NAME(sin)(y), x);
}

HELPER REAL NAME(log_of_size)(REAL x, REAL y) {
    const REAL large = ABS(x) > ABS(y) ? ABS(x) : ABS(y), small = ABS(x) > ABS(y) ? ABS(y) : ABS(x);
    if (large > (REAL)0.5 && large < 2)
        return NAME(log1p)(NAME(fma)(small, small, (large - 1) * (large + 1))) / 2;
    const int shift = large > POWER_OF_TWO(60) ? -1 : large < 1 / POWER_OF_TWO(60) ? DIGITS : 0;
    const REAL scale = shift < 0 ? (REAL)0.5 : shift ? POWER_OF_TWO(DIGITS) : 1;
    return NAME(log)(NAME(hypot)(x * scale, y * scale)) - (REAL)shift * (REAL)M_LN2;
}

HELPER COMPLEX NAME(root)(REAL x, REAL y) {
    if (isinf(y))
        return MAKE(INFINITY, y);
    if (x == 0 && y == 0)
        return MAKE(0, y);
    const REAL size = ABS(x) + ABS(y);
    const REAL scale = size > POWER_OF_TWO(60)       ? (REAL)0.5
                       : size < 1 / POWER_OF_TWO(60) ? POWER_OF_TWO(30)
                                                     : 1;
    const REAL u = ABS(x) * scale * scale, v = y * scale * scale;
    const REAL large = NAME(sqrt)((u + NAME(hypot)(u, v)) / 2) / scale, small = ABS(y) / (2 * large);
    return MAKE(x >= 0 ? large : small, SIGNED(x >= 0 ? small : large, y));
}

/* cosh(x + iy), or sinh. */
HELPER COMPLEX NAME(hyperbolic)(REAL x, REAL y, bool is_sine) {
    if (y == 0)
        return is_sine ? MAKE(NAME(sinh)(x), y) : MAKE(NAME(cosh)(x), isnan(x) ? y : SIGNED(1, x) * y);
    if (!isfinite(y) && isinf(x))
        return MAKE(is_sine ? x : INFINITY, NAN);
    if (!isfinite(y) && x == 0)
        return is_sine ? MAKE(x, NAN) : MAKE(NAN, 0);
    const bool is_large = ABS(x) > LARGE_POWER;
    const REAL odd = is_large ? SIGNED(0.5, x) : NAME(sinh)(x), even = is_large ? (REAL)0.5 : NAME(cosh)(x);
    return NAME(times_exp)((is_sine ? odd : even) * NAME(cos)(y), (is_sine ? even : odd) * NAME(sin)(y),
                           is_large ? ABS(x) : 0);
}

HELPER COMPLEX NAME(hyperbolic_tangent)(REAL x, REAL y) {
    if (y == 0)
        return MAKE(NAME(tanh)(x), y);
    if (!isfinite(y))
        return isinf(x) ? MAKE(SIGNED(1, x), SIGNED(0, y)) : MAKE(x == 0 ? x : NAN, NAN);
    const REAL tangent = NAME(tan)(y), secant_squared = 1 + tangent * tangent;
    if (ABS(x) > (REAL)DIGITS / 2)
        return MAKE(SIGNED(1, x), 4 * tangent / secant_squared * NAME(exp)(-2 * ABS(x)));
    const REAL sine = NAME(sinh)(x), below = 1 + secant_squared * sine * sine;
    return MAKE(secant_squared * NAME(sqrt)(1 + sine * sine) * sine / below, tangent / below);
}

/* Beside such a number, 1 is nothing. */
HELPER bool NAME(is_far)(REAL x, REAL y) {
    return ABS(x) > POWER_OF_TWO(DIGITS) || ABS(y) > POWER_OF_TWO(DIGITS);
}

/* asin(x + iy), or acos. */
HELPER COMPLEX NAME(arc)(REAL x, REAL y, bool is_sine) {
    const REAL sign = is_sine ? y : -y;
    if (NAME(is_far)(x, y))
        return MAKE(is_sine ? NAME(atan2)(x, ABS(y)) : NAME(atan2)(ABS(y), x),
                    SIGNED(NAME(log_of_size)(x, y) + (REAL)M_LN2, sign));
    if (x == 0 && isnan(y))
        return MAKE(is_sine ? x : (REAL)M_PI_2, y);
    const COMPLEX minus = NAME(root)(1 - x, -y), plus = NAME(root)(1 + x, y);
    const REAL angle = is_sine
                           ? NAME(atan2)(x, __real__ minus * __real__ plus - __imag__ minus * __imag__ plus)
                           : 2 * NAME(atan2)(__real__ minus, __real__ plus);
    return MAKE(angle,
                SIGNED(NAME(asinh)(__real__ minus * __imag__ plus - __imag__ minus * __real__ plus), sign));
}

HELPER COMPLEX NAME(area_tangent)(REAL x, REAL y) {
    if (isinf(x) || isinf(y))
        return MAKE(SIGNED(0, x), isnan(y) ? y : SIGNED(M_PI_2, y));
    if (x == 0)
        return MAKE(x, NAME(atan)(y));
    if (isnan(x) || isnan(y))
        return MAKE(NAN, NAN);
    if (NAME(is_far)(x, y)) {
        const REAL half = NAME(hypot)(x / 2, y / 2);
        return MAKE(x / 4 / half / half, SIGNED(M_PI_2, y));
    }
    const REAL size = ABS(x), rest = 1 - size;
    if (size == 1 && ABS(y) < 1 / POWER_OF_TWO(DIGITS))
        return MAKE(SIGNED(((REAL)M_LN2 - NAME(log)(ABS(y))) / 2, x), y == 0 ? y : SIGNED(M_PI_4, y));
    return MAKE(SIGNED(NAME(log1p)(4 * size / (rest * rest + y * y)) / 4, x),
                NAME(atan2)(2 * y, rest * (1 + size) - y * y) / 2);
}

HELPER COMPLEX NAME(mirrored)(COMPLEX z) {
    return MAKE(__imag__ z, __real__ z);
}

HELPER COMPLEX NAME(logarithm)(REAL x, REAL y) {
    return MAKE(NAME(log_of_size)(x, y), NAME(atan2)(y, x));
}

#define DEFINE(result, name, value)                                                                          \
    FUNCTION result NAME(name)(COMPLEX z) {                                                                  \
        const REAL x = __real__ z, y = __imag__ z;                                                           \
        return value;                                                                                        \
    }

DEFINE(REAL, cabs, NAME(hypot)(x, y))
DEFINE(REAL, carg, NAME(atan2)(y, x))
DEFINE(COMPLEX, cproj, isinf(x) || isinf(y) ? MAKE(INFINITY, SIGNED(0, y)) : z)
DEFINE(COMPLEX, cexp, NAME(exponential)(x, y))
DEFINE(COMPLEX, clog, NAME(logarithm)(x, y))
DEFINE(COMPLEX, csqrt, NAME(root)(x, y))
DEFINE(COMPLEX, ccosh, NAME(hyperbolic)(x, y, false))
DEFINE(COMPLEX, ccos, NAME(hyperbolic)(-y, x, false))
DEFINE(COMPLEX, csinh, NAME(hyperbolic)(x, y, true))
DEFINE(COMPLEX, csin, NAME(mirrored)(NAME(hyperbolic)(y, x, true)))
DEFINE(COMPLEX, ctanh, NAME(hyperbolic_tangent)(x, y))
DEFINE(COMPLEX, ctan, NAME(mirrored)(NAME(hyperbolic_tangent)(y, x)))
DEFINE(COMPLEX, cacos, NAME(arc)(x, y, false))
DEFINE(COMPLEX, casin, NAME(arc)(x, y, true))
DEFINE(COMPLEX, casinh, NAME(mirrored)(NAME(arc)(y, x, true)))
DEFINE(COMPLEX, catanh, NAME(area_tangent)(x, y))
DEFINE(COMPLEX, catan, NAME(mirrored)(NAME(area_tangent)(y, x)))

FUNCTION COMPLEX NAME(cacosh)(COMPLEX z) {
    const COMPLEX cosine = NAME(arc)(__real__ z, __imag__ z, false);
    return MAKE(ABS(__imag__ cosine), SIGNED(__real__ cosine, __imag__ z));
}

FUNCTION COMPLEX NAME(cpow)(COMPLEX z, COMPLEX power) {
    const COMPLEX product = power * NAME(logarithm)(__real__ z, __imag__ z);
    return NAME(exponential)(__real__ product, __imag__ product);
}

#undef REAL
#undef NAME
#undef DIGITS
#undef LARGEST_EXPONENT
#undef MULTIPLY
#undef DIVIDE
