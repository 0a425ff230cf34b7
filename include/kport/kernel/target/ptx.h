/* NVIDIA. */
#ifndef KPORT_KERNEL_TARGET_PTX_H
#define KPORT_KERNEL_TARGET_PTX_H

#include <kport/kernel/acc.h>

#define KP_DETAIL_THREAD(axis, number) (uint32_t)__nvvm_read_ptx_sreg_tid_##axis()
#define KP_DETAIL_THREADS(axis, number) (uint32_t)__nvvm_read_ptx_sreg_ntid_##axis()
#define KP_DETAIL_BLOCK(axis, number) (uint32_t)__nvvm_read_ptx_sreg_ctaid_##axis()
#define KP_DETAIL_BLOCKS(axis, number) (uint32_t)__nvvm_read_ptx_sreg_nctaid_##axis()
#define KP_DETAIL_WARP_SIZE 32
#define KP_DETAIL_HAS_FLOAT_ADD 1
#define KP_DETAIL_HAS_WRAPPING_COUNT 1

/* These two are aligned barriers. kportcc changes that where some threads may not come. */
KP_INLINE void kp_detail_native_sync(void) {
    __syncthreads();
}

KP_INLINE int kp_detail_sync_count(kp_acc __acc, bool __predicate) {
    (void)__acc;
    return __nvvm_bar0_popc(__predicate);
}

#ifndef KP_DETAIL_WITHOUT_fence_scopes
#define KP_DETAIL_FENCE(order, scope, ptx) __asm__ volatile("fence." ptx ";" ::: "memory")
#endif

#ifndef KP_DETAIL_WITHOUT_atomic_scopes
#define KP_DETAIL_NAMES_SCOPE(p, scope) ((scope) == KP_SCOPE_SYSTEM && !__nvvm_isspacep_local(p))
#else
#define KP_DETAIL_NAMES_SCOPE(p, scope) false
#endif

/* LLVM finds the address space of a portable atomic, which it cannot for assembly. As with nvcc, no other
 * access moves past one. */
#define KP_DETAIL_ATOM(portable, ptx, constraint, p, scope, ...)                                             \
    __extension__({                                                                                          \
        __typeof__(*(p)) kp_detail_old;                                                                      \
        __asm__ volatile("" ::: "memory");                                                                   \
        if (KP_DETAIL_NAMES_SCOPE(p, scope))                                                                 \
            __asm__ volatile("atom.relaxed.sys." ptx : "=" constraint(kp_detail_old) : "l"(p), __VA_ARGS__); \
        else                                                                                                 \
            kp_detail_old = portable;                                                                        \
        __asm__ volatile("" ::: "memory");                                                                   \
        kp_detail_old;                                                                                       \
    })
#define KP_DETAIL_FETCH(op, ptx, constraint, p, v, scope)                                                    \
    KP_DETAIL_ATOM(__scoped_atomic_##op(p, v, __ATOMIC_RELAXED, __MEMORY_SCOPE_DEVICE),                      \
                   ptx " %0, [%1], %2;", constraint, p, scope, constraint(v))
#define KP_DETAIL_CAS(ptx, constraint, p, expected, v, scope)                                                \
    KP_DETAIL_ATOM((__scoped_atomic_compare_exchange_n(p, &(expected), v, false, __ATOMIC_RELAXED,           \
                                                       __ATOMIC_RELAXED, __MEMORY_SCOPE_DEVICE),             \
                    (expected)),                                                                             \
                   ptx " %0, [%1], %2, %3;", constraint, p, scope, constraint(expected), constraint(v))

#ifndef KP_DETAIL_WITHOUT_dropped_streams
#define KP_DETAIL_STREAM(bits, constraint, p, v)                                                             \
    __asm__ volatile("st.cs.b" #bits " [%0], %1;" ::"l"(p), constraint(v) : "memory")
#endif

KP_INLINE int kp_detail_lane(kp_acc __acc) {
    (void)__acc;
    return __nvvm_read_ptx_sreg_laneid();
}

/* Lanes in two places meet only if they run the same instructions there. So nothing may go by the mask. */
KP_INLINE uint64_t kp_detail_members(kp_acc __acc, uint64_t __mask) {
    if (__acc->__meets_apart)
        __asm__("" : "+l"(__mask));
    return __mask;
}

/* A mask waits for each of its lanes that has not exited; `activemask` would take whoever happens to be
 * there. */
KP_INLINE uint64_t kp_detail_native_ballot(kp_acc __acc, uint64_t __mask, bool __predicate) {
    __mask = kp_detail_members(__acc, __mask);
    /* Some scans name only the lanes below the caller, which the instruction does not allow. */
    if (__acc->__has_masks && (uint32_t)~__mask && !(__mask >> kp_detail_lane(__acc) & 1))
        __mask = __nvvm_activemask();
    return __nvvm_vote_ballot_sync((uint32_t)__mask, __predicate);
}

KP_INLINE uint32_t kp_detail_native_shuffle(uint64_t __mask, uint32_t __value, int __lane) {
    return (uint32_t)__nvvm_shfl_sync_idx_i32((uint32_t)__mask, (int)__value, __lane, 31);
}

KP_INLINE void kp_detail_native_sync_warp(uint64_t __mask) {
    __nvvm_bar_warp_sync((uint32_t)__mask);
}

#endif
