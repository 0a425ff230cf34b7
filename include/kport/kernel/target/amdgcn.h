/* AMD. kportcc compiles this once for all processors, so nothing here may depend on which it is. */
#ifndef KPORT_KERNEL_TARGET_AMDGCN_H
#define KPORT_KERNEL_TARGET_AMDGCN_H

#include <kport/kernel/acc.h>

/* The sizes come from the entry's argument `kp_sizes`. LLVM's builtins would read them from the dispatch
 * packet, which is in the host's memory. */
#define KP_DETAIL_THREAD(axis, number) __builtin_amdgcn_workitem_id_##axis()
#define KP_DETAIL_THREADS(axis, number) kp_detail_as_threads(kp_sizes.__threads_[number])
#define KP_DETAIL_BLOCK(axis, number) __builtin_amdgcn_workgroup_id_##axis()
#define KP_DETAIL_BLOCKS(axis, number) kp_sizes.__blocks_[number]
#define KP_DETAIL_GRID_THREADS(axis, number)                                                                 \
    (KP_DETAIL_BLOCKS(axis, number) * KP_DETAIL_THREADS(axis, number))
#define KP_DETAIL_WARP_SIZE (int)__builtin_amdgcn_wavefrontsize()
#define KP_DETAIL_HAS_FLOAT_ADD 1
#define KP_DETAIL_HAS_WRAPPING_COUNT 1

KP_INLINE uint32_t kp_detail_as_threads(uint32_t __count) {
    __builtin_assume(__count - 1 < 1024);
    return __count;
}

KP_INLINE void kp_detail_hold_loads(void) {
#ifndef KP_DETAIL_WITHOUT_sunken_loads
    __asm__ volatile("" ::: "memory");
#endif
}

KP_INLINE void kp_detail_native_sync(void) {
    kp_detail_hold_loads();
    __builtin_amdgcn_fence(__ATOMIC_RELEASE, "workgroup");
    __builtin_amdgcn_s_barrier();
    __builtin_amdgcn_fence(__ATOMIC_ACQUIRE, "workgroup");
}

#define KP_DETAIL_FENCE(order, scope, ptx)                                                                   \
    (kp_detail_hold_loads(), __scoped_atomic_thread_fence(order, scope))

KP_INLINE int kp_detail_lane(kp_acc __acc) {
    uint32_t __low = __builtin_amdgcn_mbcnt_lo(~0U, 0);
    return (int)(__acc->__warp_size == 32 ? __low : __builtin_amdgcn_mbcnt_hi(~0U, __low));
}

/* A warp runs in step, so the lanes of a mask are there. */
KP_INLINE uint64_t kp_detail_native_ballot(kp_acc __acc, uint64_t __mask, bool __predicate) {
    (void)__acc, (void)__mask;
    return __builtin_amdgcn_ballot_w64(__predicate);
}

KP_INLINE uint32_t kp_detail_native_shuffle(uint64_t __mask, uint32_t __value, int __lane) {
    (void)__mask;
    return (uint32_t)__builtin_amdgcn_ds_bpermute(__lane << 2, (int)__value);
}

KP_INLINE void kp_detail_native_sync_warp(uint64_t __mask) {
    (void)__mask;
    kp_detail_hold_loads();
    __builtin_amdgcn_fence(__ATOMIC_RELEASE, "wavefront");
    __builtin_amdgcn_wave_barrier();
    __builtin_amdgcn_fence(__ATOMIC_ACQUIRE, "wavefront");
}

#endif
