// The vector types, with the alignments that CUDA documents.
#ifndef KPORT_CUDA_VECTORS_HPP
#define KPORT_CUDA_VECTORS_HPP

#include <kport/cuda/declarations.hpp>

#define KP_DETAIL_VECTORS(name, T)                                                                           \
    struct name##1 {                                                                                         \
        T x;                                                                                                 \
    };                                                                                                       \
    struct __align__(2 * sizeof(T)) name##2 {                                                                \
        T x, y;                                                                                              \
    };                                                                                                       \
    struct name##3 {                                                                                         \
        T x, y, z;                                                                                           \
    };                                                                                                       \
    struct __align__(sizeof(T) < 8 ? 4 * sizeof(T) : 16) name##4 {                                           \
        T x, y, z, w;                                                                                        \
    };                                                                                                       \
    KP_DETAIL_CUDA constexpr name##1 make_##name##1(T x) {                                                   \
        return {x};                                                                                          \
    }                                                                                                        \
    KP_DETAIL_CUDA constexpr name##2 make_##name##2(T x, T y) {                                              \
        return {x, y};                                                                                       \
    }                                                                                                        \
    KP_DETAIL_CUDA constexpr name##3 make_##name##3(T x, T y, T z) {                                         \
        return {x, y, z};                                                                                    \
    }                                                                                                        \
    KP_DETAIL_CUDA constexpr name##4 make_##name##4(T x, T y, T z, T w) {                                    \
        return {x, y, z, w};                                                                                 \
    }

#define KP_DETAIL_EACH_VECTOR(apply)                                                                         \
    apply(char, signed char) apply(uchar, unsigned char) apply(short, short) apply(ushort, unsigned short)   \
        apply(int, int) apply(uint, unsigned) apply(long, long) apply(ulong, unsigned long)                  \
            apply(longlong, long long) apply(ulonglong, unsigned long long) apply(float, float)              \
                apply(double, double)

KP_DETAIL_EACH_VECTOR(KP_DETAIL_VECTORS)

struct dim3 {
    unsigned x, y, z;

    KP_DETAIL_CUDA constexpr dim3(unsigned __first = 1, unsigned __second = 1, unsigned __third = 1)
        : x(__first), y(__second), z(__third) {}
    KP_DETAIL_CUDA constexpr dim3(uint3 __v) : x(__v.x), y(__v.y), z(__v.z) {}
    KP_DETAIL_CUDA constexpr operator uint3() const {
        return {x, y, z};
    }
};

#endif
