/* The table in which a host entry gathers atomic adds, by cache lines. A locked add costs as much as twenty
 * plain ones, and far more where workers share its line. kportcc's put_off_adds calls these. */
#ifndef KPORT_KERNEL_TARGET_LATE_ADDS_H
#define KPORT_KERNEL_TARGET_LATE_ADDS_H

#include <kport/kernel/lowered.h>

#ifndef KP_DETAIL_CHECKED

enum {
    KP_DETAIL_LINE = 64,
    KP_DETAIL_LINES = 512,
    KP_DETAIL_MOST_MISSES = 8 * KP_DETAIL_LINES, /* then the adds have moved on, and the table starts anew */
    /* The bits of a kind of number. */
    KP_DETAIL_IS_LONG = 1,
    KP_DETAIL_IS_REAL = 2
};

typedef struct kp_detail_adds {
    unsigned char __sums[KP_DETAIL_LINES * KP_DETAIL_LINE];
    uintptr_t __tags[KP_DETAIL_LINES]; /* a line's address and its kind, or 0 */
    uintptr_t __low, __high;           /* of all those lines */
    uint32_t __count, __misses;
    uint16_t __taken[KP_DETAIL_LINES];
} kp_detail_adds;

typedef uint64_t __attribute__((__may_alias__)) kp_detail_two_sums;

/* kportcc would inline these if their names started with kp_. */
#define KP_DETAIL_SELDOM static __attribute__((__noinline__, __nodebug__))

KP_INLINE uintptr_t *kp_detail_tag(kp_detail_adds *__table, uintptr_t __address) {
    return &__table->__tags[__address / KP_DETAIL_LINE % KP_DETAIL_LINES];
}

KP_INLINE void *kp_detail_sum_at(kp_detail_adds *__table, uintptr_t __address) {
    return &__table->__sums[__address % sizeof __table->__sums];
}

/* Eight bytes of sums that change nothing. For floats those are -0. */
KP_INLINE uint64_t kp_detail_no_sums(uint32_t __kind) {
    return !(__kind & KP_DETAIL_IS_REAL) ? 0
           : __kind & KP_DETAIL_IS_LONG  ? UINT64_C(1) << 63
                                         : UINT64_C(0x8000000080000000);
}

KP_INLINE uint64_t kp_detail_sum_of(uint64_t __a, uint64_t __b, uint32_t __kind) {
    if (!(__kind & KP_DETAIL_IS_REAL))
        return __a + __b;
    if (__kind & KP_DETAIL_IS_LONG)
        return __builtin_bit_cast(uint64_t,
                                  __builtin_bit_cast(double, __a) + __builtin_bit_cast(double, __b));
    return __builtin_bit_cast(uint32_t, __builtin_bit_cast(float, (uint32_t)__a) +
                                            __builtin_bit_cast(float, (uint32_t)__b));
}

#define KP_DETAIL_ADD_NOW(T, p, term, kind)                                                                  \
    for (T __seen = __atomic_load_n(p, __ATOMIC_RELAXED);                                                    \
         !__atomic_compare_exchange_n(p, &__seen, (T)kp_detail_sum_of(__seen, term, kind), true,             \
                                      __ATOMIC_RELAXED, __ATOMIC_RELAXED);) {                                \
    }

KP_INLINE void kp_detail_add_now(uintptr_t __address, uint64_t __term, uint32_t __kind) {
    if (__kind == 0)
        __atomic_fetch_add((uint32_t *)__address, (uint32_t)__term, __ATOMIC_RELAXED);
    else if (__kind == KP_DETAIL_IS_LONG)
        __atomic_fetch_add((uint64_t *)__address, __term, __ATOMIC_RELAXED);
    else if (__kind & KP_DETAIL_IS_LONG)
        KP_DETAIL_ADD_NOW(uint64_t, (uint64_t *)__address, __term, __kind)
    else
        KP_DETAIL_ADD_NOW(uint32_t, (uint32_t *)__address, __term, __kind)
}

/* Two neighbours of 32 bits share one lock. */
KP_INLINE void kp_detail_add_pair(uint64_t *__place, uint64_t __terms, uint32_t __kind) {
    for (uint64_t __seen = __atomic_load_n(__place, __ATOMIC_RELAXED);
         !__atomic_compare_exchange_n(__place, &__seen,
                                      kp_detail_sum_of(__seen >> 32, __terms >> 32, __kind) << 32 |
                                          (uint32_t)kp_detail_sum_of(__seen, __terms, __kind),
                                      true, __ATOMIC_RELAXED, __ATOMIC_RELAXED);) {
    }
}

/* Makes the adds to any of these bytes, and perhaps to their neighbours. */
KP_DETAIL_SELDOM void __kport_settle_bytes(kp_detail_adds *__table, uintptr_t __at, uintptr_t __end) {
    for (__at &= -(uintptr_t)8; __at < __end; __at += 8) {
        const uintptr_t __tag = *kp_detail_tag(__table, __at);
        if (!__tag || (__tag ^ __at) >= KP_DETAIL_LINE) {
            __at |= KP_DETAIL_LINE - 8;
            continue;
        }
        const uint32_t __kind = __tag % KP_DETAIL_LINE;
        kp_detail_two_sums *__word = kp_detail_sum_at(__table, __at);
        const uint64_t __sums = *__word, __waiting = __sums ^ kp_detail_no_sums(__kind);
        if (!__waiting)
            continue;
        *__word = kp_detail_no_sums(__kind);
        if (__kind & KP_DETAIL_IS_LONG || !(__waiting >> 32))
            kp_detail_add_now(__at, __sums, __kind);
        else if (!(uint32_t)__waiting)
            kp_detail_add_now(__at + 4, __sums >> 32, __kind);
        else
            kp_detail_add_pair((uint64_t *)__at, __sums, __kind);
    }
}

KP_INLINE void kp_detail_empty_adds(kp_detail_adds *__table) {
    __table->__low = __UINTPTR_MAX__;
    __table->__high = __table->__count = __table->__misses = 0;
}

KP_DETAIL_SELDOM void __kport_settle_lines(kp_detail_adds *__table) {
    for (uint32_t __n = 0; __n < __table->__count; __n++) {
        uintptr_t *__tag = &__table->__tags[__table->__taken[__n]];
        const uintptr_t __line = *__tag & -(uintptr_t)KP_DETAIL_LINE;
        __kport_settle_bytes(__table, __line, __line + KP_DETAIL_LINE);
        *__tag = 0;
    }
    kp_detail_empty_adds(__table);
}

/* Whether the table takes this line. One that is in its place keeps it, since scattered adds would gain
 * nothing. */
KP_DETAIL_SELDOM bool __kport_take_line(kp_detail_adds *__table, uintptr_t __address, uint64_t __term,
                                        uint32_t __kind) {
    const uintptr_t __line = __address & -(uintptr_t)KP_DETAIL_LINE;
    uintptr_t *__tag = kp_detail_tag(__table, __address);
    if (*__tag && ++__table->__misses == KP_DETAIL_MOST_MISSES)
        __kport_settle_lines(__table);
    if (*__tag) {
        /* Numbers of another kind may lie there. */
        if ((*__tag ^ __line) < KP_DETAIL_LINE)
            __kport_settle_bytes(__table, __address, __address + (__kind & KP_DETAIL_IS_LONG ? 8 : 4));
        kp_detail_add_now(__address, __term, __kind);
        return false;
    }
    *__tag = __line | __kind;
    __table->__taken[__table->__count++] = (uint16_t)(__tag - __table->__tags);
    __table->__low = kp_min(__table->__low, __line);
    __table->__high = kp_max(__table->__high, __line + KP_DETAIL_LINE);
    for (unsigned __n = 0; __n < KP_DETAIL_LINE / 8; __n++)
        ((kp_detail_two_sums *)kp_detail_sum_at(__table, __line))[__n] = kp_detail_no_sums(__kind);
    return true;
}

/* kportcc takes the table's size from this parameter. */
KP_DETAIL_LOWERED void kp_detail_open_adds(kp_detail_adds __table[static 1]) {
    __builtin_memset(__table->__tags, 0, sizeof __table->__tags);
    kp_detail_empty_adds(__table);
}

KP_DETAIL_LOWERED void kp_detail_add_late(kp_detail_adds *__table, void *__place, uint64_t __term,
                                          uint32_t __kind) {
    const uintptr_t __address = (uintptr_t)__place;
    if (__builtin_expect(
            *kp_detail_tag(__table, __address) != ((__address & -(uintptr_t)KP_DETAIL_LINE) | __kind), 0) &&
        !__kport_take_line(__table, __address, __term, __kind))
        return;
    uint64_t *__long = kp_detail_sum_at(__table, __address);
    uint32_t *__short = kp_detail_sum_at(__table, __address);
    if (__kind & KP_DETAIL_IS_LONG)
        *__long = kp_detail_sum_of(*__long, __term, __kind);
    else
        *__short = (uint32_t)kp_detail_sum_of(*__short, __term, __kind);
}

/* Before any other access. */
KP_DETAIL_LOWERED void kp_detail_mind_adds(kp_detail_adds *__table, void *__place, uint64_t __bytes) {
    const uintptr_t __address = (uintptr_t)__place;
    if (__builtin_expect((__address < __table->__high) & (__address + __bytes > __table->__low), 0))
        __kport_settle_bytes(__table, __address, __address + __bytes);
}

KP_DETAIL_LOWERED void kp_detail_settle_adds(kp_detail_adds *__table) {
    if (__table->__count)
        __kport_settle_lines(__table);
}

#endif
#endif
