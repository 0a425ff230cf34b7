/* Each function of <math.h>, for the kernels and for their reference: X(name, ulp allowed, low, high, call).
 * In `call`, F(name) is the function for the type T, and the usual `x` is in low..high.
 * The bounds are OpenCL C's, or libmvec's 4 if that is more. A CPU backend gets 4, but for tgamma. */
#ifndef KP_CONFORMANCE_FUNCTIONS_H
#define KP_CONFORMANCE_FUNCTIONS_H

// clang-format off
#define MATH_FUNCTIONS(X)                                                                                    \
    X(acos, 4, -1, 1, F(acos)(x))                                                                            \
    X(acosh, 4, 1, 100, F(acosh)(x))                                                                         \
    X(asin, 4, -1, 1, F(asin)(x))                                                                            \
    X(asinh, 4, -100, 100, F(asinh)(x))                                                                      \
    X(atan, 5, -20, 20, F(atan)(x))                                                                          \
    X(atan2, 6, -20, 20, F(atan2)(x, y))                                                                     \
    X(atanh, 5, -1, 1, F(atanh)(x))                                                                          \
    X(cbrt, 4, -1000, 1000, F(cbrt)(x))                                                                      \
    X(cos, 4, -1000, 1000, F(cos)(x))                                                                        \
    X(cosh, 4, -80, 80, F(cosh)(x))                                                                          \
    X(erf, 16, -4, 4, F(erf)(x))                                                                             \
    X(erfc, 16, -4, 8, F(erfc)(x))                                                                           \
    X(exp, 4, -80, 80, F(exp)(x))                                                                            \
    X(exp2, 4, -120, 120, F(exp2)(x))                                                                        \
    X(expm1, 4, -10, 10, F(expm1)(x))                                                                        \
    X(hypot, 4, -100, 100, F(hypot)(x, y))                                                                   \
    X(lgamma, 16, 3, 100, F(lgamma)(x))                                                                      \
    X(log, 4, 0, 10, F(log)(x))                                                                              \
    X(log10, 4, 0, 10, F(log10)(x))                                                                          \
    X(log1p, 4, -1, 10, F(log1p)(x))                                                                         \
    X(log2, 4, 0, 10, F(log2)(x))                                                                            \
    X(pow, 16, 0, 100, F(pow)(x, y))                                                                         \
    X(sin, 4, -1000, 1000, F(sin)(x))                                                                        \
    X(sinh, 4, -80, 80, F(sinh)(x))                                                                          \
    X(tan, 5, -100, 100, F(tan)(x))                                                                          \
    X(tanh, 5, -10, 10, F(tanh)(x))                                                                          \
    X(tgamma, 16, 0, 20, F(tgamma)(x))                                                                       \
    X(sqrt, 0.5, 0, 1000, F(sqrt)(x))                                                                        \
    X(fma, 0.5, -100, 100, F(fma)(x, y, -y))                                                                 \
    X(fdim, 0.5, -10, 10, F(fdim)(x, y))                                                                     \
    X(ceil, 0, -10, 10, F(ceil)(x))                                                                          \
    X(floor, 0, -10, 10, F(floor)(x))                                                                        \
    X(trunc, 0, -10, 10, F(trunc)(x))                                                                        \
    X(round, 0, -10, 10, F(round)(x))                                                                        \
    X(rint, 0, -10, 10, F(rint)(x) + F(nearbyint)(x))                                                        \
    X(lround, 0, -10, 10, F(fabs)(x) < (T)1e18 ? (T)(F(lround)(x) + F(llround)(x) + F(lrint)(x) + F(llrint)(x)) : x)\
    X(fabs, 0, -10, 10, F(fabs)(x))                                                                          \
    X(copysign, 0, -10, 10, isnan(x) ? y : F(copysign)(y, x))                                                \
    X(fmin, 0, -10, 10, F(fmin)(x, y))                                                                       \
    X(fmax, 0, -10, 10, F(fmax)(x, y))                                                                       \
    X(fmod, 0, -100, 100, F(fmod)(x, y))                                                                     \
    X(remainder, 0, -100, 100, F(remainder)(x, y))                                                           \
    X(remquo, 0, -100, 100, (part = F(remquo)(x, y, &whole), isnan(part) ? part : (T)(whole % 8)))           \
    X(logb, 0, -100, 100, F(logb)(x))                                                                        \
    X(ilogb, 0, -100, 100, isfinite(x) && x != 0 ? (T)F(ilogb)(x) : x)                                       \
    X(frexp, 0, -100, 100, F(frexp)(x, &whole))                                                              \
    X(modf, 0, -100, 100, F(modf)(x, &part))                                                                 \
    X(ldexp, 0.5, -100, 100, F(ldexp)(x, F(fabs)(y) < (T)2e9 ? (int)y : 1))                                  \
    X(scalbn, 0.5, -100, 100, F(scalbln)(F(scalbn)(x, 0), F(fabs)(y) < (T)1e18 ? (long)y : 1))               \
    X(nextafter, 0, -100, 100, F(nextafter)(x, y))                                                           \
    X(classify, 0, -1, 1, (T)(!!isinf(x) + 2 * !!isnan(x) + 4 * (fpclassify(x) == FP_ZERO) + 8 * (x == x && signbit(x))))
// clang-format on

#define FUNCTION_NUMBER(name, ...) FUNCTION_##name,
enum { MATH_FUNCTIONS(FUNCTION_NUMBER) FUNCTION_COUNT };

#endif
