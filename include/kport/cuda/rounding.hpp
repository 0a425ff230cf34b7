// Arithmetic and conversions that name their rounding. Each rounds to nearest, and then steps by what it
// lost.
#ifndef KPORT_CUDA_ROUNDING_HPP
#define KPORT_CUDA_ROUNDING_HPP

#include <kport/cuda/math.hpp>

enum kp_detail_rounding { kp_detail_rn, kp_detail_rz, kp_detail_ru, kp_detail_rd };

// `lost` has the sign of the exact result less `near`, or is a NaN if nothing was lost.
template <class __T, class __U>
KP_DETAIL_CUDA __T kp_detail_directed(kp_detail_rounding __way, __T __nearest, __U __lost) {
    using __bits = kp_detail_bits<sizeof(__T)>;
    const auto __own = __builtin_bit_cast(__bits, __nearest);
    const bool __is_negative = __own >> (8 * sizeof __own - 1),
               __goes_up = __way == kp_detail_ru || (__way == kp_detail_rz && __is_negative);
    const bool __steps = __way != kp_detail_rn && (__goes_up ? __lost > 0 : __lost < 0);
    return __steps ? __builtin_bit_cast(__T, __bits(__goes_up == __is_negative ? __own - 1 : __own + 1))
                   : __nearest;
}

template <class __T> KP_DETAIL_CUDA __T kp_detail_lost_in_sum(__T x, __T y, __T __sum) {
    const bool __is_first_larger = fabs(x) > fabs(y);
    return (__is_first_larger ? y : x) - (__sum - (__is_first_larger ? x : y));
}

template <class __T> KP_DETAIL_CUDA __T kp_detail_sum(kp_detail_rounding __way, __T x, __T y) {
#pragma STDC FP_CONTRACT OFF
    // Rounded down, x - x is -0.
    const __T __sum = __way == kp_detail_rd ? -(-x - y) : x + y;
    return kp_detail_directed(__way, __sum, kp_detail_lost_in_sum(x, y, __sum));
}

// The sign of x * y - z, which is scaled so that it cannot underflow.
template <class __T> KP_DETAIL_CUDA __T kp_detail_residue(__T x, __T y, __T z) {
    int __first, __second;
    x = frexp(x, &__first), y = frexp(y, &__second);
    return fma(x, y, -ldexp(z, -__first - __second));
}

template <class __T> KP_DETAIL_CUDA __T kp_detail_product(kp_detail_rounding __way, __T x, __T y) {
    return __way == kp_detail_rn ? x * y : kp_detail_directed(__way, x * y, kp_detail_residue(x, y, x * y));
}

template <class __T> KP_DETAIL_CUDA __T kp_detail_quotient(kp_detail_rounding __way, __T x, __T y) {
    const __T __nearest = x / y;
    if (__way == kp_detail_rn || x == 0 || y == 0 || isinf(x) || isinf(y))
        return __nearest;
    return kp_detail_directed(__way, __nearest,
                              __nearest == 0     ? copysign(__T(1), __nearest)
                              : isinf(__nearest) ? -__nearest
                                                 : kp_detail_residue(__nearest, y, x) * copysign(__T(1), -y));
}

template <class __T> KP_DETAIL_CUDA __T kp_detail_root(kp_detail_rounding __way, __T x) {
    return __way == kp_detail_rn
               ? sqrt(x)
               : kp_detail_directed(__way, sqrt(x), -kp_detail_residue(sqrt(x), sqrt(x), x));
}

// As on NVIDIA's cards, it saturates. A NaN gives 0 from a float to 32 bits, and else the highest bit.
template <class __Integer, class __T>
KP_DETAIL_CUDA __Integer kp_detail_to_integer(kp_detail_rounding __way, __T x) {
    constexpr bool __has_sign = __Integer(-1) < 0;
    constexpr auto __highest_bit = __Integer(uint64_t(1) << (8 * sizeof(__Integer) - 1)),
                   __least = __has_sign ? __highest_bit : __Integer();
    constexpr __T __past_most = __T(uint64_t(1) << (8 * sizeof(__Integer) - 1)) * (__has_sign ? 1 : 2);
    x = __way == kp_detail_rn   ? rint(x)
        : __way == kp_detail_ru ? ceil(x)
        : __way == kp_detail_rd ? floor(x)
                                : x;
    return x != x              ? (sizeof(__T) == 4 && sizeof(__Integer) < 8 ? 0 : __highest_bit)
           : x >= __past_most  ? __Integer(~__least)
           : x <= __T(__least) ? __least
                               : __Integer(x);
}

template <class __T, class __Integer>
KP_DETAIL_CUDA __T kp_detail_from_integer(kp_detail_rounding __way, __Integer __n) {
    const __T __nearest = __T(__n);
    const __Integer __back = kp_detail_to_integer<__Integer>(kp_detail_rz, __nearest);
    // The largest integer is odd, so it comes back only by saturating.
    const bool __has_saturated = sizeof(__T) <= sizeof __n && __nearest > 0x1p30F && __back & 1;
    return kp_detail_directed(__way, __nearest, __has_saturated ? -1 : (__n > __back) - (__n < __back));
}

#define KP_DETAIL_ROUNDED_ARITHMETIC(way, start, T)                                                          \
    KP_DETAIL_CUDA T start##add_##way(T x, T y) {                                                            \
        return kp_detail_sum(kp_detail_##way, x, y);                                                         \
    }                                                                                                        \
    KP_DETAIL_CUDA T start##sub_##way(T x, T y) {                                                            \
        return kp_detail_sum(kp_detail_##way, x, -y);                                                        \
    }                                                                                                        \
    KP_DETAIL_CUDA T start##mul_##way(T x, T y) {                                                            \
        return kp_detail_product(kp_detail_##way, x, y);                                                     \
    }                                                                                                        \
    KP_DETAIL_CUDA T start##div_##way(T x, T y) {                                                            \
        return kp_detail_quotient(kp_detail_##way, x, y);                                                    \
    }                                                                                                        \
    KP_DETAIL_CUDA T start##rcp_##way(T x) {                                                                 \
        return kp_detail_quotient(kp_detail_##way, T(1), x);                                                 \
    }                                                                                                        \
    KP_DETAIL_CUDA T start##sqrt_##way(T x) {                                                                \
        return kp_detail_root(kp_detail_##way, x);                                                           \
    }

#define KP_DETAIL_ROUNDED_CONVERSIONS(way, to, from, Integer, T)                                             \
    KP_DETAIL_CUDA Integer __##T##to##_##way(T x) {                                                          \
        return kp_detail_to_integer<Integer>(kp_detail_##way, x);                                            \
    }                                                                                                        \
    KP_DETAIL_CUDA T from##T##_##way(Integer __n) {                                                          \
        return kp_detail_from_integer<T>(kp_detail_##way, __n);                                              \
    }

#define KP_DETAIL_ROUNDED_NARROWING(way, ...)                                                                \
    KP_DETAIL_CUDA float __double2float_##way(double x) {                                                    \
        return kp_detail_directed(kp_detail_##way, float(x), x - float(x));                                  \
    }

#define KP_DETAIL_EACH_ROUNDING(define, ...)                                                                 \
    define(rn, __VA_ARGS__) define(rz, __VA_ARGS__) define(ru, __VA_ARGS__) define(rd, __VA_ARGS__)

#define KP_DETAIL_EACH_CONVERSION(define, ...)                                                               \
    KP_DETAIL_EACH_ROUNDING(define, 2int, __int2, int, __VA_ARGS__)                                          \
    KP_DETAIL_EACH_ROUNDING(define, 2uint, __uint2, unsigned, __VA_ARGS__)                                   \
    KP_DETAIL_EACH_ROUNDING(define, 2ll, __ll2, long long, __VA_ARGS__)                                      \
    KP_DETAIL_EACH_ROUNDING(define, 2ull, __ull2, unsigned long long, __VA_ARGS__)

KP_DETAIL_EACH_ROUNDING(KP_DETAIL_ROUNDED_ARITHMETIC, __f, float)
KP_DETAIL_EACH_ROUNDING(KP_DETAIL_ROUNDED_ARITHMETIC, __d, double)
KP_DETAIL_EACH_ROUNDING(KP_DETAIL_ROUNDED_NARROWING, )
KP_DETAIL_EACH_CONVERSION(KP_DETAIL_ROUNDED_CONVERSIONS, float)
KP_DETAIL_EACH_CONVERSION(KP_DETAIL_ROUNDED_CONVERSIONS, double)

KP_DETAIL_CUDA float __fmaf_rn(float x, float y, float z) {
    return fmaf(x, y, z);
}
KP_DETAIL_CUDA double __fma_rn(double x, double y, double z) {
    return fma(x, y, z);
}

#endif
