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
void kp_detail_lanes_meeting(const void *mask);
void kp_detail_lanes_ordering(const void *mask);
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
#define kp_detail_lanes_meeting(mask) ((void)0)
#define kp_detail_lanes_ordering(mask) ((void)0)

/* An atomic at block scope is a plain operation. It is volatile to keep LLVM from putting threads into one
 * vector. */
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
    return (acc->is_split ? acc->split_lane : kp_detail_thread_number(acc)) & (acc->warp_size - 1);
}

/* In a split block a warp is one vector, and the vectoriser carries these out. */
__attribute__((convergent, nothrow)) uint64_t kp_detail_lanes_ballot(bool predicate);
__attribute__((convergent, nothrow)) uint32_t kp_detail_lanes_shuffle32(uint32_t value, int lane);
__attribute__((convergent, nothrow)) uint64_t kp_detail_lanes_shuffle64(uint64_t value, int lane);
__attribute__((convergent, nothrow)) void kp_detail_lanes_sync(void);
/* kportcc warns where either is a constant above 1, and the warp has one lane. */
__attribute__((nothrow)) void kp_detail_lanes_assumed(int by_lane, int by_width);

KP_INLINE bool kp_detail_is_alone(kp_acc acc) {
    return !acc->worker || acc->warp_size == 1;
}

/* As kp_cpu_worker.sync_warp, which lets all go that wait anywhere. So with masks the lanes first compare
 * theirs, and come again until those that they name name them. */
KP_INLINE uint64_t kp_detail_meet_on_fibers(kp_acc acc, uint64_t mask, uint64_t value,
                                            const uint64_t **values) {
    for (;;) {
        bool is_ready = true;
        uint64_t named = acc->has_masks ? mask & acc->worker->sync_warp(acc->worker, mask, values) : 0;
        for (; named; named &= named - 1)
            is_ready &= (*values)[__builtin_ctzll(named)] == mask;
        uint64_t came = acc->worker->sync_warp(acc->worker, value, values);
        if (is_ready)
            return came & mask;
    }
}

KP_INLINE uint64_t kp_detail_ballot(kp_acc acc, uint64_t mask, bool predicate) {
    if (kp_detail_is_alone(acc))
        return predicate & mask;
    if (acc->is_split)
        return kp_detail_lanes_ballot(predicate) & mask;
    const uint64_t *votes;
    kp_detail_lanes_meeting((const void *)mask);
    uint64_t came = kp_detail_meet_on_fibers(acc, mask, predicate, &votes), ballot = 0;
    for (int lane = 0; lane < acc->warp_size; lane++)
        ballot |= (came >> lane & votes[lane] & 1) << lane;
    return ballot;
}

/* The lanes that are at this same place now. It waits for none. */
KP_INLINE uint64_t kp_detail_present_lanes(kp_acc acc, uint64_t site) {
    const uint64_t own = UINT64_C(1) << kp_detail_lane(acc), *sites;
    if (kp_detail_is_alone(acc))
        return own;
    if (acc->is_split)
        return kp_detail_lanes_ballot(true);
    kp_detail_lanes_meeting((const void *)own);
    uint64_t came = acc->worker->sync_warp(acc->worker, site, &sites), present = 0;
    for (int lane = 0; lane < acc->warp_size; lane++)
        present |= (uint64_t)(came >> lane & 1 && sites[lane] == site) << lane;
    /* The other lanes come twice for each of their attempts. */
    acc->worker->sync_warp(acc->worker, 0, &sites);
    return present;
}

KP_INLINE uint64_t kp_detail_shuffle64(kp_acc acc, uint64_t mask, uint64_t value, int lane) {
    if (kp_detail_is_alone(acc))
        return value;
    if (acc->is_split)
        return kp_detail_lanes_shuffle64(value, lane);
    const uint64_t *values;
    kp_detail_lanes_meeting((const void *)mask);
    return kp_detail_meet_on_fibers(acc, mask, value, &values) >> (unsigned)lane % 64 & 1 ? values[lane]
                                                                                          : value;
}

KP_INLINE uint32_t kp_detail_shuffle32(kp_acc acc, uint64_t mask, uint32_t value, int lane) {
    return acc->is_split && acc->warp_size > 1 ? kp_detail_lanes_shuffle32(value, lane)
                                               : (uint32_t)kp_detail_shuffle64(acc, mask, value, lane);
}

KP_INLINE void kp_detail_sync_warp(kp_acc acc, uint64_t mask) {
    if (kp_detail_is_alone(acc))
        return;
    if (acc->is_split) {
        kp_detail_lanes_sync();
        return;
    }
    const uint64_t *unused;
    kp_detail_lanes_ordering((const void *)mask);
    kp_detail_meet_on_fibers(acc, mask, 0, &unused);
}

#endif
