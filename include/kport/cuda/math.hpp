// CUDA's math API: C's functions with overloads for float, CUDA's own, and the fast forms.
#ifndef KPORT_CUDA_MATH_HPP
#define KPORT_CUDA_MATH_HPP

#include <kport/cuda/declarations.hpp>
#include <kport/kernel/libc/math.h>

// <kport/kernel/supplied/special.h> has these.
extern "C" {
#define KP_DETAIL_SPECIAL(name)                                                                              \
    float name##f(float);                                                                                    \
    double name(double)
KP_DETAIL_SPECIAL(cospi);
KP_DETAIL_SPECIAL(sinpi);
KP_DETAIL_SPECIAL(exp10);
KP_DETAIL_SPECIAL(rcbrt);
KP_DETAIL_SPECIAL(erfinv);
KP_DETAIL_SPECIAL(erfcinv);
KP_DETAIL_SPECIAL(erfcx);
KP_DETAIL_SPECIAL(normcdf);
KP_DETAIL_SPECIAL(normcdfinv);
KP_DETAIL_SPECIAL(cyl_bessel_i0);
KP_DETAIL_SPECIAL(cyl_bessel_i1);
KP_DETAIL_SPECIAL(j0);
KP_DETAIL_SPECIAL(j1);
KP_DETAIL_SPECIAL(y0);
KP_DETAIL_SPECIAL(y1);
float jnf(int, float), ynf(int, float), normf(int, const float *);
double jn(int, double), yn(int, double), norm(int, const double *);
}

// As templates these give way to <cmath>'s, which a source may bring into the same scope.
#define KP_DETAIL_FOR_FLOAT template <class __T, KP_DETAIL_IF(__is_same(__T, float))> KP_DETAIL_CUDA auto
#define KP_DETAIL_OVERLOAD1(name)                                                                            \
    KP_DETAIL_FOR_FLOAT name(__T x) {                                                                        \
        return name##f(x);                                                                                   \
    }
#define KP_DETAIL_OVERLOAD2(name)                                                                            \
    KP_DETAIL_FOR_FLOAT name(__T x, __T y) {                                                                 \
        return name##f(x, y);                                                                                \
    }

KP_DETAIL_OVERLOAD1(acos)
KP_DETAIL_OVERLOAD1(acosh)
KP_DETAIL_OVERLOAD1(asin)
KP_DETAIL_OVERLOAD1(asinh)
KP_DETAIL_OVERLOAD1(atan)
KP_DETAIL_OVERLOAD1(atanh)
KP_DETAIL_OVERLOAD1(cbrt)
KP_DETAIL_OVERLOAD1(ceil)
KP_DETAIL_OVERLOAD1(cos)
KP_DETAIL_OVERLOAD1(cosh)
KP_DETAIL_OVERLOAD1(erf)
KP_DETAIL_OVERLOAD1(erfc)
KP_DETAIL_OVERLOAD1(exp)
KP_DETAIL_OVERLOAD1(exp2)
KP_DETAIL_OVERLOAD1(expm1)
KP_DETAIL_OVERLOAD1(fabs)
KP_DETAIL_OVERLOAD1(floor)
KP_DETAIL_OVERLOAD1(ilogb)
KP_DETAIL_OVERLOAD1(lgamma)
KP_DETAIL_OVERLOAD1(llrint)
KP_DETAIL_OVERLOAD1(llround)
KP_DETAIL_OVERLOAD1(log)
KP_DETAIL_OVERLOAD1(log10)
KP_DETAIL_OVERLOAD1(log1p)
KP_DETAIL_OVERLOAD1(log2)
KP_DETAIL_OVERLOAD1(logb)
KP_DETAIL_OVERLOAD1(lrint)
KP_DETAIL_OVERLOAD1(lround)
KP_DETAIL_OVERLOAD1(nearbyint)
KP_DETAIL_OVERLOAD1(rint)
KP_DETAIL_OVERLOAD1(round)
KP_DETAIL_OVERLOAD1(sin)
KP_DETAIL_OVERLOAD1(sinh)
KP_DETAIL_OVERLOAD1(sqrt)
KP_DETAIL_OVERLOAD1(tan)
KP_DETAIL_OVERLOAD1(tanh)
KP_DETAIL_OVERLOAD1(tgamma)
KP_DETAIL_OVERLOAD1(trunc)
KP_DETAIL_OVERLOAD1(cospi)
KP_DETAIL_OVERLOAD1(sinpi)
KP_DETAIL_OVERLOAD1(exp10)
KP_DETAIL_OVERLOAD1(rcbrt)
KP_DETAIL_OVERLOAD1(erfinv)
KP_DETAIL_OVERLOAD1(erfcinv)
KP_DETAIL_OVERLOAD1(erfcx)
KP_DETAIL_OVERLOAD1(normcdf)
KP_DETAIL_OVERLOAD1(normcdfinv)
KP_DETAIL_OVERLOAD1(cyl_bessel_i0)
KP_DETAIL_OVERLOAD1(cyl_bessel_i1)
KP_DETAIL_OVERLOAD1(j0)
KP_DETAIL_OVERLOAD1(j1)
KP_DETAIL_OVERLOAD1(y0)
KP_DETAIL_OVERLOAD1(y1)
KP_DETAIL_OVERLOAD2(atan2)
KP_DETAIL_OVERLOAD2(copysign)
KP_DETAIL_OVERLOAD2(fdim)
KP_DETAIL_OVERLOAD2(fmax)
KP_DETAIL_OVERLOAD2(fmin)
KP_DETAIL_OVERLOAD2(fmod)
KP_DETAIL_OVERLOAD2(hypot)
KP_DETAIL_OVERLOAD2(nextafter)
KP_DETAIL_OVERLOAD2(pow)
KP_DETAIL_OVERLOAD2(remainder)
KP_DETAIL_FOR_FLOAT fma(__T x, __T y, __T z) {
    return fmaf(x, y, z);
}
KP_DETAIL_FOR_FLOAT ldexp(__T x, int __power) {
    return ldexpf(x, __power);
}
KP_DETAIL_FOR_FLOAT scalbn(__T x, int __power) {
    return scalbnf(x, __power);
}
KP_DETAIL_FOR_FLOAT scalbln(__T x, long __power) {
    return scalblnf(x, __power);
}
KP_DETAIL_FOR_FLOAT jn(int __order, __T x) {
    return jnf(__order, x);
}
KP_DETAIL_FOR_FLOAT yn(int __order, __T x) {
    return ynf(__order, x);
}
KP_DETAIL_FOR_FLOAT frexp(__T x, int *__power) {
    return frexpf(x, __power);
}
KP_DETAIL_FOR_FLOAT modf(__T x, __T *__whole) {
    return modff(x, __whole);
}
KP_DETAIL_FOR_FLOAT remquo(__T x, __T y, int *__quotient) {
    return remquof(x, y, __quotient);
}

template <class __T, KP_DETAIL_IF(__is_arithmetic(__T))> KP_DETAIL_CUDA auto kp_detail_as_real(__T x) {
    return __builtin_choose_expr(__is_same(__T, float), x, double(x));
}

// <cmath> takes the macros away, and has its functions only in std.
#undef isnan
#undef isinf
#undef isfinite
#undef signbit
#define KP_DETAIL_CLASSIFY(name, result)                                                                     \
    template <class __T, KP_DETAIL_IF(__is_arithmetic(__T))>                                                 \
    KP_DETAIL_CUDA bool name(__T x) __attribute__((__enable_if__(true, ""))) {                               \
        return result;                                                                                       \
    }
KP_DETAIL_CLASSIFY(isnan, x != x)
KP_DETAIL_CLASSIFY(isinf, fabs(kp_detail_as_real(x)) == INFINITY)
KP_DETAIL_CLASSIFY(isfinite, fabs(kp_detail_as_real(x)) < INFINITY)
KP_DETAIL_CLASSIFY(signbit, copysign(decltype(kp_detail_as_real(x))(1), kp_detail_as_real(x)) < 0)

extern "C" {
int abs(int) noexcept;
long labs(long) noexcept;
long long llabs(long long) noexcept;
}
KP_DETAIL_FOR_FLOAT abs(__T x) {
    return fabsf(x);
}
template <class __T, KP_DETAIL_IF(__is_same(__T, double))> KP_DETAIL_CUDA __T abs(__T x) {
    return fabs(x);
}
template <class __T, KP_DETAIL_IF(__is_same(__T, long) || __is_same(__T, long long))>
KP_DETAIL_CUDA __T abs(__T x) {
    return x < 0 ? -x : x;
}

#define KP_DETAIL_MIN_MAX(R, A, B)                                                                           \
    KP_DETAIL_CUDA constexpr R min(A __a, B __b) {                                                           \
        return (R)__b < (R)__a ? (R)__b : (R)__a;                                                            \
    }                                                                                                        \
    KP_DETAIL_CUDA constexpr R max(A __a, B __b) {                                                           \
        return (R)__b > (R)__a ? (R)__b : (R)__a;                                                            \
    }
#define KP_DETAIL_INTEGER_MIN_MAX(T)                                                                         \
    KP_DETAIL_MIN_MAX(T, T, T)                                                                               \
    KP_DETAIL_MIN_MAX(unsigned T, unsigned T, unsigned T)                                                    \
    KP_DETAIL_MIN_MAX(unsigned T, T, unsigned T) KP_DETAIL_MIN_MAX(unsigned T, unsigned T, T)
#define KP_DETAIL_REAL_MIN_MAX(R, A, B)                                                                      \
    KP_DETAIL_CUDA R min(A __a, B __b) {                                                                     \
        return fmin(R(__a), R(__b));                                                                         \
    }                                                                                                        \
    KP_DETAIL_CUDA R max(A __a, B __b) {                                                                     \
        return fmax(R(__a), R(__b));                                                                         \
    }
#define KP_DETAIL_NAMED_MIN_MAX(start, T)                                                                    \
    KP_DETAIL_CUDA T start##min(T __a, T __b) {                                                              \
        return min(__a, __b);                                                                                \
    }                                                                                                        \
    KP_DETAIL_CUDA T start##max(T __a, T __b) {                                                              \
        return max(__a, __b);                                                                                \
    }

KP_DETAIL_INTEGER_MIN_MAX(int)
KP_DETAIL_INTEGER_MIN_MAX(long)
KP_DETAIL_INTEGER_MIN_MAX(long long)
KP_DETAIL_REAL_MIN_MAX(float, float, float)
KP_DETAIL_REAL_MIN_MAX(double, double, double)
KP_DETAIL_REAL_MIN_MAX(double, float, double)
KP_DETAIL_REAL_MIN_MAX(double, double, float)
KP_DETAIL_NAMED_MIN_MAX(u, unsigned)
KP_DETAIL_NAMED_MIN_MAX(ll, long long)
KP_DETAIL_NAMED_MIN_MAX(ull, unsigned long long)

// With this factor, a norm whose reciprocal is in range neither overflows nor is subnormal.
template <class __T> KP_DETAIL_CUDA __T kp_detail_scale_for(__T __sum) {
    return __sum < 1 ? __T(0x1p32F) : __T(0x1p-32F);
}

#define KP_DETAIL_DERIVED(T, f)                                                                              \
    KP_DETAIL_CUDA void sincospi##f(T x, T *__sine, T *__cosine) {                                           \
        *__sine = sinpi##f(x), *__cosine = cospi##f(x);                                                      \
    }                                                                                                        \
    KP_DETAIL_CUDA T rhypot##f(T x, T y) {                                                                   \
        const T __scale = kp_detail_scale_for(fabs##f(x) + fabs##f(y));                                      \
        return __scale / hypot##f(x * __scale, y * __scale);                                                 \
    }                                                                                                        \
    KP_DETAIL_CUDA T norm3d##f(T x, T y, T z) {                                                              \
        return hypot##f(hypot##f(x, y), z);                                                                  \
    }                                                                                                        \
    KP_DETAIL_CUDA T norm4d##f(T x, T y, T z, T w) {                                                         \
        return hypot##f(hypot##f(x, y), hypot##f(z, w));                                                     \
    }                                                                                                        \
    KP_DETAIL_CUDA T rnorm3d##f(T x, T y, T z) {                                                             \
        const T __scale = kp_detail_scale_for(fabs##f(x) + fabs##f(y) + fabs##f(z));                         \
        return __scale / norm3d##f(x * __scale, y * __scale, z * __scale);                                   \
    }                                                                                                        \
    KP_DETAIL_CUDA T rnorm4d##f(T x, T y, T z, T w) {                                                        \
        const T __scale = kp_detail_scale_for(fabs##f(x) + fabs##f(y) + fabs##f(z) + fabs##f(w));            \
        return __scale / norm4d##f(x * __scale, y * __scale, z * __scale, w * __scale);                      \
    }                                                                                                        \
    KP_DETAIL_CUDA T rnorm##f(int __count, const T *x) {                                                     \
        T __sum = 0, __size = 0;                                                                             \
        for (int __i = 0; __i < __count; __i++)                                                              \
            __sum += fabs##f(x[__i]);                                                                        \
        const T __scale = kp_detail_scale_for(__sum);                                                        \
        for (int __i = 0; __i < __count; __i++)                                                              \
            __size = hypot##f(__size, x[__i] * __scale);                                                     \
        return __scale / __size;                                                                             \
    }                                                                                                        \
    KP_DETAIL_CUDA T fdivide##f(T x, T y) {                                                                  \
        return x / y;                                                                                        \
    }

KP_DETAIL_DERIVED(float, f)
KP_DETAIL_DERIVED(double, )
KP_DETAIL_CUDA void sincospi(float x, float *__sine, float *__cosine) {
    sincospif(x, __sine, __cosine);
}

// NVIDIA has rough instructions for these. Elsewhere the full functions are within the bounds that CUDA
// states.
#ifdef __NVPTX__
#define KP_DETAIL_ROUGH(on_nvidia, elsewhere) on_nvidia
#else
#define KP_DETAIL_ROUGH(on_nvidia, elsewhere) elsewhere
#endif
#define KP_DETAIL_FAST(name, on_nvidia)                                                                      \
    KP_DETAIL_CUDA float __##name(float x) {                                                                 \
        return KP_DETAIL_ROUGH(on_nvidia, name(x));                                                          \
    }
KP_DETAIL_CUDA float __fdividef(float x, float y) {
    return KP_DETAIL_ROUGH(__nvvm_div_approx_f(x, y), x / y);
}
KP_DETAIL_FAST(cosf, __nvvm_cos_approx_f(x))
KP_DETAIL_FAST(exp10f, __nvvm_ex2_approx_f(x *float(M_LN10 / M_LN2)))
KP_DETAIL_FAST(expf, __nvvm_ex2_approx_f(x *float(M_LOG2E)))
KP_DETAIL_FAST(log10f, __nvvm_lg2_approx_f(x) * float(M_LN2 / M_LN10))
KP_DETAIL_FAST(log2f, __nvvm_lg2_approx_f(x))
KP_DETAIL_FAST(logf, __nvvm_lg2_approx_f(x) * float(M_LN2))
KP_DETAIL_FAST(sinf, __nvvm_sin_approx_f(x))
KP_DETAIL_FAST(tanf, __fdividef(__sinf(x), __cosf(x)))
KP_DETAIL_FAST(tanhf, tanhf(x))
KP_DETAIL_CUDA float __powf(float x, float y) {
    return KP_DETAIL_ROUGH(__nvvm_ex2_approx_f(y * __log2f(x)), powf(x, y));
}
KP_DETAIL_CUDA void __sincosf(float x, float *__sine, float *__cosine) {
    *__sine = __sinf(x);
    *__cosine = __cosf(x);
}
KP_DETAIL_CUDA float __frsqrt_rn(float x) {
    return float(1 / sqrt(double(x)));
}
KP_DETAIL_CUDA float __saturatef(float x) {
    return x > 0 ? kp_min(x, 1.0F) : 0;
}

#endif
