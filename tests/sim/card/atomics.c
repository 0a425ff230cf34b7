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
    case ATOMIC_HALVES_ADD:
        return from_f16(to_f16(old) + to_f16(value)) | from_f16(to_f16(old >> 16) + to_f16(value >> 16))
                                                           << 16;
    default: return value;
    }
}

#define UPDATE_AS(T)                                                                                         \
    if (bytes == sizeof(T)) {                                                                                \
        T old = __atomic_load_n((T *)p, __ATOMIC_RELAXED);                                                   \
        while (!__atomic_compare_exchange_n((T *)p, &old,                                                    \
                                            (T)updated(old, bytes == 8, kind, (T)value, (T)expected), true,  \
                                            __ATOMIC_SEQ_CST, __ATOMIC_RELAXED)) {                           \
        }                                                                                                    \
        return old;                                                                                          \
    }

uint64_t update_atomically(void *p, unsigned bytes, atomic_kind kind, uint64_t value, uint64_t expected) {
    UPDATE_AS(u16)
    UPDATE_AS(u32)
    UPDATE_AS(u64)
    fault(BAD_INSTRUCTION, "an atomic on %u bytes", bytes);
}
