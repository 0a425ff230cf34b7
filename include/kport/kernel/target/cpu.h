/* Host images. A block's threads never run at the same time, and the runtime switches between them. */
#ifndef KPORT_KERNEL_TARGET_CPU_H
#define KPORT_KERNEL_TARGET_CPU_H

#include <kport/image.h>
#include <kport/kernel/acc.h>

#define KP_DETAIL_CPU 1

/* kportcc moves these into the worker's memory. */
#define KP_DETAIL_SHARED static __attribute__((__section__("kp_shared")))

#ifdef KP_DETAIL_CHECKED
/* kportcc turns each of these calls into one to the checker. */
void kp_detail_meeting(void);
void kp_detail_lanes_meeting(const void *__mask, uint64_t __anywhere);
void kp_detail_lanes_ordering(const void *__mask, uint64_t __anywhere);
void kp_detail_everyone(void);
void kp_detail_block_scope(const volatile void *__p);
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
#define kp_detail_lanes_meeting(mask, anywhere) ((void)0)
#define kp_detail_lanes_ordering(mask, anywhere) ((void)0)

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
/* These mostly change nothing, and then need no lock. */
#define KP_DETAIL_MAY_KEEP_fetch_add 0
#define KP_DETAIL_MAY_KEEP_fetch_min 1
#define KP_DETAIL_MAY_KEEP_fetch_max 1
#define KP_DETAIL_MAY_KEEP_fetch_and 1
#define KP_DETAIL_MAY_KEEP_fetch_or 1
#define KP_DETAIL_MAY_KEEP_fetch_xor 0
#define KP_DETAIL_MAY_KEEP_exchange_n 0
#define KP_DETAIL_LOCKED(builtin, next, may_keep, p, v)                                                      \
    __extension__({                                                                                          \
        const __typeof__(*(p)) kp_detail_seen = may_keep ? __atomic_load_n(p, __ATOMIC_RELAXED) : 0;         \
        may_keep && (__typeof__(*(p)))next(kp_detail_seen, v) == kp_detail_seen                              \
            ? kp_detail_seen                                                                                 \
            : builtin(p, v, __ATOMIC_RELAXED);                                                               \
    })
#define KP_DETAIL_FETCH(op, ptx, constraint, p, v, scope)                                                    \
    ((scope) == KP_SCOPE_BLOCK                                                                               \
         ? KP_DETAIL_UPDATE(p, KP_DETAIL_NEXT_##op(kp_detail_old, v))                                        \
         : KP_DETAIL_LOCKED(__atomic_##op, KP_DETAIL_NEXT_##op, KP_DETAIL_MAY_KEEP_##op, p, v))
#define KP_DETAIL_READS_FIRST 1
#define KP_DETAIL_CAS(ptx, constraint, p, expected, v, scope)                                                \
    ((scope) == KP_SCOPE_BLOCK                                                                               \
         ? KP_DETAIL_UPDATE(p, kp_detail_old == (expected) ? (v) : kp_detail_old)                            \
         : (__atomic_compare_exchange_n(p, &(expected), v, false, __ATOMIC_RELAXED, __ATOMIC_RELAXED),       \
            (expected)))
#endif

/* kportcc's splitter takes these calls out. Each thread goes on from one once all are at any. */
__attribute__((__convergent__, __noduplicate__, __nothrow__)) void kp_detail_split_barrier(bool __is_pause);

/* How many of those a thread has come to, and the last even and odd one at which any only paused. */
struct kp_detail_turn {
    uint32_t __round, *__paused;
    uint32_t __iterations; /* of loops that seldom wait */
};

KP_INLINE void kp_detail_sync(kp_acc __acc) {
    kp_detail_meeting();
    if (__acc->__is_split) {
        uint32_t __round;
        do {
            __round = ++__acc->__turn->__round;
            kp_detail_split_barrier(false);
        } while (__acc->__may_wait && __acc->__turn->__paused[__round & 1] == __round);
    } else if (__acc->__worker) {
        __acc->__worker->__sync_block_(__acc->__worker);
    }
}

KP_INLINE bool kp_detail_is_time_to_give_way(kp_acc __acc) {
    return !__acc->__is_split || ++__acc->__turn->__iterations % 64 == 0;
}

KP_INLINE void kp_detail_give_way(kp_acc __acc, bool __tries_locks) {
    (void)__tries_locks;
    if (__acc->__is_split) {
        const uint32_t __round = ++__acc->__turn->__round;
        __acc->__turn->__paused[__round & 1] = __round;
        kp_detail_split_barrier(true);
    } else if (__acc->__worker && __acc->__worker->__sync_warp_) {
        const uint64_t *__ignored;
        kp_detail_lanes_meeting(
            (const void *)(UINT64_C(1) << kp_detail_thread_number(__acc) %
                                              (__acc->__warp_size > 1 ? __acc->__warp_size : 64)),
            __acc->__meets_apart);
        /* The other lanes come twice for each of their attempts. */
        __acc->__worker->__sync_warp_(__acc->__worker, 0, &__ignored);
        __acc->__worker->__sync_warp_(__acc->__worker, KP_CPU_GIVES_WAY, &__ignored);
    }
}

/* Each is sequentially consistent. The threads of a block share one OS thread, so there the compiler's order
 * is enough. */
#define KP_DETAIL_FENCE(order, scope, ptx)                                                                   \
    ((scope) == __MEMORY_SCOPE_WRKGRP ? __atomic_signal_fence(__ATOMIC_SEQ_CST)                              \
                                      : __atomic_thread_fence(__ATOMIC_SEQ_CST))

KP_INLINE int kp_detail_lane(kp_acc __acc) {
    return (__acc->__is_split ? __acc->__split_lane : kp_detail_thread_number(__acc)) &
           (__acc->__warp_size - 1);
}

/* In a split block a warp is one vector, and the vectoriser carries these out. */
__attribute__((__convergent__, __nothrow__)) uint64_t kp_detail_lanes_ballot(bool __predicate);
__attribute__((__convergent__, __nothrow__)) uint32_t kp_detail_lanes_shuffle32(uint32_t __value, int __lane,
                                                                                uint32_t __absent);
__attribute__((__convergent__, __nothrow__)) uint64_t kp_detail_lanes_shuffle64(uint64_t __value, int __lane,
                                                                                uint64_t __absent);
__attribute__((__convergent__, __nothrow__)) void kp_detail_lanes_sync(void);
/* kportcc warns where either is a constant above 1, and the warp has one lane. */
__attribute__((__nothrow__)) void kp_detail_lanes_assumed(int __by_lane, int __by_width);

KP_INLINE bool kp_detail_is_alone(kp_acc __acc) {
    return !__acc->__worker || __acc->__warp_size == 1;
}

/* As kp_cpu_worker.sync_warp, which lets all go that wait anywhere. So with masks the lanes first compare
 * theirs, and come again until those that they name name them. */
KP_INLINE uint64_t kp_detail_meet_on_fibers(kp_acc __acc, uint64_t __mask, uint64_t __value,
                                            const uint64_t **__values) {
    for (;;) {
        bool __is_ready = true;
        uint64_t __named = __acc->__has_masks
                               ? __mask & __acc->__worker->__sync_warp_(__acc->__worker, __mask, __values)
                               : 0;
        /* No lane would name one that is not in its own mask. */
        if (!(__mask >> kp_detail_lane(__acc) & 1))
            __named = 0;
        for (; __named; __named &= __named - 1)
            __is_ready &= (*__values)[__builtin_ctzll(__named)] == __mask;
        uint64_t __came = __acc->__worker->__sync_warp_(__acc->__worker, __value, __values);
        if (__is_ready)
            return __came & __mask;
    }
}

KP_INLINE uint64_t kp_detail_ballot(kp_acc __acc, uint64_t __mask, bool __predicate) {
    if (kp_detail_is_alone(__acc))
        return __predicate & __mask;
    if (__acc->__is_split)
        return kp_detail_lanes_ballot(__predicate) & __mask;
    const uint64_t *__votes;
    kp_detail_lanes_meeting((const void *)__mask, __acc->__meets_apart);
    uint64_t __came = kp_detail_meet_on_fibers(__acc, __mask, __predicate, &__votes), __ballot = 0;
    for (int __lane = 0; __lane < __acc->__warp_size; __lane++)
        __ballot |= (__came >> __lane & __votes[__lane] & 1) << __lane;
    return __ballot;
}

/* The lanes that are at this same place now. It waits for none. */
KP_INLINE uint64_t kp_detail_present_lanes(kp_acc __acc, uint64_t __site) {
    const uint64_t __own = UINT64_C(1) << kp_detail_lane(__acc), *__sites;
    if (kp_detail_is_alone(__acc))
        return __own;
    if (__acc->__is_split)
        return kp_detail_lanes_ballot(true);
    kp_detail_lanes_meeting((const void *)__own, __acc->__meets_apart);
    uint64_t __came = __acc->__worker->__sync_warp_(__acc->__worker, __site, &__sites), __present = 0;
    for (int __lane = 0; __lane < __acc->__warp_size; __lane++)
        __present |= (uint64_t)(__came >> __lane & 1 && __sites[__lane] == __site) << __lane;
    /* The other lanes come twice for each of their attempts. */
    __acc->__worker->__sync_warp_(__acc->__worker, 0, &__sites);
    return __present;
}

/* A lane that has ended gives `absent`. */
KP_INLINE uint64_t kp_detail_shuffle64(kp_acc __acc, uint64_t __mask, uint64_t __value, int __lane,
                                       uint64_t __absent) {
    if (kp_detail_is_alone(__acc))
        return __value;
    if (__acc->__is_split)
        return kp_detail_lanes_shuffle64(__value, __lane, __absent);
    const uint64_t *__values;
    kp_detail_lanes_meeting((const void *)__mask, __acc->__meets_apart);
    return kp_detail_meet_on_fibers(__acc, __mask, __value, &__values) >> (unsigned)__lane % 64 & 1
               ? __values[__lane]
               : __absent;
}

KP_INLINE uint32_t kp_detail_shuffle32(kp_acc __acc, uint64_t __mask, uint32_t __value, int __lane,
                                       uint32_t __absent) {
    return __acc->__is_split && __acc->__warp_size > 1
               ? kp_detail_lanes_shuffle32(__value, __lane, __absent)
               : (uint32_t)kp_detail_shuffle64(__acc, __mask, __value, __lane, __absent);
}

KP_INLINE void kp_detail_sync_warp(kp_acc __acc, uint64_t __mask) {
    if (kp_detail_is_alone(__acc))
        return;
    if (__acc->__is_split) {
        kp_detail_lanes_sync();
        return;
    }
    const uint64_t *__ignored;
    kp_detail_lanes_ordering((const void *)__mask, __acc->__meets_apart);
    kp_detail_meet_on_fibers(__acc, __mask, 0, &__ignored);
}

#endif
