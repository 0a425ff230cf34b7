/* Sixteen bytes of an array, which a GPU moves with one instruction. */
#ifndef KP_ALGORITHMS_KERNELS_PACKS_H
#define KP_ALGORITHMS_KERNELS_PACKS_H

#include "parts.h"

#define IN_PACK(T) (PACK_BYTES / (int)sizeof(T))

/* Whether `count` elements from `p` on are there, and can go as packs. */
KP_INLINE bool holds_packs(const void *p, kp_idx left, kp_idx count) {
    return left >= count && (uintptr_t)p % PACK_BYTES == 0;
}

/* These take the pack at `p`, of which only `left` elements may exist. The others read as `filler`. */
#define DEFINE_PACKS(T)                                                                                      \
    typedef T pack_of_##T __attribute__((ext_vector_type(IN_PACK(T)), may_alias));                           \
    KP_INLINE pack_of_##T load_some_##T(const T *p, kp_idx left, T filler) {                                 \
        pack_of_##T pack;                                                                                    \
        FOR_ITEMS(i, IN_PACK(T)) pack[i] = i < left ? p[i] : filler;                                         \
        return pack;                                                                                         \
    }                                                                                                        \
    KP_INLINE void store_some_##T(T *p, kp_idx left, pack_of_##T pack) {                                     \
        FOR_ITEMS(i, IN_PACK(T)) if (i < left) p[i] = pack[i];                                               \
    }

DEFINE_PACKS(uint32_t)
DEFINE_PACKS(uint64_t)
DEFINE_PACKS(float)
DEFINE_PACKS(double)

/* Runs the statement on each `value` of a part, with several packs on their way at once. No thread's order
 * depends on the array's alignment. */
#define FOR_PACKED(value, T, acc, from, own, ...)                                                            \
    do {                                                                                                     \
        enum { AT_ONCE = 4 };                                                                                \
        const kp_idx stride = kp_extent(acc, KP_BLOCK_THREADS).x * IN_PACK(T);                               \
        kp_idx at = (own).first + kp_index(acc, KP_BLOCK_THREADS).x * IN_PACK(T);                            \
        for (; holds_packs((from) + at, (own).end - at, (AT_ONCE - 1) * stride + IN_PACK(T));                \
             at += AT_ONCE * stride) {                                                                       \
            pack_of_##T packs[AT_ONCE];                                                                      \
            FOR_ITEMS(row, AT_ONCE) packs[row] = *(const pack_of_##T *)((from) + at + row * stride);         \
            FOR_ITEMS(item, AT_ONCE * IN_PACK(T)) {                                                          \
                T value = packs[item / IN_PACK(T)][item % IN_PACK(T)];                                       \
                __VA_ARGS__;                                                                                 \
            }                                                                                                \
        }                                                                                                    \
        for (; at < (own).end; at += stride) {                                                               \
            pack_of_##T pack = holds_packs((from) + at, (own).end - at, IN_PACK(T))                          \
                                   ? *(const pack_of_##T *)((from) + at)                                     \
                                   : load_some_##T((from) + at, (own).end - at, 0);                          \
            FOR_ITEMS(item, IN_PACK(T)) if (at + item < (own).end) {                                         \
                T value = pack[item];                                                                        \
                __VA_ARGS__;                                                                                 \
            }                                                                                                \
        }                                                                                                    \
    } while (0)

#endif
