/* They are atomic on the host too, since streams run side by side. */
#include "card.h"
#include "lanes.h"

static uint64_t updated(uint64_t old, bool is_wide, atomic_kind kind, uint64_t value, uint64_t expected) {
    bool is_less = is_wide ? (s64)value < (s64)old : (s32)value < (s32)old;
    switch (kind) {
    case ATOMIC_ADD: return old + value;
    case ATOMIC_CAS: return old == expected ? value : old;
    case ATOMIC_SUB: return old - value;
    case ATOMIC_AND: return old & value;
    case ATOMIC_OR: return old | value;
    case ATOMIC_XOR: return old ^ value;
    case ATOMIC_SIGNED_MIN: return is_less ? value : old;
    case ATOMIC_SIGNED_MAX: return is_less ? old : value;
    case ATOMIC_MIN: return LEAST(old, value);
    case ATOMIC_MAX: return MOST(old, value);
    case ATOMIC_INC: return old >= value ? 0 : old + 1;
    case ATOMIC_DEC: return old == 0 || old > value ? value : old - 1;
    case ATOMIC_FLOAT_ADD:
        return is_wide ? from_f64(to_f64(old) + to_f64(value)) : from_f32(to_f32(old) + to_f32(value));
    case ATOMIC_FLUSHING_ADD: return from_flushed(to_flushed(old) + to_flushed(value));
    default: return value;
    }
}

uint64_t update_atomically(void *p, unsigned bytes, atomic_kind kind, uint64_t value, uint64_t expected) {
    if (bytes == 8) {
        u64 old = __atomic_load_n((u64 *)p, __ATOMIC_RELAXED);
        while (!__atomic_compare_exchange_n((u64 *)p, &old, updated(old, true, kind, value, expected), true,
                                            __ATOMIC_SEQ_CST, __ATOMIC_RELAXED)) {
        }
        return old;
    }
    u32 old = __atomic_load_n((u32 *)p, __ATOMIC_RELAXED);
    while (!__atomic_compare_exchange_n((u32 *)p, &old,
                                        (u32)updated(old, false, kind, (u32)value, (u32)expected), true,
                                        __ATOMIC_SEQ_CST, __ATOMIC_RELAXED)) {
    }
    return old;
}
