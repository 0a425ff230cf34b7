// A thread's place, and the block's barriers and fences.
#ifndef KPORT_CUDA_THREADS_HPP
#define KPORT_CUDA_THREADS_HPP

#include <kport/cuda/vectors.hpp>

KP_INLINE unsigned kp_detail_index_along(kp_level __level, int __axis) {
    return unsigned(kp_detail_along(kp_index(kp_detail_current(), __level), __axis));
}

KP_INLINE unsigned kp_detail_extent_along(kp_level __level, int __axis) {
    return unsigned(kp_detail_along(kp_extent(kp_detail_current(), __level), __axis));
}

// They are variables and no macros, so that a source can have its own `blockDim` in a scope.
#define KP_DETAIL_PLACE(name, along, level)                                                                  \
    static constexpr struct kp_detail_##name {                                                               \
        __declspec(property(get = __get_x)) unsigned x;                                                      \
        __declspec(property(get = __get_y)) unsigned y;                                                      \
        __declspec(property(get = __get_z)) unsigned z;                                                      \
        KP_DETAIL_CUDA static unsigned __get_x() {                                                           \
            return along(level, KP_X);                                                                       \
        }                                                                                                    \
        KP_DETAIL_CUDA static unsigned __get_y() {                                                           \
            return along(level, KP_Y);                                                                       \
        }                                                                                                    \
        KP_DETAIL_CUDA static unsigned __get_z() {                                                           \
            return along(level, KP_Z);                                                                       \
        }                                                                                                    \
        KP_DETAIL_CUDA operator uint3() const {                                                              \
            return {__get_x(), __get_y(), __get_z()};                                                        \
        }                                                                                                    \
        KP_DETAIL_CUDA operator dim3() const {                                                               \
            return {__get_x(), __get_y(), __get_z()};                                                        \
        }                                                                                                    \
    } name {                                                                                                 \
    }

// These two words have no reserved spelling, so a source's macros step aside.
#pragma push_macro("property")
#pragma push_macro("get")
#undef property
#undef get
KP_DETAIL_PLACE(threadIdx, kp_detail_index_along, KP_BLOCK_THREADS);
KP_DETAIL_PLACE(blockIdx, kp_detail_index_along, KP_GRID_BLOCKS);
KP_DETAIL_PLACE(blockDim, kp_detail_extent_along, KP_BLOCK_THREADS);
KP_DETAIL_PLACE(gridDim, kp_detail_extent_along, KP_GRID_BLOCKS);
#pragma pop_macro("get")
#pragma pop_macro("property")

// For NVIDIA, clang has a builtin of that name.
#define __syncthreads kp_detail_syncthreads
KP_INLINE void __syncthreads() {
    kp_sync_block(kp_detail_current());
}
KP_DETAIL_CUDA int __syncthreads_count(int __predicate) {
    return kp_sync_block_count(kp_detail_current(), __predicate);
}
KP_DETAIL_CUDA int __syncthreads_and(int __predicate) {
    return kp_sync_block_and(kp_detail_current(), __predicate);
}
KP_DETAIL_CUDA int __syncthreads_or(int __predicate) {
    return kp_sync_block_or(kp_detail_current(), __predicate);
}

KP_INLINE void kp_detail_uses_block_fence() {}

// Unlike kp_fence, these are sequentially consistent: no later load overtakes an earlier store.
KP_INLINE void kp_detail_thread_fence(kp_scope __scope) {
    KP_DETAIL_FENCE_IN(__scope, __ATOMIC_SEQ_CST, "sc");
}

KP_DETAIL_CUDA void __threadfence_block() {
    kp_detail_uses_block_fence();
    kp_detail_thread_fence(KP_SCOPE_BLOCK);
}
KP_DETAIL_CUDA void __threadfence() {
    kp_detail_thread_fence(KP_SCOPE_DEVICE);
}
KP_DETAIL_CUDA void __threadfence_system() {
    kp_detail_thread_fence(KP_SCOPE_SYSTEM);
}

// CUDA allows it to sleep for no time.
KP_DETAIL_CUDA void __nanosleep(unsigned) {}

// kportcc puts a call of this in the place of each `extern __shared__` array.
__attribute__((__used__)) KP_INLINE void *kp_detail_dynamic_shared() {
    return kp_shared_dynamic(kp_detail_current());
}

#endif
