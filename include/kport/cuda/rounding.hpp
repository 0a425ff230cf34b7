// Arithmetic and conversions that name their rounding. Each rounds to nearest, and then steps by what it
// lost.
#ifndef KPORT_CUDA_ROUNDING_HPP
#define KPORT_CUDA_ROUNDING_HPP

#include <kport/cuda/math.hpp>

enum kp_detail_rounding { kp_detail_rn, kp_detail_rz, kp_detail_ru, kp_detail_rd };

// `lost` has the sign of the exact result less `near`, or is a NaN if nothing was lost.
template <class T, class U> KP_DETAIL_CUDA T kp_detail_directed(kp_detail_rounding way, T near, U lost) {
    using bits = kp_detail_bits<sizeof(T)>;
    const auto own = __builtin_bit_cast(bits, near);
    const bool is_negative = own >> (8 * sizeof own - 1),
               goes_up = way == kp_detail_ru || (way == kp_detail_rz && is_negative);
    const bool steps = way != kp_detail_rn && (goes_up ? lost > 0 : lost < 0);
    return steps ? __builtin_bit_cast(T, bits(goes_up == is_negative ? own - 1 : own + 1)) : near;
}

template <class T> KP_DETAIL_CUDA T kp_detail_lost_in_sum(T x, T y, T sum) {
    const bool is_first_larger = fabs(x) > fabs(y);
    return (is_first_larger ? y : x) - (sum - (is_first_larger ? x : y));
}

template <class T> KP_DETAIL_CUDA T kp_detail_sum(kp_detail_rounding way, T x, T y) {
#pragma clang fp contract(off)
    // Rounded down, x - x is -0.
    const T sum = way == kp_detail_rd ? -(-x - y) : x + y;
    return kp_detail_directed(way, sum, kp_detail_lost_in_sum(x, y, sum));
}

// The sign of x * y - z, which is scaled so that it cannot underflow.
template <class T> KP_DETAIL_CUDA T kp_detail_residue(T x, T y, T z) {
    int first, second;
    x = frexp(x, &first), y = frexp(y, &second);
    return fma(x, y, -ldexp(z, -first - second));
}

template <class T> KP_DETAIL_CUDA T kp_detail_product(kp_detail_rounding way, T x, T y) {
    return way == kp_detail_rn ? x * y : kp_detail_directed(way, x * y, kp_detail_residue(x, y, x * y));
}

template <class T> KP_DETAIL_CUDA T kp_detail_quotient(kp_detail_rounding way, T x, T y) {
    const T near = x / y;
    if (way == kp_detail_rn || x == 0 || y == 0 || isinf(x) || isinf(y))
        return near;
    return kp_detail_directed(way, near,
                              near == 0     ? copysign(T(1), near)
                              : isinf(near) ? -near
                                            : kp_detail_residue(near, y, x) * copysign(T(1), -y));
}

template <class T> KP_DETAIL_CUDA T kp_detail_root(kp_detail_rounding way, T x) {
    return way == kp_detail_rn ? sqrt(x)
                               : kp_detail_directed(way, sqrt(x), -kp_detail_residue(sqrt(x), sqrt(x), x));
}

// As on NVIDIA's cards, it saturates. A NaN gives 0 from a float to 32 bits, and else the highest bit.
template <class Integer, class T> KP_DETAIL_CUDA Integer kp_detail_to_integer(kp_detail_rounding way, T x) {
    constexpr bool is_signed = Integer(-1) < 0;
    constexpr auto highest_bit = Integer(uint64_t(1) << (8 * sizeof(Integer) - 1)),
                   least = is_signed ? highest_bit : Integer();
    constexpr T past_most = T(uint64_t(1) << (8 * sizeof(Integer) - 1)) * (is_signed ? 1 : 2);
    x = way == kp_detail_rn ? rint(x) : way == kp_detail_ru ? ceil(x) : way == kp_detail_rd ? floor(x) : x;
    return x != x           ? (sizeof(T) == 4 && sizeof(Integer) < 8 ? 0 : highest_bit)
           : x >= past_most ? Integer(~least)
           : x <= T(least)  ? least
                            : Integer(x);
}

template <class T, class Integer> KP_DETAIL_CUDA T kp_detail_from_integer(kp_detail_rounding way, Integer n) {
    const T near = T(n);
    const Integer back = kp_detail_to_integer<Integer>(kp_detail_rz, near);
    // The largest integer is odd, so it comes back only by saturating.
    const bool has_saturated = sizeof(T) <= sizeof n && near > 0x1p30F && back & 1;
    return kp_detail_directed(way, near, has_saturated ? -1 : (n > back) - (n < back));
}

#define KP_DETAIL_ROUNDED_ARITHMETIC(way, f, T)                                                              \
    KP_DETAIL_CUDA T __##f##add_##way(T x, T y) {                                                            \
        return kp_detail_sum(kp_detail_##way, x, y);                                                         \
    }                                                                                                        \
    KP_DETAIL_CUDA T __##f##sub_##way(T x, T y) {                                                            \
        return kp_detail_sum(kp_detail_##way, x, -y);                                                        \
    }                                                                                                        \
    KP_DETAIL_CUDA T __##f##mul_##way(T x, T y) {                                                            \
        return kp_detail_product(kp_detail_##way, x, y);                                                     \
    }                                                                                                        \
    KP_DETAIL_CUDA T __##f##div_##way(T x, T y) {                                                            \
        return kp_detail_quotient(kp_detail_##way, x, y);                                                    \
    }                                                                                                        \
    KP_DETAIL_CUDA T __##f##rcp_##way(T x) {                                                                 \
        return kp_detail_quotient(kp_detail_##way, T(1), x);                                                 \
    }                                                                                                        \
    KP_DETAIL_CUDA T __##f##sqrt_##way(T x) {                                                                \
        return kp_detail_root(kp_detail_##way, x);                                                           \
    }

#define KP_DETAIL_ROUNDED_CONVERSIONS(way, name, Integer, T)                                                 \
    KP_DETAIL_CUDA Integer __##T##2##name##_##way(T x) {                                                     \
        return kp_detail_to_integer<Integer>(kp_detail_##way, x);                                            \
    }                                                                                                        \
    KP_DETAIL_CUDA T __##name##2##T##_##way(Integer n) {                                                     \
        return kp_detail_from_integer<T>(kp_detail_##way, n);                                                \
    }

#define KP_DETAIL_ROUNDED_FOR(way, f, T)                                                                     \
    KP_DETAIL_ROUNDED_ARITHMETIC(way, f, T)                                                                  \
    KP_DETAIL_ROUNDED_CONVERSIONS(way, int, int, T)                                                          \
    KP_DETAIL_ROUNDED_CONVERSIONS(way, uint, unsigned, T)                                                    \
    KP_DETAIL_ROUNDED_CONVERSIONS(way, ll, long long, T)                                                     \
    KP_DETAIL_ROUNDED_CONVERSIONS(way, ull, unsigned long long, T)

#define KP_DETAIL_ROUNDED(way)                                                                               \
    KP_DETAIL_ROUNDED_FOR(way, f, float)                                                                     \
    KP_DETAIL_ROUNDED_FOR(way, d, double) KP_DETAIL_CUDA float __double2float_##way(double x) {              \
        return kp_detail_directed(kp_detail_##way, float(x), x - float(x));                                  \
    }

KP_DETAIL_ROUNDED(rn)
KP_DETAIL_ROUNDED(rz)
KP_DETAIL_ROUNDED(ru)
KP_DETAIL_ROUNDED(rd)

KP_DETAIL_CUDA float __fmaf_rn(float x, float y, float z) {
    return fmaf(x, y, z);
}
KP_DETAIL_CUDA double __fma_rn(double x, double y, double z) {
    return fma(x, y, z);
}

#endif
