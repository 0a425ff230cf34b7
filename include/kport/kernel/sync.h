/* Barriers and fences. */
#ifndef KPORT_KERNEL_SYNC_H
#define KPORT_KERNEL_SYNC_H

#include <kport/kernel/atomic.h>
#include <kport/kernel/declare.h>

/* The order and the scope are constants for each target's KP_DETAIL_FENCE, in clang's words and in PTX's. */
#define KP_DETAIL_FENCE_IN(scope, order, ptx)                                                                \
    kp_detail_uses_fence();                                                                                  \
    if ((scope) == KP_SCOPE_BLOCK)                                                                           \
        KP_DETAIL_FENCE(order, __MEMORY_SCOPE_WRKGRP, ptx ".cta");                                           \
    else if ((scope) == KP_SCOPE_DEVICE)                                                                     \
        KP_DETAIL_FENCE(order, __MEMORY_SCOPE_DEVICE, ptx ".gpu");                                           \
    else                                                                                                     \
        KP_DETAIL_FENCE(order, __MEMORY_SCOPE_SYSTEM, ptx ".sys")

/** Acquire and release: orders this thread's accesses around its atomics, for the threads in the scope. */
KP_INLINE void kp_fence(kp_acc __acc, kp_scope __scope) {
    (void)__acc;
    KP_DETAIL_FENCE_IN(__scope, __ATOMIC_ACQ_REL, "acq_rel");
}

/** A barrier, which every thread of the block that has not ended must reach. */
KP_INLINE void kp_sync_block(kp_acc __acc) {
    kp_detail_uses_barrier();
    kp_detail_sync(__acc);
}

/* A barrier before which no thread may end. */
KP_INLINE void kp_detail_sync_everyone(kp_acc __acc) {
#ifdef KP_DETAIL_CHECKED
    kp_detail_everyone();
#endif
    kp_sync_block(__acc);
}

/** A barrier that returns how many threads of the block passed true. */
KP_INLINE int kp_sync_block_count(kp_acc __acc, bool __predicate) {
    kp_detail_uses_barrier();
#ifndef __NVPTX__
    if (KP_SINGLE_THREAD_BLOCK)
        return __predicate;
    KP_SHARED(int, __count, 1);
    /* Each thread clears it, since any other may have ended. */
    KP_DETAIL_POKE(__count, 0);
    kp_detail_sync(__acc);
    if (__predicate)
        kp_atomic_add(__acc, __count, 1, KP_SCOPE_BLOCK);
    kp_detail_sync(__acc);
    int __result = *__count;
    kp_detail_sync(__acc);
    return __result;
#else
    return kp_detail_sync_count(__acc, __predicate);
#endif
}

/** A barrier that returns whether every thread passed true. An ended thread has no vote. */
KP_INLINE bool kp_sync_block_and(kp_acc __acc, bool __predicate) {
    return kp_sync_block_count(__acc, !__predicate) == 0;
}

/** A barrier that returns whether any thread passed true. */
KP_INLINE bool kp_sync_block_or(kp_acc __acc, bool __predicate) {
    return kp_sync_block_count(__acc, __predicate) != 0;
}

/* One thread of each block calls it. On OpenCL a cooperative grid is one block. */
KP_INLINE void kp_detail_sync_blocks(kp_acc __acc) {
#if defined(KP_DETAIL_CPU)
    __acc->__grid_worker->__sync_grid_(__acc->__grid_worker);
#elif !defined(__SPIRV__)
    kp_report_head *__head = &__acc->__report->__head_;
    uint32_t __generation = kp_atomic_add(__acc, &__head->__grid_generation_, 0);
    kp_fence(__acc, KP_SCOPE_DEVICE);
    if (kp_atomic_add(__acc, &__head->__grid_arrived_, 1) + 1 ==
        __acc->__blocks.x * __acc->__blocks.y * __acc->__blocks.z) {
        kp_atomic_exchange(__acc, &__head->__grid_arrived_, 0);
        kp_fence(__acc, KP_SCOPE_DEVICE);
        kp_atomic_add(__acc, &__head->__grid_generation_, 1);
    }
    while (kp_atomic_add(__acc, &__head->__grid_generation_, 0) == __generation) {
    }
    kp_fence(__acc, KP_SCOPE_DEVICE);
#else
    (void)__acc;
#endif
}

/** A barrier for the whole grid, in a cooperative launch. */
KP_INLINE void kp_sync_grid(kp_acc __acc) {
    kp_detail_uses_grid();
    kp_detail_uses_report();
    kp_detail_sync_everyone(__acc);
    if (kp_once_per_block(__acc))
        kp_detail_sync_blocks(__acc);
    kp_sync_block(__acc);
}

#endif
