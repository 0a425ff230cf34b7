/* The table in which a host entry gathers atomic updates, by cache lines. A locked one costs as much as
 * twenty plain ones, and far more where workers share its line. kportcc's put_off_updates calls these. */
#ifndef KPORT_KERNEL_TARGET_LATE_UPDATES_H
#define KPORT_KERNEL_TARGET_LATE_UPDATES_H

#include <kport/kernel/lowered.h>

#ifndef KP_DETAIL_CHECKED

enum {
    KP_DETAIL_LINE = 64,
    KP_DETAIL_LINES = 512,
    KP_DETAIL_MOST_MISSES =
        8 * KP_DETAIL_LINES, /* then the updates have moved on, and the table starts anew */
    KP_DETAIL_LINES_AHEAD = 8
};

/* A kind of update is one of the even ones, and perhaps the first. kportcc's late_updates.hpp has them too.
 */
enum {
    KP_DETAIL_IS_LONG = 1,
    KP_DETAIL_ADDS = 0,
    KP_DETAIL_ADDS_REALS = 2,
    KP_DETAIL_MIN_SIGNED = 4,
    KP_DETAIL_MIN_UNSIGNED = 6,
    KP_DETAIL_MAX_SIGNED = 8,
    KP_DETAIL_MAX_UNSIGNED = 10,
    KP_DETAIL_ANDS = 12,
    KP_DETAIL_ORS = 14,
    KP_DETAIL_XORS = 16
};

typedef struct kp_detail_updates {
    unsigned char __terms[KP_DETAIL_LINES * KP_DETAIL_LINE];
    uintptr_t __tags[KP_DETAIL_LINES]; /* a line's address and its kind, or 0 */
    uintptr_t __low, __high;           /* of all those lines */
    uint32_t __count, __misses;
    uint16_t __taken[KP_DETAIL_LINES];
} kp_detail_updates;

typedef uint64_t __attribute__((__may_alias__)) kp_detail_two_terms;

/* kportcc inlines all of its own functions but those whose names start with kp_detail_seldom_. */
#define KP_DETAIL_SELDOM static __attribute__((__noinline__, __nodebug__))

KP_INLINE uintptr_t *kp_detail_tag(kp_detail_updates *__table, uintptr_t __address) {
    return &__table->__tags[__address / KP_DETAIL_LINE % KP_DETAIL_LINES];
}

KP_INLINE void *kp_detail_term_at(kp_detail_updates *__table, uintptr_t __address) {
    return &__table->__terms[__address % sizeof __table->__terms];
}

KP_INLINE uint64_t kp_detail_sign_of(uint32_t __kind) {
    return UINT64_C(1) << (__kind & KP_DETAIL_IS_LONG ? 63 : 31);
}

/* Eight bytes of terms that change nothing. For a sum of floats those are -0. */
KP_INLINE uint64_t kp_detail_no_terms(uint32_t __kind) {
    const uint64_t __signs = kp_detail_sign_of(__kind) | UINT64_C(1) << 63;
    switch (__kind & ~KP_DETAIL_IS_LONG) {
    case KP_DETAIL_ADDS_REALS:
    case KP_DETAIL_MAX_SIGNED: return __signs;
    case KP_DETAIL_MIN_SIGNED: return ~__signs;
    case KP_DETAIL_MIN_UNSIGNED:
    case KP_DETAIL_ANDS: return ~UINT64_C(0);
    default: return 0;
    }
}

/* Numbers of 32 bits come with zeros above them, and may leave with anything there. */
KP_INLINE uint64_t kp_detail_updated(uint64_t __a, uint64_t __b, uint32_t __kind) {
    const uint64_t __sign = kp_detail_sign_of(__kind);
    if (__kind == KP_DETAIL_ADDS_REALS)
        return __builtin_bit_cast(uint32_t, __builtin_bit_cast(float, (uint32_t)__a) +
                                                __builtin_bit_cast(float, (uint32_t)__b));
    switch (__kind & ~KP_DETAIL_IS_LONG) {
    case KP_DETAIL_ADDS_REALS:
        return __builtin_bit_cast(uint64_t,
                                  __builtin_bit_cast(double, __a) + __builtin_bit_cast(double, __b));
    case KP_DETAIL_MIN_SIGNED: return kp_min(__a ^ __sign, __b ^ __sign) ^ __sign;
    case KP_DETAIL_MAX_SIGNED: return kp_max(__a ^ __sign, __b ^ __sign) ^ __sign;
    case KP_DETAIL_MIN_UNSIGNED: return kp_min(__a, __b);
    case KP_DETAIL_MAX_UNSIGNED: return kp_max(__a, __b);
    case KP_DETAIL_ANDS: return __a & __b;
    case KP_DETAIL_ORS: return __a | __b;
    case KP_DETAIL_XORS: return __a ^ __b;
    default: return __a + __b;
    }
}

/* `next` comes from `__seen`. What would change nothing needs no lock. */
#define KP_DETAIL_UPDATE_NOW(T, address, next)                                                               \
    for (T __seen = __atomic_load_n((T *)(address), __ATOMIC_RELAXED), __next;                               \
         (__next = (T)(next)) != __seen &&                                                                   \
         !__atomic_compare_exchange_n((T *)(address), &__seen, __next, true, __ATOMIC_RELAXED,               \
                                      __ATOMIC_RELAXED);) {                                                  \
    }

KP_INLINE void kp_detail_update_now(uintptr_t __address, uint64_t __term, uint32_t __kind) {
    if (__kind == KP_DETAIL_ADDS)
        __atomic_fetch_add((uint32_t *)__address, (uint32_t)__term, __ATOMIC_RELAXED);
    else if (__kind == (KP_DETAIL_ADDS | KP_DETAIL_IS_LONG))
        __atomic_fetch_add((uint64_t *)__address, __term, __ATOMIC_RELAXED);
    else if (__kind & KP_DETAIL_IS_LONG)
        KP_DETAIL_UPDATE_NOW(uint64_t, __address, kp_detail_updated(__seen, __term, __kind))
    else
        KP_DETAIL_UPDATE_NOW(uint32_t, __address, kp_detail_updated(__seen, (uint32_t)__term, __kind))
}

/* Makes the updates of any of these bytes, and perhaps of their neighbours. */
KP_DETAIL_SELDOM void kp_detail_seldom_settle_bytes(kp_detail_updates *__table, uintptr_t __at,
                                                    uintptr_t __end) {
    for (__at &= -(uintptr_t)8; __at < __end; __at += 8) {
        const uintptr_t __tag = *kp_detail_tag(__table, __at);
        if (!__tag || (__tag ^ __at) >= KP_DETAIL_LINE) {
            __at |= KP_DETAIL_LINE - 8;
            continue;
        }
        const uint32_t __kind = __tag % KP_DETAIL_LINE;
        kp_detail_two_terms *__word = kp_detail_term_at(__table, __at);
        const uint64_t __terms = *__word, __waiting = __terms ^ kp_detail_no_terms(__kind);
        if (!__waiting)
            continue;
        *__word = kp_detail_no_terms(__kind);
        if (__kind & KP_DETAIL_IS_LONG || !(__waiting >> 32))
            kp_detail_update_now(__at, __terms, __kind);
        else if (!(uint32_t)__waiting)
            kp_detail_update_now(__at + 4, __terms >> 32, __kind);
        else /* two neighbours share one lock */
            KP_DETAIL_UPDATE_NOW(uint64_t, __at,
                                 kp_detail_updated(__seen >> 32, __terms >> 32, __kind) << 32 |
                                     (uint32_t)kp_detail_updated((uint32_t)__seen, (uint32_t)__terms, __kind))
    }
}

KP_INLINE void kp_detail_empty_updates(kp_detail_updates *__table) {
    __table->__low = __UINTPTR_MAX__;
    __table->__high = __table->__count = __table->__misses = 0;
}

KP_DETAIL_SELDOM void kp_detail_seldom_settle_lines(kp_detail_updates *__table) {
    for (uint32_t __n = 0; __n < __table->__count; __n++) {
        uintptr_t *__tag = &__table->__tags[__table->__taken[__n]];
        const uintptr_t __line = *__tag & -(uintptr_t)KP_DETAIL_LINE;
        /* A lock waits for its line, which another core mostly has. */
        if (__n + KP_DETAIL_LINES_AHEAD < __table->__count)
            __builtin_prefetch((void *)__table->__tags[__table->__taken[__n + KP_DETAIL_LINES_AHEAD]], 1);
        kp_detail_seldom_settle_bytes(__table, __line, __line + KP_DETAIL_LINE);
        *__tag = 0;
    }
    kp_detail_empty_updates(__table);
}

/* Whether the table takes this line. One that is in its place keeps it, since scattered updates would gain
 * nothing. */
KP_DETAIL_SELDOM bool kp_detail_seldom_take_line(kp_detail_updates *__table, uintptr_t __address,
                                                 uint64_t __term, uint32_t __kind) {
    const uintptr_t __line = __address & -(uintptr_t)KP_DETAIL_LINE;
    uintptr_t *__tag = kp_detail_tag(__table, __address);
    if (*__tag && ++__table->__misses == KP_DETAIL_MOST_MISSES)
        kp_detail_seldom_settle_lines(__table);
    if (*__tag) {
        /* Numbers of another kind may lie there. */
        if ((*__tag ^ __line) < KP_DETAIL_LINE)
            kp_detail_seldom_settle_bytes(__table, __address,
                                          __address + (__kind & KP_DETAIL_IS_LONG ? 8 : 4));
        kp_detail_update_now(__address, __term, __kind);
        return false;
    }
    *__tag = __line | __kind;
    __table->__taken[__table->__count++] = (uint16_t)(__tag - __table->__tags);
    __table->__low = kp_min(__table->__low, __line);
    __table->__high = kp_max(__table->__high, __line + KP_DETAIL_LINE);
    for (unsigned __n = 0; __n < KP_DETAIL_LINE / 8; __n++)
        ((kp_detail_two_terms *)kp_detail_term_at(__table, __line))[__n] = kp_detail_no_terms(__kind);
    return true;
}

/* kportcc takes the table's size from this parameter. */
KP_DETAIL_LOWERED void kp_detail_open_updates(kp_detail_updates __table[static 1]) {
    __builtin_memset(__table->__tags, 0, sizeof __table->__tags);
    kp_detail_empty_updates(__table);
}

KP_INLINE bool kp_detail_holds(kp_detail_updates *__table, uintptr_t __address, uint32_t __kind) {
    return *kp_detail_tag(__table, __address) == ((__address & -(uintptr_t)KP_DETAIL_LINE) | __kind);
}

KP_INLINE void kp_detail_hold_term(void *__held, uint32_t __n, uint64_t __term, uint32_t __kind) {
    uint64_t *__long = __held;
    uint32_t *__short = __held;
    if (__kind & KP_DETAIL_IS_LONG)
        __long[__n] = kp_detail_updated(__long[__n], __term, __kind);
    else
        __short[__n] = (uint32_t)kp_detail_updated(__short[__n], __term, __kind);
}

KP_DETAIL_LOWERED void kp_detail_update_late(kp_detail_updates *__table, void *__place, uint64_t __term,
                                             uint32_t __kind) {
    const uintptr_t __address = (uintptr_t)__place;
    if (__builtin_expect(kp_detail_holds(__table, __address, __kind), 1) ||
        kp_detail_seldom_take_line(__table, __address, __term, __kind))
        kp_detail_hold_term(kp_detail_term_at(__table, __address), 0, __term, __kind);
}

/* A term that changes nothing may be that of a lane which is off, so its place may not be there. */
KP_DETAIL_SELDOM void kp_detail_seldom_update_each(kp_detail_updates *__table, char *__place,
                                                   const void *__terms, uint32_t __count, uint32_t __kind) {
    const bool __is_long = __kind & KP_DETAIL_IS_LONG;
    const uint64_t __none = __is_long ? kp_detail_no_terms(__kind) : (uint32_t)kp_detail_no_terms(__kind);
    for (uint32_t __n = 0; __n < __count; __n++, __place += __is_long ? 8 : 4) {
        const uint64_t __term =
            __is_long ? ((const uint64_t *)__terms)[__n] : ((const uint32_t *)__terms)[__n];
        if (__term != __none)
            kp_detail_update_late(__table, __place, __term, __kind);
    }
}

/* For the lanes of a vector whose places lie in a row. They do so in the table too, unless they pass its end.
 */
KP_DETAIL_LOWERED void kp_detail_update_row(void *__place, const void *__restrict __terms, uint32_t __count,
                                            uint32_t __kind, kp_detail_updates *__table) {
    const uintptr_t __address = (uintptr_t)__place, __bytes = __count * (__kind & KP_DETAIL_IS_LONG ? 8 : 4);
    bool __is_held = __address % sizeof __table->__terms + __bytes <= sizeof __table->__terms &&
                     kp_detail_holds(__table, __address + __bytes - 1, __kind);
    for (uintptr_t __at = 0; __at < __bytes; __at += KP_DETAIL_LINE)
        __is_held &= kp_detail_holds(__table, __address + __at, __kind);
    if (!__is_held)
        kp_detail_seldom_update_each(__table, __place, __terms, __count, __kind);
    else
        for (uint32_t __n = 0; __n < __count; __n++)
            kp_detail_hold_term(kp_detail_term_at(__table, __address), __n,
                                __kind & KP_DETAIL_IS_LONG ? ((const uint64_t *)__terms)[__n]
                                                           : ((const uint32_t *)__terms)[__n],
                                __kind);
}

/* Before any other access. */
KP_DETAIL_LOWERED void kp_detail_mind_updates(kp_detail_updates *__table, void *__place, uint64_t __bytes) {
    const uintptr_t __address = (uintptr_t)__place;
    if (__builtin_expect((__address < __table->__high) & (__address + __bytes > __table->__low), 0))
        kp_detail_seldom_settle_bytes(__table, __address, __address + __bytes);
}

KP_DETAIL_LOWERED void kp_detail_settle_updates(kp_detail_updates *__table) {
    if (__table->__count)
        kp_detail_seldom_settle_lines(__table);
}

#endif
#endif
