// A 16-bit float and its pair. cuda_fp16.h and cuda_bf16.h each include this, with these macros:
// KP_DETAIL_HALF and KP_DETAIL_PAIR are the types, KP_DETAIL_REAL is the compiler's own, and
// KP_DETAIL_NAME(before, after) puts `half` or `bfloat16` between.
#include <kport/cuda/dialect.hpp>

struct __align__(2) KP_DETAIL_PASTE(KP_DETAIL_HALF, _raw) {
    unsigned short x;
};
struct __align__(4) KP_DETAIL_PASTE(KP_DETAIL_PAIR, _raw) {
    unsigned short x, y;
};

struct __align__(2) KP_DETAIL_HALF {
    unsigned short __x;

    KP_DETAIL_HALF() = default;
    template <class T, KP_DETAIL_IF(__is_arithmetic(T) || __is_enum(T))>
    KP_DETAIL_CUDA KP_DETAIL_HALF(T x) : __x(__builtin_bit_cast(unsigned short, KP_DETAIL_REAL(x))) {}
    KP_DETAIL_CUDA constexpr KP_DETAIL_HALF(KP_DETAIL_PASTE(KP_DETAIL_HALF, _raw) raw) : __x(raw.x) {}
    KP_DETAIL_CUDA operator KP_DETAIL_PASTE(KP_DETAIL_HALF, _raw)() const {
        return {__x};
    }
    KP_DETAIL_CUDA operator float() const {
        return float(__builtin_bit_cast(KP_DETAIL_REAL, __x));
    }
    // A template, so that the assignment that the class has anyway wins wherever both would do.
    template <class T> KP_DETAIL_CUDA void operator=(const T &x) volatile {
        __x = KP_DETAIL_HALF(x).__x;
    }
    template <class T, KP_DETAIL_IF(__is_arithmetic(T))> KP_DETAIL_CUDA KP_DETAIL_HALF &operator=(T x) {
        return *this = KP_DETAIL_HALF(x);
    }
    template <class T, KP_DETAIL_IF(__is_same(T, KP_DETAIL_HALF))>
    KP_DETAIL_CUDA KP_DETAIL_HALF(const volatile T &x) : __x(x.__x) {}
};

struct __align__(4) KP_DETAIL_PAIR {
    KP_DETAIL_HALF x, y;

    KP_DETAIL_PAIR() = default;
    KP_DETAIL_CUDA constexpr KP_DETAIL_PAIR(KP_DETAIL_HALF low, KP_DETAIL_HALF high) : x(low), y(high) {}
    KP_DETAIL_CUDA constexpr KP_DETAIL_PAIR(KP_DETAIL_PASTE(KP_DETAIL_PAIR, _raw) raw)
        : x(KP_DETAIL_PASTE(KP_DETAIL_HALF, _raw){raw.x}), y(KP_DETAIL_PASTE(KP_DETAIL_HALF, _raw){raw.y}) {}
    KP_DETAIL_CUDA operator KP_DETAIL_PASTE(KP_DETAIL_PAIR, _raw)() const {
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

#define KP_DETAIL_WITH_INTEGER(way, name, Integer)                                                           \
    KP_DETAIL_CUDA Integer KP_DETAIL_NAME(__, 2##name##_##way)(KP_DETAIL_HALF x) {                           \
        return kp_detail_to_integer<Integer>(kp_detail_##way, float(x));                                     \
    }                                                                                                        \
    KP_DETAIL_CUDA KP_DETAIL_HALF KP_DETAIL_NAME(__##name##2, _##way)(Integer n) {                           \
        return kp_detail_##way == kp_detail_rn                                                               \
                   ? KP_DETAIL_HALF(n)                                                                       \
                   : KP_DETAIL_NAME(__float2, _##way)(kp_detail_from_integer<float>(kp_detail_##way, n));    \
    }
#define KP_DETAIL_HALF_CONVERSIONS(way)                                                                      \
    KP_DETAIL_CUDA KP_DETAIL_HALF KP_DETAIL_NAME(__float2, _##way)(float x) {                                \
        return kp_detail_directed(kp_detail_##way, KP_DETAIL_HALF(x), x - float(KP_DETAIL_HALF(x)));         \
    }                                                                                                        \
    KP_DETAIL_WITH_INTEGER(way, short, short)                                                                \
    KP_DETAIL_WITH_INTEGER(way, ushort, unsigned short)                                                      \
    KP_DETAIL_WITH_INTEGER(way, int, int)                                                                    \
    KP_DETAIL_WITH_INTEGER(way, uint, unsigned)                                                              \
    KP_DETAIL_WITH_INTEGER(way, ll, long long) KP_DETAIL_WITH_INTEGER(way, ull, unsigned long long)

KP_DETAIL_HALF_CONVERSIONS(rn)
KP_DETAIL_HALF_CONVERSIONS(rz)
KP_DETAIL_HALF_CONVERSIONS(ru)
KP_DETAIL_HALF_CONVERSIONS(rd)

KP_DETAIL_CUDA KP_DETAIL_PAIR KP_DETAIL_NAME(make_, 2)(KP_DETAIL_HALF low, KP_DETAIL_HALF high) {
    return {low, high};
}
KP_DETAIL_CUDA KP_DETAIL_PAIR KP_DETAIL_NAME(__halves2, 2)(KP_DETAIL_HALF low, KP_DETAIL_HALF high) {
    return {low, high};
}
KP_DETAIL_CUDA KP_DETAIL_PAIR KP_DETAIL_PASTE(KP_DETAIL_NAME(__, 2), KP_DETAIL_NAME(, 2))(KP_DETAIL_HALF x) {
    return {x, x};
}
KP_DETAIL_CUDA KP_DETAIL_PAIR KP_DETAIL_NAME(__float2, 2_rn)(float x) {
    return {x, x};
}
KP_DETAIL_CUDA KP_DETAIL_PAIR KP_DETAIL_NAME(__floats2, 2_rn)(float low, float high) {
    return {low, high};
}
KP_DETAIL_CUDA KP_DETAIL_PAIR KP_DETAIL_NAME(__float22, 2_rn)(float2 v) {
    return {v.x, v.y};
}
KP_DETAIL_CUDA float2 KP_DETAIL_NAME(__, 22float2)(KP_DETAIL_PAIR v) {
    return {v.x, v.y};
}
KP_DETAIL_CUDA float __low2float(KP_DETAIL_PAIR v) {
    return v.x;
}
KP_DETAIL_CUDA float __high2float(KP_DETAIL_PAIR v) {
    return v.y;
}
KP_DETAIL_CUDA KP_DETAIL_HALF KP_DETAIL_NAME(__low2, )(KP_DETAIL_PAIR v) {
    return v.x;
}
KP_DETAIL_CUDA KP_DETAIL_HALF KP_DETAIL_NAME(__high2, )(KP_DETAIL_PAIR v) {
    return v.y;
}
KP_DETAIL_CUDA KP_DETAIL_PAIR KP_DETAIL_NAME(__low2, 2)(KP_DETAIL_PAIR v) {
    return {v.x, v.x};
}
KP_DETAIL_CUDA KP_DETAIL_PAIR KP_DETAIL_NAME(__high2, 2)(KP_DETAIL_PAIR v) {
    return {v.y, v.y};
}
KP_DETAIL_CUDA KP_DETAIL_PAIR KP_DETAIL_NAME(__lows2, 2)(KP_DETAIL_PAIR v, KP_DETAIL_PAIR w) {
    return {v.x, w.x};
}
KP_DETAIL_CUDA KP_DETAIL_PAIR KP_DETAIL_NAME(__highs2, 2)(KP_DETAIL_PAIR v, KP_DETAIL_PAIR w) {
    return {v.y, w.y};
}
KP_DETAIL_CUDA KP_DETAIL_PAIR __lowhigh2highlow(KP_DETAIL_PAIR v) {
    return {v.y, v.x};
}

// Each is worked out in float, which has enough bits that rounding twice does no harm.
#define KP_DETAIL_HALF1(one, two, result)                                                                    \
    KP_DETAIL_CUDA KP_DETAIL_HALF one(KP_DETAIL_HALF x) {                                                    \
        const float a = x;                                                                                   \
        return result;                                                                                       \
    }                                                                                                        \
    KP_DETAIL_CUDA KP_DETAIL_PAIR two(KP_DETAIL_PAIR v) {                                                    \
        return {one(v.x), one(v.y)};                                                                         \
    }
#define KP_DETAIL_HALF2(one, two, result)                                                                    \
    KP_DETAIL_CUDA KP_DETAIL_HALF one(KP_DETAIL_HALF x, KP_DETAIL_HALF y) {                                  \
        const float a = x, b = y;                                                                            \
        return result;                                                                                       \
    }                                                                                                        \
    KP_DETAIL_CUDA KP_DETAIL_PAIR two(KP_DETAIL_PAIR v, KP_DETAIL_PAIR w) {                                  \
        return {one(v.x, w.x), one(v.y, w.y)};                                                               \
    }
#define KP_DETAIL_HALF3(one, two, result)                                                                    \
    KP_DETAIL_CUDA KP_DETAIL_HALF one(KP_DETAIL_HALF x, KP_DETAIL_HALF y, KP_DETAIL_HALF z) {                \
        return result;                                                                                       \
    }                                                                                                        \
    KP_DETAIL_CUDA KP_DETAIL_PAIR two(KP_DETAIL_PAIR u, KP_DETAIL_PAIR v, KP_DETAIL_PAIR w) {                \
        return {one(u.x, v.x, w.x), one(u.y, v.y, w.y)};                                                     \
    }

#define KP_DETAIL_HALF_OPERATOR(op, one, two)                                                                \
    KP_DETAIL_HALF2(one, two, a op b)                                                                        \
    KP_DETAIL_HALF2(one##_rn, two##_rn, a op b)                                                              \
    KP_DETAIL_HALF2(one##_sat, two##_sat, __saturatef(a op b))                                               \
    KP_DETAIL_CUDA KP_DETAIL_HALF operator op(const KP_DETAIL_HALF &x, const KP_DETAIL_HALF &y) {            \
        return one(x, y);                                                                                    \
    }                                                                                                        \
    KP_DETAIL_CUDA KP_DETAIL_PAIR operator op(const KP_DETAIL_PAIR &v, const KP_DETAIL_PAIR &w) {            \
        return two(v, w);                                                                                    \
    }                                                                                                        \
    KP_DETAIL_CUDA KP_DETAIL_HALF &operator op## = (KP_DETAIL_HALF & x, const KP_DETAIL_HALF &y) {           \
        return x = one(x, y);                                                                                \
    }                                                                                                        \
    KP_DETAIL_CUDA KP_DETAIL_PAIR &operator op## = (KP_DETAIL_PAIR & v, const KP_DETAIL_PAIR &w) {           \
        return v = two(v, w);                                                                                \
    }

KP_DETAIL_HALF_OPERATOR(+, __hadd, __hadd2)
KP_DETAIL_HALF_OPERATOR(-, __hsub, __hsub2)
KP_DETAIL_HALF_OPERATOR(*, __hmul, __hmul2)
KP_DETAIL_HALF_OPERATOR(/, __hdiv, __h2div)

// The product is exact. A sum that is not gets an odd last bit, so that the second rounding is right.
KP_DETAIL_CUDA KP_DETAIL_HALF kp_detail_fused(KP_DETAIL_HALF x, KP_DETAIL_HALF y, KP_DETAIL_HALF z) {
    const float product = float(x) * float(y), sum = fmaf(x, y, z),
                lost = kp_detail_lost_in_sum(product, float(z), sum);
    const bool is_inexact = fabsf(lost) > 0 && isfinite(lost);
    return is_inexact ? __uint_as_float(__float_as_uint(kp_detail_directed(kp_detail_rz, sum, lost)) | 1)
                      : sum;
}

KP_DETAIL_HALF3(__hfma, __hfma2, kp_detail_fused(x, y, z))
KP_DETAIL_HALF3(__hfma_sat, __hfma2_sat, __saturatef(__hfma(x, y, z)))
KP_DETAIL_HALF3(__hfma_relu, __hfma2_relu, float(__hfma(x, y, z)) < 0 ? KP_DETAIL_HALF(0) : __hfma(x, y, z))
KP_DETAIL_HALF2(__hmin, __hmin2, a == b && signbit(b) ? b : a == b ? a : fminf(a, b))
KP_DETAIL_HALF2(__hmax, __hmax2, a == b && signbit(a) ? b : a == b ? a : fmaxf(a, b))
KP_DETAIL_HALF2(__hmin_nan, __hmin2_nan, a != a || b != b ? KP_DETAIL_HALF(NAN) : __hmin(x, y))
KP_DETAIL_HALF2(__hmax_nan, __hmax2_nan, a != a || b != b ? KP_DETAIL_HALF(NAN) : __hmax(x, y))
KP_DETAIL_HALF1(__hneg, __hneg2, -a)
KP_DETAIL_HALF1(__habs, __habs2, fabsf(a))
KP_DETAIL_HALF1(hrcp, h2rcp, 1 / a)

#define KP_DETAIL_HALF_MATH(name) KP_DETAIL_HALF1(h##name, h2##name, name##f(a))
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
#define KP_DETAIL_HALF_TEST(name, result)                                                                    \
    KP_DETAIL_CUDA bool __h##name(KP_DETAIL_HALF x, KP_DETAIL_HALF y) {                                      \
        const float a = x, b = y;                                                                            \
        return result;                                                                                       \
    }                                                                                                        \
    KP_DETAIL_CUDA bool __hb##name##2(KP_DETAIL_PAIR v, KP_DETAIL_PAIR w) {                                  \
        return __h##name(v.x, w.x) && __h##name(v.y, w.y);                                                   \
    }                                                                                                        \
    KP_DETAIL_CUDA KP_DETAIL_PAIR __h##name##2(KP_DETAIL_PAIR v, KP_DETAIL_PAIR w) {                         \
        return {float(__h##name(v.x, w.x)), float(__h##name(v.y, w.y))};                                     \
    }
#define KP_DETAIL_HALF_COMPARISON(op, name, u)                                                               \
    KP_DETAIL_HALF_TEST(name, a op b &&a == a && b == b)                                                     \
    KP_DETAIL_HALF_TEST(name##u, a op b || a != a || b != b)
#define KP_DETAIL_HALF_ORDER(op, name, test)                                                                 \
    KP_DETAIL_HALF_COMPARISON(op, name, u)                                                                   \
    KP_DETAIL_CUDA bool operator op(const KP_DETAIL_HALF &x, const KP_DETAIL_HALF &y) {                      \
        return __h##test(x, y);                                                                              \
    }                                                                                                        \
    KP_DETAIL_CUDA bool operator op(const KP_DETAIL_PAIR &v, const KP_DETAIL_PAIR &w) {                      \
        return __hb##test##2(v, w);                                                                          \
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
KP_DETAIL_CUDA KP_DETAIL_PAIR __hisnan2(KP_DETAIL_PAIR v) {
    return {float(__hisnan(v.x)), float(__hisnan(v.y))};
}
KP_DETAIL_CUDA int __hisinf(KP_DETAIL_HALF x) {
    return (float(x) == INFINITY) - (float(x) == -INFINITY);
}

KP_DETAIL_CUDA KP_DETAIL_HALF operator+(const KP_DETAIL_HALF &x) {
    return x;
}
KP_DETAIL_CUDA KP_DETAIL_PAIR operator+(const KP_DETAIL_PAIR &v) {
    return v;
}
KP_DETAIL_CUDA KP_DETAIL_HALF operator-(const KP_DETAIL_HALF &x) {
    return __hneg(x);
}
KP_DETAIL_CUDA KP_DETAIL_PAIR operator-(const KP_DETAIL_PAIR &v) {
    return __hneg2(v);
}
KP_DETAIL_CUDA KP_DETAIL_HALF &operator++(KP_DETAIL_HALF &x) {
    return x += 1;
}
KP_DETAIL_CUDA KP_DETAIL_HALF &operator--(KP_DETAIL_HALF &x) {
    return x -= 1;
}
KP_DETAIL_CUDA KP_DETAIL_HALF operator++(KP_DETAIL_HALF &x, int) {
    const KP_DETAIL_HALF old = x;
    ++x;
    return old;
}
KP_DETAIL_CUDA KP_DETAIL_HALF operator--(KP_DETAIL_HALF &x, int) {
    const KP_DETAIL_HALF old = x;
    --x;
    return old;
}

KP_DETAIL_CUDA KP_DETAIL_HALF atomicAdd(KP_DETAIL_HALF *p, KP_DETAIL_HALF x) {
    return kp_detail_update(p, [=](KP_DETAIL_HALF old) { return old + x; });
}
KP_DETAIL_CUDA KP_DETAIL_PAIR atomicAdd(KP_DETAIL_PAIR *p, KP_DETAIL_PAIR v) {
    return kp_detail_update(p, [=](KP_DETAIL_PAIR old) { return old + v; });
}

#undef KP_DETAIL_HALF
#undef KP_DETAIL_PAIR
#undef KP_DETAIL_REAL
#undef KP_DETAIL_NAME
