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

KP_INLINE uint64_t kp_detail_joined(unsigned low, unsigned high) {
    return uint64_t(high) << 32 | low;
}

KP_DETAIL_CUDA unsigned __byte_perm(unsigned low, unsigned high, unsigned selector) {
    unsigned result = 0;
    for (int i = 0; i < 4; i++)
        result |= unsigned(kp_detail_joined(low, high) >> 8 * (selector >> 4 * i & 7) & 255) << 8 * i;
    return result;
}

KP_DETAIL_CUDA unsigned __funnelshift_lc(unsigned low, unsigned high, unsigned n) {
    return unsigned(kp_detail_joined(low, high) << kp_min(n, 32U) >> 32);
}
KP_DETAIL_CUDA unsigned __funnelshift_rc(unsigned low, unsigned high, unsigned n) {
    return unsigned(kp_detail_joined(low, high) >> kp_min(n, 32U));
}
KP_DETAIL_CUDA unsigned __funnelshift_l(unsigned low, unsigned high, unsigned n) {
    return __funnelshift_lc(low, high, n & 31);
}
KP_DETAIL_CUDA unsigned __funnelshift_r(unsigned low, unsigned high, unsigned n) {
    return __funnelshift_rc(low, high, n & 31);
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
    const uint64_t first = (x >> 32) * uint32_t(y) + __umulhi(uint32_t(x), uint32_t(y));
    const uint64_t second = uint32_t(x) * (y >> 32) + uint32_t(first);
    return (x >> 32) * (y >> 32) + (first >> 32) + (second >> 32);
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
    KP_DETAIL_CUDA unsigned __##u##sad(T x, T y, unsigned more) {                                            \
        return unsigned(kp_max(x, y)) - unsigned(kp_min(x, y)) + more;                                       \
    }

KP_DETAIL_AVERAGES(, int)
KP_DETAIL_AVERAGES(u, unsigned)

#define KP_DETAIL_DOT(T, Bytes)                                                                              \
    KP_DETAIL_CUDA T __dp4a(Bytes a, Bytes b, T more) {                                                      \
        return (T)(unsigned(a.x * b.x + a.y * b.y + a.z * b.z + a.w * b.w) + unsigned(more));                \
    }                                                                                                        \
    KP_DETAIL_CUDA T __dp4a(T a, T b, T more) {                                                              \
        return __dp4a(__builtin_bit_cast(Bytes, a), __builtin_bit_cast(Bytes, b), more);                     \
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
KP_DETAIL_CUDA double __hiloint2double(int high, int low) {
    return __builtin_bit_cast(double, kp_detail_joined(unsigned(low), unsigned(high)));
}

// These only give hints to a cache.
#define KP_DETAIL_LOAD(name)                                                                                 \
    template <class T> KP_DETAIL_CUDA T name(const T *p) {                                                   \
        return *p;                                                                                           \
    }
#define KP_DETAIL_STORE(name)                                                                                \
    template <class T, class U = T> KP_DETAIL_CUDA void name(T *p, U v) {                                    \
        *p = v;                                                                                              \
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
template <class T> KP_DETAIL_CUDA T __ldcv(const T *p) {
    using word = kp_detail_bits<alignof(T)>;
    struct {
        word words[sizeof(T) / sizeof(word)];
    } read;
    for (size_t i = 0; i < sizeof(T) / sizeof(word); i++)
        read.words[i] = ((const volatile word *)p)[i];
    return __builtin_bit_cast(T, read);
}

template <class T> KP_DETAIL_CUDA T __ldcg(const T *p) {
    return __ldcv(p);
}

#endif
