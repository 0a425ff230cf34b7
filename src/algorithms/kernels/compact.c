/* Each block counts what its part keeps, and then copies that to where the parts before it end. */
#include "parts.h"

enum { TILE = 7 * FRAME };

KP_KERNEL void count_kept(kp_acc acc, partition parts, uint64_t *counts, const uint8_t *keep) {
    range own = own_range(acc, parts);
    uint32_t count = 0;
    FOR_BLOCK(i, acc, own.first, own.end)
        count += keep[i] != 0;
    count = kp_block_sum(acc, count);
    if (kp_once_per_block(acc))
        counts[part_number(acc)] = count;
}

#define DEFINE_COPY(U)                                                                                       \
    KP_KERNEL void copy_kept_##U(kp_acc acc, partition parts, U *restrict to, const U *restrict from,        \
                                 const uint8_t *restrict keep, const uint64_t *restrict ends) {              \
        range own = own_range(acc, parts);                                                                   \
        uint64_t at = part_number(acc) ? ends[part_number(acc) - 1] : 0;                                     \
        KP_SHARED(uint32_t, ranks, TILE);                                                                    \
        for (kp_idx first = own.first; first < own.end; first += TILE) {                                     \
            kp_idx count = kp_min(own.end - first, (kp_idx)TILE);                                            \
            FOR_BLOCK(i, acc, 0, count)                                                                      \
                ranks[i] = keep[first + i] != 0;                                                             \
            uint32_t kept = kp_block_scan_exclusive(acc, ranks, ranks, count);                               \
            FOR_BLOCK(i, acc, 0, count)                                                                      \
                if (keep[first + i])                                                                         \
                    to[at + ranks[i]] = from[first + i];                                                     \
            at += kept;                                                                                      \
        }                                                                                                    \
    }

DEFINE_COPY(uint32_t)
DEFINE_COPY(uint64_t)
