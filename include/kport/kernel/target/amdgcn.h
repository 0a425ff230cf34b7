/* AMD. kportcc compiles this once for all processors, so nothing here may depend on which it is. */
#ifndef KPORT_KERNEL_TARGET_AMDGCN_H
#define KPORT_KERNEL_TARGET_AMDGCN_H

#include <kport/kernel/acc.h>

#define KP_DETAIL_THREAD(axis, number) __builtin_amdgcn_workitem_id_##axis()
#define KP_DETAIL_THREADS(axis, number) (uint32_t)__builtin_amdgcn_workgroup_size_##axis()
#define KP_DETAIL_BLOCK(axis, number) __builtin_amdgcn_workgroup_id_##axis()
#define KP_DETAIL_BLOCKS(axis, number) (__builtin_amdgcn_grid_size_##axis() / KP_DETAIL_THREADS(axis, number))
#define KP_DETAIL_GRID_THREADS(axis, number) __builtin_amdgcn_grid_size_##axis()
#define KP_DETAIL_WARP_SIZE (int)__builtin_amdgcn_wavefrontsize()
#define KP_DETAIL_HAS_FLOAT_ADD 1
#define KP_DETAIL_HAS_WRAPPING_COUNT 1

/* To LLVM's passes on machine code, neither a fence nor the barrier writes to memory, so without this they
 * sink loads past both. */
KP_INLINE void kp_detail_hold_loads(void) {
    __asm__ volatile("" ::: "memory");
}

KP_INLINE void kp_detail_native_sync(void) {
    kp_detail_hold_loads();
    __builtin_amdgcn_fence(__ATOMIC_RELEASE, "workgroup");
    __builtin_amdgcn_s_barrier();
    __builtin_amdgcn_fence(__ATOMIC_ACQUIRE, "workgroup");
}

KP_INLINE void kp_detail_fence(kp_scope __scope) {
    kp_detail_hold_loads();
    if (__scope == KP_SCOPE_BLOCK)
        __builtin_amdgcn_fence(__ATOMIC_ACQ_REL, "workgroup");
    else if (__scope == KP_SCOPE_DEVICE)
        __builtin_amdgcn_fence(__ATOMIC_ACQ_REL, "agent");
    else
        __builtin_amdgcn_fence(__ATOMIC_ACQ_REL, "");
}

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
