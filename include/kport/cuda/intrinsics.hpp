// The intrinsics on integers, on bits and on memory.
#ifndef KPORT_CUDA_INTRINSICS_HPP
#define KPORT_CUDA_INTRINSICS_HPP

#include <kport/cuda/rounding.hpp>
#include <kport/cuda/vectors.hpp>

KP_DETAIL_CUDA int __popc(unsigned x) {
    return __builtin_popcount(x);
}
KP_DETAIL_CUDA int __popcll(unsigned long long x) {
    return __builtin_popcountll(x);
}
KP_DETAIL_CUDA int __clz(int x) {
    return __builtin_clzg(unsigned(x), 32);
}
KP_DETAIL_CUDA int __clzll(long long x) {
    return __builtin_clzg(uint64_t(x), 64);
}
KP_DETAIL_CUDA int __ffs(int x) {
    return __builtin_ffs(x);
}
KP_DETAIL_CUDA int __ffsll(long long x) {
    return __builtin_ffsll(x);
}
KP_DETAIL_CUDA unsigned __brev(unsigned x) {
    return __builtin_bitreverse32(x);
}
KP_DETAIL_CUDA unsigned long long __brevll(unsigned long long x) {
    return __builtin_bitreverse64(x);
}

KP_INLINE uint64_t kp_detail_joined(unsigned __low, unsigned __high) {
    return uint64_t(__high) << 32 | __low;
}

KP_DETAIL_CUDA unsigned __byte_perm(unsigned __low, unsigned __high, unsigned __selector) {
    unsigned __result = 0;
    for (int __i = 0; __i < 4; __i++)
        __result |= unsigned(kp_detail_joined(__low, __high) >> 8 * (__selector >> 4 * __i & 7) & 255)
                    << 8 * __i;
    return __result;
}

KP_DETAIL_CUDA unsigned __funnelshift_lc(unsigned __low, unsigned __high, unsigned __n) {
    return unsigned(kp_detail_joined(__low, __high) << kp_min(__n, 32U) >> 32);
}
KP_DETAIL_CUDA unsigned __funnelshift_rc(unsigned __low, unsigned __high, unsigned __n) {
    return unsigned(kp_detail_joined(__low, __high) >> kp_min(__n, 32U));
}
KP_DETAIL_CUDA unsigned __funnelshift_l(unsigned __low, unsigned __high, unsigned __n) {
    return __funnelshift_lc(__low, __high, __n & 31);
}
KP_DETAIL_CUDA unsigned __funnelshift_r(unsigned __low, unsigned __high, unsigned __n) {
    return __funnelshift_rc(__low, __high, __n & 31);
}

KP_DETAIL_CUDA int __mul24(int x, int y) {
    return int(unsigned(int(unsigned(x) << 8) >> 8) * unsigned(int(unsigned(y) << 8) >> 8));
}
KP_DETAIL_CUDA unsigned __umul24(unsigned x, unsigned y) {
    return (x & 0xffffff) * (y & 0xffffff);
}
KP_DETAIL_CUDA int __mulhi(int x, int y) {
    return int(int64_t(x) * y >> 32);
}
KP_DETAIL_CUDA unsigned __umulhi(unsigned x, unsigned y) {
    return unsigned(uint64_t(x) * y >> 32);
}

KP_DETAIL_CUDA unsigned long long __umul64hi(unsigned long long x, unsigned long long y) {
    const uint64_t __first = (x >> 32) * uint32_t(y) + __umulhi(uint32_t(x), uint32_t(y));
    const uint64_t __second = uint32_t(x) * (y >> 32) + uint32_t(__first);
    return (x >> 32) * (y >> 32) + (__first >> 32) + (__second >> 32);
}

KP_DETAIL_CUDA long long __mul64hi(long long x, long long y) {
    return int64_t(__umul64hi(uint64_t(x), uint64_t(y)) - uint64_t(x < 0 ? y : 0) - uint64_t(y < 0 ? x : 0));
}

#define KP_DETAIL_AVERAGES(u, T)                                                                             \
    KP_DETAIL_CUDA T __##u##hadd(T x, T y) {                                                                 \
        return (x & y) + ((x ^ y) >> 1);                                                                     \
    }                                                                                                        \
    KP_DETAIL_CUDA T __##u##rhadd(T x, T y) {                                                                \
        return (x | y) - ((x ^ y) >> 1);                                                                     \
    }                                                                                                        \
    KP_DETAIL_CUDA unsigned __##u##sad(T x, T y, unsigned __more) {                                          \
        return unsigned(kp_max(x, y)) - unsigned(kp_min(x, y)) + __more;                                     \
    }

KP_DETAIL_AVERAGES(, int)
KP_DETAIL_AVERAGES(u, unsigned)

#define KP_DETAIL_DOT(T, Bytes)                                                                              \
    KP_DETAIL_CUDA T __dp4a(Bytes __a, Bytes __b, T __more) {                                                \
        return (T)(unsigned(__a.x * __b.x + __a.y * __b.y + __a.z * __b.z + __a.w * __b.w) +                 \
                   unsigned(__more));                                                                        \
    }                                                                                                        \
    KP_DETAIL_CUDA T __dp4a(T __a, T __b, T __more) {                                                        \
        return __dp4a(__builtin_bit_cast(Bytes, __a), __builtin_bit_cast(Bytes, __b), __more);               \
    }

KP_DETAIL_DOT(int, char4)
KP_DETAIL_DOT(unsigned, uchar4)

#define KP_DETAIL_CASTS(one, One, other, Other)                                                              \
    KP_DETAIL_CUDA Other __##one##_as_##other(One x) {                                                       \
        return __builtin_bit_cast(Other, x);                                                                 \
    }                                                                                                        \
    KP_DETAIL_CUDA One __##other##_as_##one(Other x) {                                                       \
        return __builtin_bit_cast(One, x);                                                                   \
    }

KP_DETAIL_CASTS(float, float, int, int)
KP_DETAIL_CASTS(float, float, uint, unsigned)
KP_DETAIL_CASTS(double, double, longlong, long long)
KP_DETAIL_CUDA int __double2hiint(double x) {
    return int(__double_as_longlong(x) >> 32);
}
KP_DETAIL_CUDA int __double2loint(double x) {
    return int(__double_as_longlong(x));
}
KP_DETAIL_CUDA double __hiloint2double(int __high, int __low) {
    return __builtin_bit_cast(double, kp_detail_joined(unsigned(__low), unsigned(__high)));
}

// These only give hints to a cache.
#define KP_DETAIL_LOAD(name)                                                                                 \
    template <class __T> KP_DETAIL_CUDA __T name(const __T *__p) {                                           \
        return *__p;                                                                                         \
    }
#define KP_DETAIL_STORE(name)                                                                                \
    template <class __T, class __U = __T> KP_DETAIL_CUDA void name(__T *__p, __U __v) {                      \
        *__p = __v;                                                                                          \
    }
KP_DETAIL_LOAD(__ldg)
KP_DETAIL_LOAD(__ldca)
KP_DETAIL_LOAD(__ldcs)
KP_DETAIL_LOAD(__ldlu)
KP_DETAIL_STORE(__stwb)
KP_DETAIL_STORE(__stcg)
KP_DETAIL_STORE(__stcs)
KP_DETAIL_STORE(__stwt)

// These two see what another block has written since.
template <class __T> KP_DETAIL_CUDA __T __ldcv(const __T *__p) {
    using __word = kp_detail_bits<alignof(__T)>;
    struct {
        __word __words[sizeof(__T) / sizeof(__word)];
    } __read;
    for (size_t __i = 0; __i < sizeof(__T) / sizeof(__word); __i++)
        __read.__words[__i] = ((const volatile __word *)__p)[__i];
    return __builtin_bit_cast(__T, __read);
}

template <class __T> KP_DETAIL_CUDA __T __ldcg(const __T *__p) {
    return __ldcv(__p);
}

#endif
