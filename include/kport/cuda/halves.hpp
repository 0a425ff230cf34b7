// A 16-bit float and its pair. cuda_fp16.h and cuda_bf16.h each include this, with these macros:
// KP_DETAIL_TYPE(after) starts as the types' names do, KP_DETAIL_REAL is the compiler's own type,
// KP_DETAIL_NAME(before, after) puts `half` or `bfloat16` between, and KP_DETAIL_BOTH makes a pair of one.
#include <kport/cuda/dialect.hpp>

#define KP_DETAIL_HALF KP_DETAIL_TYPE()
#define KP_DETAIL_PAIR KP_DETAIL_TYPE(2)

struct __align__(2) KP_DETAIL_TYPE(_raw) {
    unsigned short x;
};
struct __align__(4) KP_DETAIL_TYPE(2_raw) {
    unsigned short x, y;
};

struct __align__(2) KP_DETAIL_HALF {
    unsigned short __x;

    KP_DETAIL_HALF() = default;
    template <class __T, KP_DETAIL_IF(__is_arithmetic(__T) || __is_enum(__T))>
    KP_DETAIL_CUDA KP_DETAIL_HALF(__T x) : __x(__builtin_bit_cast(unsigned short, KP_DETAIL_REAL(x))) {}
    KP_DETAIL_CUDA constexpr KP_DETAIL_HALF(KP_DETAIL_TYPE(_raw) __raw) : __x(__raw.x) {}
    KP_DETAIL_CUDA operator KP_DETAIL_TYPE(_raw)() const {
        return {__x};
    }
    KP_DETAIL_CUDA operator float() const {
        return float(__builtin_bit_cast(KP_DETAIL_REAL, __x));
    }
    // It saturates at the integer's own width, where a cast of the float would wrap.
    template <class __T, KP_DETAIL_IF(__is_integral(__T))> KP_DETAIL_CUDA operator __T() const {
        if constexpr (__is_same(__T, bool))
            return __x & 0x7fff;
        else
            return kp_detail_to_integer<__T>(kp_detail_rz, float(*this));
    }
    // A template, so that the assignment that the class has anyway wins wherever both would do.
    template <class __T> KP_DETAIL_CUDA void operator=(const __T &x) volatile {
        __x = KP_DETAIL_HALF(x).__x;
    }
    template <class __T, KP_DETAIL_IF(__is_arithmetic(__T))> KP_DETAIL_CUDA KP_DETAIL_HALF &operator=(__T x) {
        return *this = KP_DETAIL_HALF(x);
    }
    template <class __T, KP_DETAIL_IF(__is_same(__T, KP_DETAIL_HALF))>
    KP_DETAIL_CUDA KP_DETAIL_HALF(const volatile __T &x) : __x(x.__x) {}
};

struct __align__(4) KP_DETAIL_PAIR {
    KP_DETAIL_HALF x, y;

    KP_DETAIL_PAIR() = default;
    KP_DETAIL_CUDA constexpr KP_DETAIL_PAIR(KP_DETAIL_HALF __low, KP_DETAIL_HALF __high)
        : x(__low), y(__high) {}
    KP_DETAIL_CUDA constexpr KP_DETAIL_PAIR(KP_DETAIL_TYPE(2_raw) __raw)
        : x(KP_DETAIL_TYPE(_raw){__raw.x}), y(KP_DETAIL_TYPE(_raw){__raw.y}) {}
    KP_DETAIL_CUDA operator KP_DETAIL_TYPE(2_raw)() const {
        return {x.__x, y.__x};
    }
};

KP_DETAIL_CUDA KP_DETAIL_HALF KP_DETAIL_NAME(__float2, )(float x) {
    return x;
}
KP_DETAIL_CUDA KP_DETAIL_HALF KP_DETAIL_NAME(__double2, )(double x) {
    return x;
}
KP_DETAIL_CUDA float KP_DETAIL_NAME(__, 2float)(KP_DETAIL_HALF x) {
    return x;
}
KP_DETAIL_CUDA signed char KP_DETAIL_NAME(__, 2char_rz)(KP_DETAIL_HALF x) {
    return x;
}
KP_DETAIL_CUDA unsigned char KP_DETAIL_NAME(__, 2uchar_rz)(KP_DETAIL_HALF x) {
    return x;
}
KP_DETAIL_CUDA short KP_DETAIL_NAME(__, _as_short)(KP_DETAIL_HALF x) {
    return short(x.__x);
}
KP_DETAIL_CUDA unsigned short KP_DETAIL_NAME(__, _as_ushort)(KP_DETAIL_HALF x) {
    return x.__x;
}
KP_DETAIL_CUDA KP_DETAIL_HALF KP_DETAIL_NAME(__short_as_, )(short x) {
    return __builtin_bit_cast(KP_DETAIL_HALF, x);
}
KP_DETAIL_CUDA KP_DETAIL_HALF KP_DETAIL_NAME(__ushort_as_, )(unsigned short x) {
    return __builtin_bit_cast(KP_DETAIL_HALF, x);
}

#define KP_DETAIL_WITH_INTEGER(way, to, from, Integer, ...)                                                  \
    KP_DETAIL_CUDA Integer KP_DETAIL_NAME(__, to##_##way)(KP_DETAIL_HALF x) {                                \
        return kp_detail_to_integer<Integer>(kp_detail_##way, float(x));                                     \
    }                                                                                                        \
    KP_DETAIL_CUDA KP_DETAIL_HALF KP_DETAIL_NAME(from, _##way)(Integer __n) {                                \
        return kp_detail_##way == kp_detail_rn                                                               \
                   ? KP_DETAIL_HALF(__n)                                                                     \
                   : KP_DETAIL_NAME(__float2, _##way)(kp_detail_from_integer<float>(kp_detail_##way, __n));  \
    }
#define KP_DETAIL_HALF_CONVERSIONS(way, ...)                                                                 \
    KP_DETAIL_CUDA KP_DETAIL_HALF KP_DETAIL_NAME(__float2, _##way)(float x) {                                \
        return kp_detail_directed(kp_detail_##way, KP_DETAIL_HALF(x), x - float(KP_DETAIL_HALF(x)));         \
    }

KP_DETAIL_EACH_ROUNDING(KP_DETAIL_HALF_CONVERSIONS, )
KP_DETAIL_EACH_ROUNDING(KP_DETAIL_WITH_INTEGER, 2short, __short2, short, )
KP_DETAIL_EACH_ROUNDING(KP_DETAIL_WITH_INTEGER, 2ushort, __ushort2, unsigned short, )
KP_DETAIL_EACH_CONVERSION(KP_DETAIL_WITH_INTEGER, )

KP_DETAIL_CUDA KP_DETAIL_PAIR KP_DETAIL_NAME(make_, 2)(KP_DETAIL_HALF __low, KP_DETAIL_HALF __high) {
    return {__low, __high};
}
KP_DETAIL_CUDA KP_DETAIL_PAIR KP_DETAIL_NAME(__halves2, 2)(KP_DETAIL_HALF __low, KP_DETAIL_HALF __high) {
    return {__low, __high};
}
KP_DETAIL_CUDA KP_DETAIL_PAIR KP_DETAIL_BOTH(KP_DETAIL_HALF x) {
    return {x, x};
}
KP_DETAIL_CUDA KP_DETAIL_PAIR KP_DETAIL_NAME(__float2, 2_rn)(float x) {
    return {x, x};
}
KP_DETAIL_CUDA KP_DETAIL_PAIR KP_DETAIL_NAME(__floats2, 2_rn)(float __low, float __high) {
    return {__low, __high};
}
KP_DETAIL_CUDA KP_DETAIL_PAIR KP_DETAIL_NAME(__float22, 2_rn)(float2 __v) {
    return {__v.x, __v.y};
}
KP_DETAIL_CUDA float2 KP_DETAIL_NAME(__, 22float2)(KP_DETAIL_PAIR __v) {
    return {__v.x, __v.y};
}
KP_DETAIL_CUDA float __low2float(KP_DETAIL_PAIR __v) {
    return __v.x;
}
KP_DETAIL_CUDA float __high2float(KP_DETAIL_PAIR __v) {
    return __v.y;
}
KP_DETAIL_CUDA KP_DETAIL_HALF KP_DETAIL_NAME(__low2, )(KP_DETAIL_PAIR __v) {
    return __v.x;
}
KP_DETAIL_CUDA KP_DETAIL_HALF KP_DETAIL_NAME(__high2, )(KP_DETAIL_PAIR __v) {
    return __v.y;
}
KP_DETAIL_CUDA KP_DETAIL_PAIR KP_DETAIL_NAME(__low2, 2)(KP_DETAIL_PAIR __v) {
    return {__v.x, __v.x};
}
KP_DETAIL_CUDA KP_DETAIL_PAIR KP_DETAIL_NAME(__high2, 2)(KP_DETAIL_PAIR __v) {
    return {__v.y, __v.y};
}
KP_DETAIL_CUDA KP_DETAIL_PAIR KP_DETAIL_NAME(__lows2, 2)(KP_DETAIL_PAIR __v, KP_DETAIL_PAIR w) {
    return {__v.x, w.x};
}
KP_DETAIL_CUDA KP_DETAIL_PAIR KP_DETAIL_NAME(__highs2, 2)(KP_DETAIL_PAIR __v, KP_DETAIL_PAIR w) {
    return {__v.y, w.y};
}
KP_DETAIL_CUDA KP_DETAIL_PAIR __lowhigh2highlow(KP_DETAIL_PAIR __v) {
    return {__v.y, __v.x};
}

// Each is worked out in float, which has enough bits that rounding twice does no harm.
#define KP_DETAIL_HALF1(one, two, result)                                                                    \
    KP_DETAIL_CUDA KP_DETAIL_HALF one(KP_DETAIL_HALF x) {                                                    \
        const float __a = x;                                                                                 \
        return result;                                                                                       \
    }                                                                                                        \
    KP_DETAIL_CUDA KP_DETAIL_PAIR two(KP_DETAIL_PAIR __v) {                                                  \
        return {one(__v.x), one(__v.y)};                                                                     \
    }
#define KP_DETAIL_HALF2(one, two, result)                                                                    \
    KP_DETAIL_CUDA KP_DETAIL_HALF one(KP_DETAIL_HALF x, KP_DETAIL_HALF y) {                                  \
        const float __a = x, __b = y;                                                                        \
        return result;                                                                                       \
    }                                                                                                        \
    KP_DETAIL_CUDA KP_DETAIL_PAIR two(KP_DETAIL_PAIR __v, KP_DETAIL_PAIR w) {                                \
        return {one(__v.x, w.x), one(__v.y, w.y)};                                                           \
    }
#define KP_DETAIL_HALF3(one, two, result)                                                                    \
    KP_DETAIL_CUDA KP_DETAIL_HALF one(KP_DETAIL_HALF x, KP_DETAIL_HALF y, KP_DETAIL_HALF z) {                \
        return result;                                                                                       \
    }                                                                                                        \
    KP_DETAIL_CUDA KP_DETAIL_PAIR two(KP_DETAIL_PAIR __u, KP_DETAIL_PAIR __v, KP_DETAIL_PAIR w) {            \
        return {one(__u.x, __v.x, w.x), one(__u.y, __v.y, w.y)};                                             \
    }

#define KP_DETAIL_HALF_OPERATOR(op, one, two)                                                                \
    KP_DETAIL_HALF2(one, two, __a op __b)                                                                    \
    KP_DETAIL_HALF2(one##_rn, two##_rn, __a op __b)                                                          \
    KP_DETAIL_HALF2(one##_sat, two##_sat, __saturatef(__a op __b))                                           \
    KP_DETAIL_CUDA KP_DETAIL_HALF operator op(const KP_DETAIL_HALF &x, const KP_DETAIL_HALF &y) {            \
        return one(x, y);                                                                                    \
    }                                                                                                        \
    KP_DETAIL_CUDA KP_DETAIL_PAIR operator op(const KP_DETAIL_PAIR &__v, const KP_DETAIL_PAIR &w) {          \
        return two(__v, w);                                                                                  \
    }                                                                                                        \
    KP_DETAIL_CUDA KP_DETAIL_HALF &operator op## = (KP_DETAIL_HALF & x, const KP_DETAIL_HALF &y) {           \
        return x = one(x, y);                                                                                \
    }                                                                                                        \
    KP_DETAIL_CUDA KP_DETAIL_PAIR &operator op## = (KP_DETAIL_PAIR & __v, const KP_DETAIL_PAIR &w) {         \
        return __v = two(__v, w);                                                                            \
    }

KP_DETAIL_HALF_OPERATOR(+, __hadd, __hadd2)
KP_DETAIL_HALF_OPERATOR(-, __hsub, __hsub2)
KP_DETAIL_HALF_OPERATOR(*, __hmul, __hmul2)
KP_DETAIL_HALF_OPERATOR(/, __hdiv, __h2div)

// The product is exact. A sum that is not gets an odd last bit, so that the second rounding is right.
KP_DETAIL_CUDA KP_DETAIL_HALF kp_detail_fused(KP_DETAIL_HALF x, KP_DETAIL_HALF y, KP_DETAIL_HALF z) {
    const float __product = float(x) * float(y), __sum = fmaf(x, y, z),
                __lost = kp_detail_lost_in_sum(__product, float(z), __sum);
    const bool __is_inexact = fabsf(__lost) > 0 && isfinite(__lost);
    return __is_inexact
               ? __uint_as_float(__float_as_uint(kp_detail_directed(kp_detail_rz, __sum, __lost)) | 1)
               : __sum;
}

KP_DETAIL_HALF3(__hfma, __hfma2, kp_detail_fused(x, y, z))
KP_DETAIL_HALF3(__hfma_sat, __hfma2_sat, __saturatef(__hfma(x, y, z)))
KP_DETAIL_HALF3(__hfma_relu, __hfma2_relu, float(__hfma(x, y, z)) < 0 ? KP_DETAIL_HALF(0) : __hfma(x, y, z))
KP_DETAIL_HALF2(__hmin, __hmin2, __a == __b && signbit(__b) ? __b : __a == __b ? __a : fminf(__a, __b))
KP_DETAIL_HALF2(__hmax, __hmax2, __a == __b && signbit(__a) ? __b : __a == __b ? __a : fmaxf(__a, __b))
KP_DETAIL_HALF2(__hmin_nan, __hmin2_nan, __a != __a || __b != __b ? KP_DETAIL_HALF(NAN) : __hmin(x, y))
KP_DETAIL_HALF2(__hmax_nan, __hmax2_nan, __a != __a || __b != __b ? KP_DETAIL_HALF(NAN) : __hmax(x, y))
KP_DETAIL_HALF1(__hneg, __hneg2, -__a)
KP_DETAIL_HALF1(__habs, __habs2, fabsf(__a))
KP_DETAIL_HALF1(hrcp, h2rcp, 1 / __a)

#define KP_DETAIL_HALF_MATH(name) KP_DETAIL_HALF1(h##name, h2##name, name##f(__a))
KP_DETAIL_HALF_MATH(ceil)
KP_DETAIL_HALF_MATH(cos)
KP_DETAIL_HALF_MATH(exp)
KP_DETAIL_HALF_MATH(exp10)
KP_DETAIL_HALF_MATH(exp2)
KP_DETAIL_HALF_MATH(floor)
KP_DETAIL_HALF_MATH(log)
KP_DETAIL_HALF_MATH(log10)
KP_DETAIL_HALF_MATH(log2)
KP_DETAIL_HALF_MATH(rint)
KP_DETAIL_HALF_MATH(rsqrt)
KP_DETAIL_HALF_MATH(sin)
KP_DETAIL_HALF_MATH(sqrt)
KP_DETAIL_HALF_MATH(tanh)
KP_DETAIL_HALF_MATH(trunc)

// The forms with a `u` hold for a NaN too.
#define KP_DETAIL_HALF_TEST(one, both, result)                                                               \
    KP_DETAIL_CUDA bool one(KP_DETAIL_HALF x, KP_DETAIL_HALF y) {                                            \
        const float __a = x, __b = y;                                                                        \
        return result;                                                                                       \
    }                                                                                                        \
    KP_DETAIL_CUDA bool both##2(KP_DETAIL_PAIR __v, KP_DETAIL_PAIR w) {                                      \
        return one(__v.x, w.x) && one(__v.y, w.y);                                                           \
    }                                                                                                        \
    KP_DETAIL_CUDA KP_DETAIL_PAIR one##2(KP_DETAIL_PAIR __v, KP_DETAIL_PAIR w) {                             \
        return {float(one(__v.x, w.x)), float(one(__v.y, w.y))};                                             \
    }
#define KP_DETAIL_HALF_ORDER(op, name, test)                                                                 \
    KP_DETAIL_HALF_TEST(__h##name, __hb##name, __a op __b &&__a == __a && __b == __b)                        \
    KP_DETAIL_HALF_TEST(__h##name##u, __hb##name##u, __a op __b || __a != __a || __b != __b)                 \
    KP_DETAIL_CUDA bool operator op(const KP_DETAIL_HALF &x, const KP_DETAIL_HALF &y) {                      \
        return __h##test(x, y);                                                                              \
    }                                                                                                        \
    KP_DETAIL_CUDA bool operator op(const KP_DETAIL_PAIR &__v, const KP_DETAIL_PAIR &w) {                    \
        return __hb##test##2(__v, w);                                                                        \
    }

KP_DETAIL_HALF_ORDER(==, eq, eq)
KP_DETAIL_HALF_ORDER(!=, ne, neu)
KP_DETAIL_HALF_ORDER(<, lt, lt)
KP_DETAIL_HALF_ORDER(<=, le, le)
KP_DETAIL_HALF_ORDER(>, gt, gt)
KP_DETAIL_HALF_ORDER(>=, ge, ge)

KP_DETAIL_CUDA bool __hisnan(KP_DETAIL_HALF x) {
    return isnan(float(x));
}
KP_DETAIL_CUDA KP_DETAIL_PAIR __hisnan2(KP_DETAIL_PAIR __v) {
    return {float(__hisnan(__v.x)), float(__hisnan(__v.y))};
}
KP_DETAIL_CUDA int __hisinf(KP_DETAIL_HALF x) {
    return (float(x) == INFINITY) - (float(x) == -INFINITY);
}

KP_DETAIL_CUDA KP_DETAIL_HALF operator+(const KP_DETAIL_HALF &x) {
    return x;
}
KP_DETAIL_CUDA KP_DETAIL_PAIR operator+(const KP_DETAIL_PAIR &__v) {
    return __v;
}
KP_DETAIL_CUDA KP_DETAIL_HALF operator-(const KP_DETAIL_HALF &x) {
    return __hneg(x);
}
KP_DETAIL_CUDA KP_DETAIL_PAIR operator-(const KP_DETAIL_PAIR &__v) {
    return __hneg2(__v);
}
KP_DETAIL_CUDA KP_DETAIL_HALF &operator++(KP_DETAIL_HALF &x) {
    return x += 1;
}
KP_DETAIL_CUDA KP_DETAIL_HALF &operator--(KP_DETAIL_HALF &x) {
    return x -= 1;
}
KP_DETAIL_CUDA KP_DETAIL_HALF operator++(KP_DETAIL_HALF &x, int) {
    const KP_DETAIL_HALF __old = x;
    ++x;
    return __old;
}
KP_DETAIL_CUDA KP_DETAIL_HALF operator--(KP_DETAIL_HALF &x, int) {
    const KP_DETAIL_HALF __old = x;
    --x;
    return __old;
}

KP_DETAIL_CUDA KP_DETAIL_HALF atomicAdd(KP_DETAIL_HALF *__p, KP_DETAIL_HALF x) {
    return kp_detail_update(__p, [=](KP_DETAIL_HALF __old) { return __old + x; });
}
KP_DETAIL_CUDA KP_DETAIL_PAIR atomicAdd(KP_DETAIL_PAIR *__p, KP_DETAIL_PAIR __v) {
    return kp_detail_update(__p, [=](KP_DETAIL_PAIR __old) { return __old + __v; });
}

#undef KP_DETAIL_HALF
#undef KP_DETAIL_PAIR
#undef KP_DETAIL_REAL
#undef KP_DETAIL_NAME
#undef KP_DETAIL_TYPE
#undef KP_DETAIL_BOTH
