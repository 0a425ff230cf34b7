/* Host images. A block's threads never run at the same time, and the runtime switches between them. */
#ifndef KPORT_KERNEL_TARGET_CPU_H
#define KPORT_KERNEL_TARGET_CPU_H

#include <kport/kernel/acc.h>

#define KP_DETAIL_CPU 1

/* kportcc moves these into the worker's memory. */
#define KP_DETAIL_SHARED static __attribute__((section("kp_shared")))

#ifdef KP_DETAIL_CHECKED
/* kportcc turns each of these calls into one to the checker. */
void kp_detail_meeting(void);
void kp_detail_everyone(void);
void kp_detail_block_scope(const volatile void *p);
#define KP_DETAIL_NOTE_SCOPE(p, scope) ((scope) == KP_SCOPE_BLOCK ? kp_detail_block_scope(p) : (void)0)
#define KP_DETAIL_FETCH(op, ptx, constraint, p, v, scope)                                                    \
    (KP_DETAIL_NOTE_SCOPE(p, scope), __atomic_##op(p, v, __ATOMIC_RELAXED))
#define KP_DETAIL_CAS(ptx, constraint, p, expected, v, scope)                                                \
    (KP_DETAIL_NOTE_SCOPE(p, scope),                                                                         \
     __atomic_compare_exchange_n(p, &(expected), v, false, __ATOMIC_RELAXED, __ATOMIC_RELAXED), (expected))
#define KP_DETAIL_PEEK(p) __atomic_load_n(p, __ATOMIC_RELAXED)
#define KP_DETAIL_POKE(p, v) __atomic_store_n(p, v, __ATOMIC_RELAXED)
#else
#define kp_detail_meeting() ((void)0)

/* An atomic at block scope is a plain operation. It is volatile to keep threads out of one vector. */
#define KP_DETAIL_NEXT_fetch_add(a, b) ((uint64_t)(a) + (uint64_t)(b))
#define KP_DETAIL_NEXT_fetch_min(a, b) ((b) < (a) ? (b) : (a))
#define KP_DETAIL_NEXT_fetch_max(a, b) ((b) > (a) ? (b) : (a))
#define KP_DETAIL_NEXT_fetch_and(a, b) ((a) & (b))
#define KP_DETAIL_NEXT_fetch_or(a, b) ((a) | (b))
#define KP_DETAIL_NEXT_fetch_xor(a, b) ((a) ^ (b))
#define KP_DETAIL_NEXT_exchange_n(a, b) (b)
#define KP_DETAIL_UPDATE(p, next)                                                                            \
    __extension__({                                                                                          \
        __typeof__(*(p)) kp_detail_old = *(volatile __typeof__(*(p)) *)(p);                                  \
        *(volatile __typeof__(*(p)) *)(p) = (__typeof__(*(p)))(next);                                        \
        kp_detail_old;                                                                                       \
    })
#define KP_DETAIL_FETCH(op, ptx, constraint, p, v, scope)                                                    \
    ((scope) == KP_SCOPE_BLOCK ? KP_DETAIL_UPDATE(p, KP_DETAIL_NEXT_##op(kp_detail_old, v))                  \
                               : __atomic_##op(p, v, __ATOMIC_RELAXED))
#define KP_DETAIL_CAS(ptx, constraint, p, expected, v, scope)                                                \
    ((scope) == KP_SCOPE_BLOCK                                                                               \
         ? KP_DETAIL_UPDATE(p, kp_detail_old == (expected) ? (v) : kp_detail_old)                            \
         : (__atomic_compare_exchange_n(p, &(expected), v, false, __ATOMIC_RELAXED, __ATOMIC_RELAXED),       \
            (expected)))
#endif

/* kportcc's barrier pass takes these calls out. */
__attribute__((convergent, noduplicate, nothrow)) void kp_detail_split_barrier(void);

KP_INLINE void kp_detail_sync(kp_acc acc) {
    kp_detail_meeting();
    if (acc->is_split)
        kp_detail_split_barrier();
    else if (acc->worker)
        acc->worker->sync_block(acc->worker);
}

KP_INLINE void kp_detail_fence(kp_scope scope) {
    if (scope == KP_SCOPE_BLOCK)
        __atomic_signal_fence(__ATOMIC_ACQ_REL);
    else
        __atomic_thread_fence(__ATOMIC_SEQ_CST);
}

KP_INLINE int kp_detail_lane(kp_acc acc) {
    return kp_detail_thread_number(acc) & (acc->warp_size - 1);
}

/* As kp_cpu_worker.sync_warp. */
KP_INLINE uint64_t kp_detail_sync_warp(kp_acc acc, uint64_t value, const uint64_t **values) {
    kp_detail_meeting();
    if (!acc->is_split)
        return acc->worker->sync_warp(acc->worker, value, values);
    int first = kp_detail_thread_number(acc) - kp_detail_lane(acc);
    kp_detail_split_barrier();
    acc->lanes[kp_detail_thread_number(acc)] = value;
    kp_detail_split_barrier();
    *values = acc->lanes + first;
    return UINT64_MAX >> (64 - kp_min(kp_detail_thread_count(acc) - first, acc->warp_size));
}

KP_INLINE uint64_t kp_detail_ballot(kp_acc acc, bool predicate) {
    if (!acc->worker || acc->warp_size == 1)
        return predicate;
    const uint64_t *votes;
    uint64_t mask = kp_detail_sync_warp(acc, predicate, &votes), ballot = 0;
    for (int lane = 0; lane < acc->warp_size; lane++)
        ballot |= (mask >> lane & votes[lane] & 1) << lane;
    return ballot;
}

KP_INLINE uint64_t kp_detail_shuffle64(kp_acc acc, uint64_t value, int lane) {
    if (!acc->worker || acc->warp_size == 1)
        return value;
    const uint64_t *values;
    return kp_detail_sync_warp(acc, value, &values) >> lane & 1 ? values[lane] : value;
}

KP_INLINE uint32_t kp_detail_shuffle32(kp_acc acc, uint32_t value, int lane) {
    return (uint32_t)kp_detail_shuffle64(acc, value, lane);
}

#endif
