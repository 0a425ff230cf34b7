/* A block's part of an array, and keys. */
#ifndef KP_ALGORITHMS_KERNELS_PARTS_H
#define KP_ALGORITHMS_KERNELS_PARTS_H

#include "../types.h"

#include <kport/kernel.h>

KP_INLINE kp_idx part_number(kp_acc acc) {
    return kp_index(acc, KP_GRID_BLOCKS).x;
}

KP_INLINE range own_range(kp_acc acc, partition parts) {
    kp_idx first = part_number(acc) * parts.size;
    return (range){first, kp_min(first + parts.size, parts.n)};
}

/* Neighbouring threads take neighbouring indices. A block of one thread gets one plain loop. */
#define FOR_BLOCK(i, acc, first, end)                                                                        \
    for (kp_idx i = (first) + kp_index(acc, KP_BLOCK_THREADS).x; i < (end);                                  \
         i += kp_extent(acc, KP_BLOCK_THREADS).x)

#define UNROLLED _Pragma("clang loop unroll(full)")
#define FOR_ITEMS(item, count) UNROLLED for (int item = 0; item < (count); item++)

/* Elements of 4 or 8 bytes. */
KP_INLINE uint64_t load(const void *array, kp_idx i, int bytes) {
    return bytes == 4 ? ((const uint32_t *)array)[i] : ((const uint64_t *)array)[i];
}

KP_INLINE void store(void *array, uint64_t i, uint64_t bits, int bytes) {
    if (bytes == 4)
        ((uint32_t *)array)[i] = (uint32_t)bits;
    else
        ((uint64_t *)array)[i] = bits;
}

#define DEFINE_KEYS(U, S)                                                                                    \
    KP_INLINE U flip_negative_##U(U bits, key_order order) {                                                 \
        return (S)bits < 0 ? bits ^ (U)order.flip_if_negative : bits;                                        \
    }                                                                                                        \
    KP_INLINE U key_of_##U(U bits, key_order order) {                                                        \
        U key = flip_negative_##U(bits == (U)order.same_as_zero ? 0 : bits, order) ^ (U)order.flip;          \
        return (bits & (U) - 1 / 2) > (U)order.most_magnitude ? (U) - 1 : key;                               \
    }                                                                                                        \
    /* For a minimum. The NaNs lie at both ends of the order. One subtraction wraps those at the bottom      \
     * round to the top, which is cheaper than testing for them. */                                          \
    KP_INLINE U nans_below_##U(key_order order) {                                                            \
        return (U)(order.flip_if_negative & ~order.most_magnitude);                                          \
    }                                                                                                        \
    KP_INLINE U rank_of_##U(U bits, key_order order, U nans_below) {                                         \
        return (flip_negative_##U(bits, order) ^ (U)order.flip) - nans_below;                                \
    }                                                                                                        \
    KP_INLINE U with_rank_##U(U rank, key_order order, U nans_below) {                                       \
        return flip_negative_##U((rank + nans_below) ^ (U)order.flip, order);                                \
    }

DEFINE_KEYS(uint32_t, int32_t)
DEFINE_KEYS(uint64_t, int64_t)

#endif
