/* Barriers and fences. */
#ifndef KPORT_KERNEL_SYNC_H
#define KPORT_KERNEL_SYNC_H

#include <kport/kernel/atomic.h>
#include <kport/kernel/declare.h>

/** Acquire and release: orders this thread's accesses around its atomics, for the threads in the scope. */
KP_INLINE void kp_fence(kp_acc acc, kp_scope scope) {
    (void)acc;
    kp_detail_uses_fence();
    kp_detail_fence(scope);
}

/** A barrier, which every thread of the block that has not ended must reach. */
KP_INLINE void kp_sync_block(kp_acc acc) {
    kp_detail_uses_barrier();
    kp_detail_sync(acc);
}

/* A barrier before which no thread may end. */
KP_INLINE void kp_detail_sync_everyone(kp_acc acc) {
#ifdef KP_DETAIL_CHECKED
    kp_detail_everyone();
#endif
    kp_sync_block(acc);
}

/** A barrier that returns how many threads of the block passed true. */
KP_INLINE int kp_sync_block_count(kp_acc acc, bool predicate) {
    kp_detail_uses_barrier();
#ifndef __NVPTX__
    if (KP_SINGLE_THREAD_BLOCK)
        return predicate;
    KP_SHARED(int, count, 1);
    /* Each thread clears it, since any other may have ended. */
    KP_DETAIL_POKE(count, 0);
    kp_detail_sync(acc);
    if (predicate)
        kp_atomic_add(acc, count, 1, KP_SCOPE_BLOCK);
    kp_detail_sync(acc);
    int result = *count;
    kp_detail_sync(acc);
    return result;
#else
    return kp_detail_sync_count(acc, predicate);
#endif
}

/** A barrier that returns whether every thread passed true. An ended thread has no vote. */
KP_INLINE bool kp_sync_block_and(kp_acc acc, bool predicate) {
    return kp_sync_block_count(acc, !predicate) == 0;
}

/** A barrier that returns whether any thread passed true. */
KP_INLINE bool kp_sync_block_or(kp_acc acc, bool predicate) {
    return kp_sync_block_count(acc, predicate) != 0;
}

/* One thread of each block calls it. On OpenCL a cooperative grid is one block. */
KP_INLINE void kp_detail_sync_blocks(kp_acc acc) {
#if defined(KP_DETAIL_CPU)
    acc->grid_worker->sync_grid(acc->grid_worker);
#elif !defined(__SPIRV__)
    kp_report_head *head = &acc->report->head;
    uint32_t generation = kp_atomic_add(acc, &head->grid_generation, 0);
    kp_fence(acc, KP_SCOPE_DEVICE);
    if (kp_atomic_add(acc, &head->grid_arrived, 1) + 1 == acc->blocks.x * acc->blocks.y * acc->blocks.z) {
        kp_atomic_exchange(acc, &head->grid_arrived, 0);
        kp_fence(acc, KP_SCOPE_DEVICE);
        kp_atomic_add(acc, &head->grid_generation, 1);
    }
    while (kp_atomic_add(acc, &head->grid_generation, 0) == generation) {
    }
    kp_fence(acc, KP_SCOPE_DEVICE);
#else
    (void)acc;
#endif
}

/** A barrier for the whole grid, in a cooperative launch. */
KP_INLINE void kp_sync_grid(kp_acc acc) {
    kp_detail_uses_grid();
    kp_detail_uses_report();
    kp_detail_sync_everyone(acc);
    if (kp_once_per_block(acc))
        kp_detail_sync_blocks(acc);
    kp_sync_block(acc);
}

#endif
