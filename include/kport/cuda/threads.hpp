// A thread's place, and the block's barriers and fences.
#ifndef KPORT_CUDA_THREADS_HPP
#define KPORT_CUDA_THREADS_HPP

#include <kport/cuda/vectors.hpp>

KP_INLINE unsigned kp_detail_index_along(kp_level level, int axis) {
    return unsigned(kp_detail_along(kp_index(kp_detail_current(), level), axis));
}

KP_INLINE unsigned kp_detail_extent_along(kp_level level, int axis) {
    return unsigned(kp_detail_along(kp_extent(kp_detail_current(), level), axis));
}

// They are variables and no macros, so that a source can have its own `blockDim` in a scope.
#define KP_DETAIL_PLACE(name, along, level)                                                                  \
    static constexpr struct kp_detail_##name {                                                               \
        __declspec(property(get = get_x)) unsigned x;                                                        \
        __declspec(property(get = get_y)) unsigned y;                                                        \
        __declspec(property(get = get_z)) unsigned z;                                                        \
        KP_DETAIL_CUDA static unsigned get_x() {                                                             \
            return along(level, KP_X);                                                                       \
        }                                                                                                    \
        KP_DETAIL_CUDA static unsigned get_y() {                                                             \
            return along(level, KP_Y);                                                                       \
        }                                                                                                    \
        KP_DETAIL_CUDA static unsigned get_z() {                                                             \
            return along(level, KP_Z);                                                                       \
        }                                                                                                    \
        KP_DETAIL_CUDA operator uint3() const {                                                              \
            return {get_x(), get_y(), get_z()};                                                              \
        }                                                                                                    \
        KP_DETAIL_CUDA operator dim3() const {                                                               \
            return {get_x(), get_y(), get_z()};                                                              \
        }                                                                                                    \
    } name {                                                                                                 \
    }

KP_DETAIL_PLACE(threadIdx, kp_detail_index_along, KP_BLOCK_THREADS);
KP_DETAIL_PLACE(blockIdx, kp_detail_index_along, KP_GRID_BLOCKS);
KP_DETAIL_PLACE(blockDim, kp_detail_extent_along, KP_BLOCK_THREADS);
KP_DETAIL_PLACE(gridDim, kp_detail_extent_along, KP_GRID_BLOCKS);

// For NVIDIA, clang has a builtin of that name.
#define __syncthreads kp_detail_syncthreads
KP_INLINE void __syncthreads() {
    kp_sync_block(kp_detail_current());
}
KP_DETAIL_CUDA int __syncthreads_count(int predicate) {
    return kp_sync_block_count(kp_detail_current(), predicate);
}
KP_DETAIL_CUDA int __syncthreads_and(int predicate) {
    return kp_sync_block_and(kp_detail_current(), predicate);
}
KP_DETAIL_CUDA int __syncthreads_or(int predicate) {
    return kp_sync_block_or(kp_detail_current(), predicate);
}

KP_DETAIL_CUDA void __threadfence_block() {
    kp_fence(nullptr, KP_SCOPE_BLOCK);
}
KP_DETAIL_CUDA void __threadfence() {
    kp_fence(nullptr, KP_SCOPE_DEVICE);
}
KP_DETAIL_CUDA void __threadfence_system() {
    kp_fence(nullptr, KP_SCOPE_SYSTEM);
}

// CUDA allows it to sleep for no time.
KP_DETAIL_CUDA void __nanosleep(unsigned) {}

// kportcc puts a call of this in the place of each `extern __shared__` array.
__attribute__((used)) KP_INLINE void *kp_detail_dynamic_shared() {
    return kp_shared_dynamic(kp_detail_current());
}

#endif
