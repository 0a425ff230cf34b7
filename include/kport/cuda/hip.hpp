// What HIP has beyond CUDA.
#ifndef KPORT_CUDA_HIP_HPP
#define KPORT_CUDA_HIP_HPP

#include <kport/cuda/atomics.hpp>
#include <kport/cuda/threads.hpp>
#include <kport/cuda/warps.hpp>

#define hipThreadIdx_x threadIdx.x
#define hipThreadIdx_y threadIdx.y
#define hipThreadIdx_z threadIdx.z
#define hipBlockIdx_x blockIdx.x
#define hipBlockIdx_y blockIdx.y
#define hipBlockIdx_z blockIdx.z
#define hipBlockDim_x blockDim.x
#define hipBlockDim_y blockDim.y
#define hipBlockDim_z blockDim.z
#define hipGridDim_x gridDim.x
#define hipGridDim_y gridDim.y
#define hipGridDim_z gridDim.z
#define HIP_DYNAMIC_SHARED(type, name) extern KP_DYNAMIC type name[];

// kportcc puts this for __builtin_amdgcn_wavefrontsize, which kport's own code needs as it is.
KP_DETAIL_CUDA unsigned kp_detail_wavefront_size() {
    return unsigned(warpSize);
}

KP_DETAIL_CUDA unsigned __lane_id() {
    return unsigned(kp_detail_own_lane());
}

KP_DETAIL_CUDA_INTEGER_ATOMICS(u64, unsigned long)
KP_DETAIL_ATOMICS(atomicSub, kp_detail_atomic_sub_u64, unsigned long)
KP_DETAIL_ATOMICS(atomicSub, kp_detail_atomic_sub_u64, unsigned long long)
KP_DETAIL_ATOMICS(atomicExch, kp_detail_atomic_exchange_f64, double)

#define KP_DETAIL_HIP_REAL_ATOMICS(id, T)                                                                    \
    KP_DETAIL_ATOMICS(atomicSub, kp_detail_atomic_sub_##id, T)                                               \
    KP_DETAIL_ATOMICS(atomicMin, kp_detail_atomic_min_##id, T)                                               \
    KP_DETAIL_ATOMICS(atomicMax, kp_detail_atomic_max_##id, T)                                               \
    KP_DETAIL_IN_SCOPES(KP_DETAIL_ONE_CAS, atomicCAS, kp_detail_atomic_cas_##id, T)                          \
    KP_DETAIL_ONE_ATOMIC(safeAtomicAdd, KP_SCOPE_DEVICE, kp_detail_atomic_add_##id, T)                       \
    KP_DETAIL_ONE_ATOMIC(unsafeAtomicAdd, KP_SCOPE_DEVICE, kp_detail_atomic_add_##id, T)

KP_DETAIL_HIP_REAL_ATOMICS(f32, float)
KP_DETAIL_HIP_REAL_ATOMICS(f64, double)

// HIP's vectors have operators. As templates they give way to any that a source has from its days in CUDA.
template <class __V> constexpr int kp_detail_length = 0;
#define KP_DETAIL_LENGTHS(name, T)                                                                           \
    template <> inline constexpr int kp_detail_length<name##1> = 1;                                          \
    template <> inline constexpr int kp_detail_length<name##2> = 2;                                          \
    template <> inline constexpr int kp_detail_length<name##3> = 3;                                          \
    template <> inline constexpr int kp_detail_length<name##4> = 4;
KP_DETAIL_EACH_VECTOR(KP_DETAIL_LENGTHS)

// Calls `visit` with each pair of elements. A number stands for a vector of itself.
template <class __V, class __W, class __Visit>
KP_DETAIL_CUDA void kp_detail_zip(__V &__v, const __W &w, __Visit __visit) {
    using __T = decltype(__v.x);
    if constexpr (!kp_detail_length<__W>) {
        __V __all;
        kp_detail_zip(__all, __v, [&](__T &__each, __T) { __each = __T(w); });
        kp_detail_zip(__v, __all, __visit);
    } else {
        __visit(__v.x, w.x);
        if constexpr (kp_detail_length<__V> > 1)
            __visit(__v.y, w.y);
        if constexpr (kp_detail_length<__V> > 2)
            __visit(__v.z, w.z);
        if constexpr (kp_detail_length<__V> > 3)
            __visit(__v.w, w.w);
    }
}

#define KP_DETAIL_WITH_VECTOR                                                                                \
    template <class __V, class __W,                                                                          \
              KP_DETAIL_IF(kp_detail_length<__V> && (__is_same(__V, __W) || __is_arithmetic(__W)))>          \
    KP_DETAIL_CUDA
#define KP_DETAIL_VECTOR_OPERATOR(op)                                                                        \
    KP_DETAIL_WITH_VECTOR __V &operator op## = (__V & __v, __W w) {                                          \
        kp_detail_zip(__v, w, [](auto &__a, auto __b) { __a op## = __b; });                                  \
        return __v;                                                                                          \
    }                                                                                                        \
    KP_DETAIL_WITH_VECTOR __V operator op(__V __v, __W w) {                                                  \
        return __v op## = w;                                                                                 \
    }                                                                                                        \
    template <class __T, class __V, KP_DETAIL_IF(__is_arithmetic(__T) && kp_detail_length<__V>)>             \
    KP_DETAIL_CUDA __V operator op(__T x, __V __v) {                                                         \
        kp_detail_zip(__v, x, [](auto &__a, auto __b) { __a = __b op __a; });                                \
        return __v;                                                                                          \
    }

KP_DETAIL_VECTOR_OPERATOR(+)
KP_DETAIL_VECTOR_OPERATOR(-)
KP_DETAIL_VECTOR_OPERATOR(*)
KP_DETAIL_VECTOR_OPERATOR(/)
KP_DETAIL_VECTOR_OPERATOR(%)
KP_DETAIL_VECTOR_OPERATOR(&)
KP_DETAIL_VECTOR_OPERATOR(|)
KP_DETAIL_VECTOR_OPERATOR(^)
KP_DETAIL_VECTOR_OPERATOR(<<)
KP_DETAIL_VECTOR_OPERATOR(>>)

template <class __V, KP_DETAIL_IF(kp_detail_length<__V> > 0)> KP_DETAIL_CUDA __V operator-(__V __v) {
    return __v * -1;
}

KP_DETAIL_WITH_VECTOR bool operator==(__V __v, __W w) {
    bool __are_same = true;
    kp_detail_zip(__v, w, [&](auto __a, auto __b) { __are_same &= __a == __b; });
    return __are_same;
}

KP_DETAIL_WITH_VECTOR bool operator!=(__V __v, __W w) {
    return !(__v == w);
}

#endif
