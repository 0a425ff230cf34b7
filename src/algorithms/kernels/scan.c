/* Prefix sums of each part, which start from the sum of the parts before it. */
#include "parts.h"

/* An odd run for each thread keeps them on different banks of shared memory. */
enum { TILE = 7 * FRAME };

#define DEFINE_SCAN(T)                                                                                       \
    KP_KERNEL void scan_##T(kp_acc acc, partition parts, T *to, const T *from, const T *carries,             \
                            bool is_inclusive) {                                                             \
        range own = own_range(acc, parts);                                                                   \
        T carry = carries ? carries[part_number(acc)] : 0;                                                   \
        KP_SHARED(T, tile, 1 + TILE);                                                                        \
        if (kp_once_per_block(acc))                                                                          \
            tile[0] = 0;                                                                                     \
        for (kp_idx first = own.first; first < own.end; first += TILE) {                                     \
            kp_idx count = kp_min(own.end - first, (kp_idx)TILE);                                            \
            FOR_BLOCK(i, acc, 0, count)                                                                      \
                tile[1 + i] = from[first + i];                                                               \
            T sum = kp_block_scan_inclusive(acc, tile + 1, tile + 1, count);                                 \
            FOR_BLOCK(i, acc, 0, count)                                                                      \
                to[first + i] = carry + tile[i + is_inclusive];                                              \
            carry += sum;                                                                                    \
            kp_sync_block(acc);                                                                              \
        }                                                                                                    \
    }                                                                                                        \
    /* One block. `carries[0]` has the sum so far, unless this is the start, and the parts' sums follow. */  \
    KP_KERNEL void carry_##T(kp_acc acc, partition parts, T *carries, bool is_start) {                       \
        if (is_start && kp_once_per_block(acc))                                                              \
            carries[0] = 0;                                                                                  \
        kp_block_scan_inclusive(acc, carries, carries, parts.count + 1);                                     \
    }

DEFINE_SCAN(uint32_t)
DEFINE_SCAN(uint64_t)
DEFINE_SCAN(float)
DEFINE_SCAN(double)
