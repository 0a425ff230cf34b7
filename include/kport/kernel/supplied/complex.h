/* Complex arithmetic and <complex.h> for one type, with the infinities, NaNs and signed zeros of C's Annex G.
 * The tangent and the inverse functions follow Kahan, "Branch Cuts for Complex Elementary Functions" (1987).
 * library.h includes this twice. Since a source may define any of them itself, they do not call each other.
 */

#define __COMPLEX _Complex __REAL
#define __MAKE(x, y) __builtin_complex((__REAL)(x), (__REAL)(y))
#define __HELPER static inline __attribute__((__nodebug__))
#define __FUNCTION __attribute__((__nodebug__))
#define __ABS(x) __NAME(fabs)(x)
#define __SIGNED(size, sign) __NAME(copysign)((__REAL)(size), sign)
#define __POWER_OF_TWO(n) ((__REAL)(1ULL << (n)))
/* Above this, exp() is about to overflow. */
#define __LARGE_POWER ((__REAL)(__LARGEST_EXPONENT * 0.68))

/* 1 for an infinity and 0 for anything else, with its sign. */
__HELPER __REAL __NAME(__direction)(__REAL x) {
    return __SIGNED(isinf(x), x);
}

__HELPER __REAL __NAME(__number)(__REAL x) {
    return isnan(x) ? __SIGNED(0, x) : x;
}

/* clang works a product out itself, and calls this only where both parts are NaNs. */
KP_DETAIL_SUPPLIED __COMPLEX __MULTIPLY(__REAL __a, __REAL __b, __REAL __c, __REAL __d) {
    const __REAL x = __a * __c - __b * __d, y = __a * __d + __b * __c;
    const bool __left = isinf(__a) | isinf(__b), __right = isinf(__c) | isinf(__d);
    const bool __overflows = isinf(__a * __c) | isinf(__b * __d) | isinf(__a * __d) | isinf(__b * __c);
    if (!(isnan(x) & isnan(y) & (__left | __right | __overflows)))
        return __MAKE(x, y);
    __a = __left ? __NAME(__direction)(__a) : __NAME(__number)(__a);
    __b = __left ? __NAME(__direction)(__b) : __NAME(__number)(__b);
    __c = __right ? __NAME(__direction)(__c) : __NAME(__number)(__c);
    __d = __right ? __NAME(__direction)(__d) : __NAME(__number)(__d);
    return __MAKE(INFINITY * (__a * __c - __b * __d), INFINITY * (__a * __d + __b * __c));
}

__HELPER __COMPLEX __NAME(__plain_quotient)(__REAL __a, __REAL __b, __REAL __c, __REAL __d) {
    const __REAL __square = __c * __c + __d * __d;
    return __MAKE((__a * __c + __b * __d) / __square, (__b * __c - __a * __d) / __square);
}

__HELPER __COMPLEX __NAME(__careful_quotient)(__REAL __a, __REAL __b, __REAL __c, __REAL __d) {
    const bool __above_is_finite = isfinite(__a) && isfinite(__b),
               __below_is_finite = isfinite(__c) && isfinite(__d);
    if (__c == 0 && __d == 0)
        return __MAKE(__SIGNED(INFINITY, __c) * __a, __SIGNED(INFINITY, __c) * __b);
    if ((isinf(__a) || isinf(__b)) && __below_is_finite) {
        __a = __NAME(__direction)(__a), __b = __NAME(__direction)(__b);
        return __MAKE(INFINITY * (__a * __c + __b * __d), INFINITY * (__b * __c - __a * __d));
    }
    if ((isinf(__c) || isinf(__d)) && __above_is_finite) {
        __c = __NAME(__direction)(__c) / 2, __d = __NAME(__direction)(__d) / 2;
        return __MAKE(0 * (__a * __c + __b * __d), 0 * (__b * __c - __a * __d));
    }
    int __above, __below;
    __NAME(frexp)(__NAME(fmax)(__ABS(__a), __ABS(__b)), &__above);
    __NAME(frexp)(__NAME(fmax)(__ABS(__c), __ABS(__d)), &__below);
    const __COMPLEX __scaled =
        __NAME(__plain_quotient)(__NAME(ldexp)(__a, -__above), __NAME(ldexp)(__b, -__above),
                                 __NAME(ldexp)(__c, -__below), __NAME(ldexp)(__d, -__below));
    return __MAKE(__NAME(ldexp)(__real__ __scaled, __above - __below),
                  __NAME(ldexp)(__imag__ __scaled, __above - __below));
}

__HELPER bool __NAME(__is_moderate)(__REAL __size) {
    return (__size > 1 / __POWER_OF_TWO(40)) & (__size < __POWER_OF_TWO(40));
}

KP_DETAIL_SUPPLIED __COMPLEX __DIVIDE(__REAL __a, __REAL __b, __REAL __c, __REAL __d) {
    const __REAL __above = __ABS(__a) + __ABS(__b);
    if (__builtin_expect(__NAME(__is_moderate)(__ABS(__c) + __ABS(__d)) &
                             (__NAME(__is_moderate)(__above) | (__above == 0)),
                         1))
        return __NAME(__plain_quotient)(__a, __b, __c, __d);
    return __NAME(__careful_quotient)(__a, __b, __c, __d);
}

/* (u + iv) e^power, where e^power alone may overflow. */
__HELPER __COMPLEX __NAME(__times_exp)(__REAL __u, __REAL __v, __REAL __power) {
    const bool __is_large = __power > __LARGE_POWER;
    const __REAL __first = __NAME(exp)(__is_large ? __power / 2 : __power),
                 __second = __is_large ? __first : 1;
    return __MAKE(__u * __first * __second, __v * __first * __second);
}

__HELPER __COMPLEX __NAME(__exponential)(__REAL x, __REAL y) {
    if (y == 0)
        return __MAKE(__NAME(exp)(x), y);
    if (isinf(x) && !isfinite(y))
        return x < 0 ? __MAKE(0, __SIGNED(0, y)) : __MAKE(x, NAN);
    return __NAME(__times_exp)(__NAME(cos)(y), __NAME(sin)(y), x);
}

__HELPER __REAL __NAME(__log_of_size)(__REAL x, __REAL y) {
    const __REAL __large = __ABS(x) > __ABS(y) ? __ABS(x) : __ABS(y),
                 __small = __ABS(x) > __ABS(y) ? __ABS(y) : __ABS(x);
    if (__large > (__REAL)0.5 && __large < 2)
        return __NAME(log1p)(__NAME(fma)(__small, __small, (__large - 1) * (__large + 1))) / 2;
    const int __shift = __large > __POWER_OF_TWO(60) ? -1 : __large < 1 / __POWER_OF_TWO(60) ? __DIGITS : 0;
    const __REAL __scale = __shift < 0 ? (__REAL)0.5 : __shift ? __POWER_OF_TWO(__DIGITS) : 1;
    return __NAME(log)(__NAME(hypot)(x * __scale, y * __scale)) - (__REAL)__shift * (__REAL)M_LN2;
}

__HELPER __COMPLEX __NAME(__root)(__REAL x, __REAL y) {
    if (isinf(y))
        return __MAKE(INFINITY, y);
    if (x == 0 && y == 0)
        return __MAKE(0, y);
    const __REAL __size = __ABS(x) + __ABS(y);
    const __REAL __scale = __size > __POWER_OF_TWO(60)       ? (__REAL)0.5
                           : __size < 1 / __POWER_OF_TWO(60) ? __POWER_OF_TWO(30)
                                                             : 1;
    const __REAL __u = __ABS(x) * __scale * __scale, __v = y * __scale * __scale;
    const __REAL __large = __NAME(sqrt)((__u + __NAME(hypot)(__u, __v)) / 2) / __scale,
                 __small = __ABS(y) / (2 * __large);
    return __MAKE(x >= 0 ? __large : __small, __SIGNED(x >= 0 ? __small : __large, y));
}

/* cosh(x + iy), or sinh. */
__HELPER __COMPLEX __NAME(__hyperbolic)(__REAL x, __REAL y, bool __is_sine) {
    if (y == 0)
        return __is_sine ? __MAKE(__NAME(sinh)(x), y)
                         : __MAKE(__NAME(cosh)(x), isnan(x) ? y : __SIGNED(1, x) * y);
    if (!isfinite(y) && isinf(x))
        return __MAKE(__is_sine ? x : INFINITY, NAN);
    if (!isfinite(y) && x == 0)
        return __is_sine ? __MAKE(x, NAN) : __MAKE(NAN, 0);
    const bool __is_large = __ABS(x) > __LARGE_POWER;
    const __REAL __odd = __is_large ? __SIGNED(0.5, x) : __NAME(sinh)(x),
                 __even = __is_large ? (__REAL)0.5 : __NAME(cosh)(x);
    return __NAME(__times_exp)((__is_sine ? __odd : __even) * __NAME(cos)(y),
                               (__is_sine ? __even : __odd) * __NAME(sin)(y), __is_large ? __ABS(x) : 0);
}

__HELPER __COMPLEX __NAME(__hyperbolic_tangent)(__REAL x, __REAL y) {
    if (y == 0)
        return __MAKE(__NAME(tanh)(x), y);
    if (!isfinite(y))
        return isinf(x) ? __MAKE(__SIGNED(1, x), __SIGNED(0, y)) : __MAKE(x == 0 ? x : NAN, NAN);
    const __REAL __tangent = __NAME(tan)(y), __secant_squared = 1 + __tangent * __tangent;
    if (__ABS(x) > (__REAL)__DIGITS / 2)
        return __MAKE(__SIGNED(1, x), 4 * __tangent / __secant_squared * __NAME(exp)(-2 * __ABS(x)));
    const __REAL __sine = __NAME(sinh)(x), __below = 1 + __secant_squared * __sine * __sine;
    return __MAKE(__secant_squared * __NAME(sqrt)(1 + __sine * __sine) * __sine / __below,
                  __tangent / __below);
}

/* Beside such a number, 1 is nothing. */
__HELPER bool __NAME(__is_far)(__REAL x, __REAL y) {
    return __ABS(x) > __POWER_OF_TWO(__DIGITS) || __ABS(y) > __POWER_OF_TWO(__DIGITS);
}

/* asin(x + iy), or acos. */
__HELPER __COMPLEX __NAME(__arc)(__REAL x, __REAL y, bool __is_sine) {
    const __REAL __sign = __is_sine ? y : -y;
    if (__NAME(__is_far)(x, y))
        return __MAKE(__is_sine ? __NAME(atan2)(x, __ABS(y)) : __NAME(atan2)(__ABS(y), x),
                      __SIGNED(__NAME(__log_of_size)(x, y) + (__REAL)M_LN2, __sign));
    if (x == 0 && isnan(y))
        return __MAKE(__is_sine ? x : (__REAL)M_PI_2, y);
    const __COMPLEX __minus = __NAME(__root)(1 - x, -y), __plus = __NAME(__root)(1 + x, y);
    const __REAL __angle =
        __is_sine ? __NAME(atan2)(x, __real__ __minus * __real__ __plus - __imag__ __minus * __imag__ __plus)
                  : 2 * __NAME(atan2)(__real__ __minus, __real__ __plus);
    return __MAKE(__angle, __SIGNED(__NAME(asinh)(__real__ __minus * __imag__ __plus -
                                                  __imag__ __minus * __real__ __plus),
                                    __sign));
}

__HELPER __COMPLEX __NAME(__area_tangent)(__REAL x, __REAL y) {
    if (isinf(x) || isinf(y))
        return __MAKE(__SIGNED(0, x), isnan(y) ? y : __SIGNED(M_PI_2, y));
    if (x == 0)
        return __MAKE(x, __NAME(atan)(y));
    if (isnan(x) || isnan(y))
        return __MAKE(NAN, NAN);
    if (__NAME(__is_far)(x, y)) {
        const __REAL __half = __NAME(hypot)(x / 2, y / 2);
        return __MAKE(x / 4 / __half / __half, __SIGNED(M_PI_2, y));
    }
    const __REAL __size = __ABS(x), __rest = 1 - __size;
    if (__size == 1 && __ABS(y) < 1 / __POWER_OF_TWO(__DIGITS))
        return __MAKE(__SIGNED(((__REAL)M_LN2 - __NAME(log)(__ABS(y))) / 2, x),
                      y == 0 ? y : __SIGNED(M_PI_4, y));
    return __MAKE(__SIGNED(__NAME(log1p)(4 * __size / (__rest * __rest + y * y)) / 4, x),
                  __NAME(atan2)(2 * y, __rest * (1 + __size) - y * y) / 2);
}

__HELPER __COMPLEX __NAME(__mirrored)(__COMPLEX z) {
    return __MAKE(__imag__ z, __real__ z);
}

__HELPER __COMPLEX __NAME(__logarithm)(__REAL x, __REAL y) {
    return __MAKE(__NAME(__log_of_size)(x, y), __NAME(atan2)(y, x));
}

#define __DEFINE(result, name, value)                                                                        \
    __FUNCTION result __NAME(name)(__COMPLEX z) {                                                            \
        const __REAL x = __real__ z, y = __imag__ z;                                                         \
        return value;                                                                                        \
    }

__DEFINE(__REAL, cabs, __NAME(hypot)(x, y))
__DEFINE(__REAL, carg, __NAME(atan2)(y, x))
__DEFINE(__COMPLEX, cproj, isinf(x) || isinf(y) ? __MAKE(INFINITY, __SIGNED(0, y)) : z)
__DEFINE(__COMPLEX, cexp, __NAME(__exponential)(x, y))
__DEFINE(__COMPLEX, clog, __NAME(__logarithm)(x, y))
__DEFINE(__COMPLEX, csqrt, __NAME(__root)(x, y))
__DEFINE(__COMPLEX, ccosh, __NAME(__hyperbolic)(x, y, false))
__DEFINE(__COMPLEX, ccos, __NAME(__hyperbolic)(-y, x, false))
__DEFINE(__COMPLEX, csinh, __NAME(__hyperbolic)(x, y, true))
__DEFINE(__COMPLEX, csin, __NAME(__mirrored)(__NAME(__hyperbolic)(y, x, true)))
__DEFINE(__COMPLEX, ctanh, __NAME(__hyperbolic_tangent)(x, y))
__DEFINE(__COMPLEX, ctan, __NAME(__mirrored)(__NAME(__hyperbolic_tangent)(y, x)))
__DEFINE(__COMPLEX, cacos, __NAME(__arc)(x, y, false))
__DEFINE(__COMPLEX, casin, __NAME(__arc)(x, y, true))
__DEFINE(__COMPLEX, casinh, __NAME(__mirrored)(__NAME(__arc)(y, x, true)))
__DEFINE(__COMPLEX, catanh, __NAME(__area_tangent)(x, y))
__DEFINE(__COMPLEX, catan, __NAME(__mirrored)(__NAME(__area_tangent)(y, x)))

__FUNCTION __COMPLEX __NAME(cacosh)(__COMPLEX z) {
    const __COMPLEX __cosine = __NAME(__arc)(__real__ z, __imag__ z, false);
    return __MAKE(__ABS(__imag__ __cosine), __SIGNED(__real__ __cosine, __imag__ z));
}

__FUNCTION __COMPLEX __NAME(cpow)(__COMPLEX z, __COMPLEX __power) {
    const __COMPLEX __product = __power * __NAME(__logarithm)(__real__ z, __imag__ z);
    return __NAME(__exponential)(__real__ __product, __imag__ __product);
}

#undef __REAL
#undef __NAME
#undef __DIGITS
#undef __LARGEST_EXPONENT
#undef __MULTIPLY
#undef __DIVIDE
