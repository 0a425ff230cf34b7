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

KP_DETAIL_CUDA unsigned __lane_id() {
    return unsigned(kp_detail_own_lane());
}

KP_DETAIL_CUDA_INTEGER_ATOMICS(u64, unsigned long)
KP_DETAIL_ATOMICS(atomicSub, sub_u64, unsigned long)
KP_DETAIL_ATOMICS(atomicSub, sub_u64, unsigned long long)
KP_DETAIL_ATOMICS(atomicExch, exchange_f64, double)

#define KP_DETAIL_HIP_REAL_ATOMICS(id, T)                                                                    \
    KP_DETAIL_ATOMICS(atomicSub, sub_##id, T)                                                                \
    KP_DETAIL_ATOMICS(atomicMin, min_##id, T)                                                                \
    KP_DETAIL_ATOMICS(atomicMax, max_##id, T)                                                                \
    KP_DETAIL_IN_SCOPES(KP_DETAIL_ONE_CAS, atomicCAS, cas_##id, T)                                           \
    KP_DETAIL_ONE_ATOMIC(safeAtomicAdd, KP_SCOPE_DEVICE, add_##id, T)                                        \
    KP_DETAIL_ONE_ATOMIC(unsafeAtomicAdd, KP_SCOPE_DEVICE, add_##id, T)

KP_DETAIL_HIP_REAL_ATOMICS(f32, float)
KP_DETAIL_HIP_REAL_ATOMICS(f64, double)

// HIP's vectors have operators. As templates they give way to any that a source has from its days in CUDA.
template <class V> constexpr int kp_detail_length = 0;
#define KP_DETAIL_LENGTHS(name, T)                                                                           \
    template <> inline constexpr int kp_detail_length<name##1> = 1;                                          \
    template <> inline constexpr int kp_detail_length<name##2> = 2;                                          \
    template <> inline constexpr int kp_detail_length<name##3> = 3;                                          \
    template <> inline constexpr int kp_detail_length<name##4> = 4;
KP_DETAIL_EACH_VECTOR(KP_DETAIL_LENGTHS)

// Calls `visit` with each pair of elements. A number stands for a vector of itself.
template <class V, class W, class Visit> KP_DETAIL_CUDA void kp_detail_zip(V &v, const W &w, Visit visit) {
    using T = decltype(v.x);
    if constexpr (!kp_detail_length<W>) {
        V all;
        kp_detail_zip(all, v, [&](T &each, T) { each = T(w); });
        kp_detail_zip(v, all, visit);
    } else {
        visit(v.x, w.x);
        if constexpr (kp_detail_length<V> > 1)
            visit(v.y, w.y);
        if constexpr (kp_detail_length<V> > 2)
            visit(v.z, w.z);
        if constexpr (kp_detail_length<V> > 3)
            visit(v.w, w.w);
    }
}

#define KP_DETAIL_WITH_VECTOR                                                                                \
    template <class V, class W,                                                                              \
              KP_DETAIL_IF(kp_detail_length<V> && (__is_same(V, W) || __is_arithmetic(W)))>                  \
    KP_DETAIL_CUDA
#define KP_DETAIL_VECTOR_OPERATOR(op)                                                                        \
    KP_DETAIL_WITH_VECTOR V &operator op## = (V & v, W w) {                                                  \
        kp_detail_zip(v, w, [](auto &a, auto b) { a op## = b; });                                            \
        return v;                                                                                            \
    }                                                                                                        \
    KP_DETAIL_WITH_VECTOR V operator op(V v, W w) {                                                          \
        return v op## = w;                                                                                   \
    }                                                                                                        \
    template <class T, class V, KP_DETAIL_IF(__is_arithmetic(T) && kp_detail_length<V>)>                     \
    KP_DETAIL_CUDA V operator op(T x, V v) {                                                                 \
        kp_detail_zip(v, x, [](auto &a, auto b) { a = b op a; });                                            \
        return v;                                                                                            \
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

template <class V, KP_DETAIL_IF(kp_detail_length<V> > 0)> KP_DETAIL_CUDA V operator-(V v) {
    return v * -1;
}

KP_DETAIL_WITH_VECTOR bool operator==(V v, W w) {
    bool are_same = true;
    kp_detail_zip(v, w, [&](auto a, auto b) { are_same &= a == b; });
    return are_same;
}

KP_DETAIL_WITH_VECTOR bool operator!=(V v, W w) {
    return !(v == w);
}

#endif
