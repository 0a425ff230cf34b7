/* What the kernels for cuda and hip share. A block takes a tile of the array, and each of its warps a run of
 * that. */
#ifndef KP_ALGORITHMS_KERNELS_WARPS_H
#define KP_ALGORITHMS_KERNELS_WARPS_H

#include "packs.h"

enum { LEAST_LANES = 32 };

#define PEEK(p) _Generic(*(p), uint32_t: kp_peek32, uint64_t: kp_peek64)(p)
#define POST(p, v) __scoped_atomic_store_n(p, v, __ATOMIC_RELAXED, __MEMORY_SCOPE_DEVICE)

/* A loop over these waits for another block, and never for its own. kportcc leaves that to kport's functions.
 */
KP_INLINE uint32_t kp_peek32(const uint32_t *post) {
    return __scoped_atomic_load_n(post, __ATOMIC_RELAXED, __MEMORY_SCOPE_DEVICE);
}

KP_INLINE uint64_t kp_peek64(const uint64_t *post) {
    return __scoped_atomic_load_n(post, __ATOMIC_RELAXED, __MEMORY_SCOPE_DEVICE);
}

KP_INLINE int own_thread(kp_acc acc) {
    return (int)kp_index(acc, KP_BLOCK_THREADS).x;
}

KP_INLINE int own_warp(kp_acc acc) {
    return own_thread(acc) / kp_warp_size(acc);
}

/* Where a thread's `item`th of `items` lies in the tile. */
KP_INLINE int place_in_tile(kp_acc acc, int item, int items) {
    return (own_warp(acc) * items + item) * kp_warp_size(acc) + kp_warp_lane(acc);
}

KP_INLINE uint32_t count_lanes(uint64_t lanes) {
    return (uint32_t)__builtin_popcountll(lanes);
}

KP_INLINE uint32_t count_lanes_below(kp_acc acc, uint64_t lanes) {
    return kp_warp_size(acc) == 32 ? count_lanes((uint32_t)lanes & ((1U << kp_warp_lane(acc)) - 1))
                                   : count_lanes(lanes & ((UINT64_C(1) << kp_warp_lane(acc)) - 1));
}

/* Tiles go to blocks in the order in which they start. So a block that waits for an earlier tile waits for
 * one that is running. */
KP_INLINE kp_idx take_tile(kp_acc acc, uint32_t *tickets) {
    KP_SHARED(uint32_t, ticket, 1);
    if (kp_once_per_block(acc))
        *ticket = kp_atomic_add(acc, tickets, 1);
    kp_sync_block(acc);
    return *ticket;
}

#define DEFINE_WARP_SUMS(T)                                                                                  \
    typedef struct sums_of_##T {                                                                             \
        T before, all;                                                                                       \
    } sums_of_##T;                                                                                           \
    KP_INLINE sums_of_##T scan_lanes_##T(kp_acc acc, T v) {                                                  \
        FOR_ITEMS(step, 6) if (1 << step < kp_warp_size(acc)) {                                              \
            T below = kp_warp_shuffle_up(acc, v, 1 << step);                                                 \
            v = kp_warp_lane(acc) >= 1 << step ? below + v : v;                                              \
        }                                                                                                    \
        T before = kp_warp_shuffle_up(acc, v, 1);                                                            \
        return (sums_of_##T){kp_warp_lane(acc) ? before : 0,                                                 \
                             kp_warp_shuffle(acc, v, kp_warp_size(acc) - 1)};                                \
    }                                                                                                        \
    /* Each warp brings one value, and those of the first FRAME threads count. A barrier must part two       \
     * calls. */                                                                                             \
    KP_INLINE sums_of_##T scan_warps_##T(kp_acc acc, T v) {                                                  \
        KP_SHARED(T, brought, FRAME / LEAST_LANES);                                                          \
        if (kp_warp_lane(acc) == 0 && own_thread(acc) < FRAME)                                               \
            brought[own_warp(acc)] = v;                                                                      \
        kp_sync_block(acc);                                                                                  \
        sums_of_##T sums = {0, 0};                                                                           \
        FOR_ITEMS(warp, FRAME / LEAST_LANES) if (warp < FRAME / kp_warp_size(acc)) {                         \
            sums.before = warp == own_warp(acc) ? sums.all : sums.before;                                    \
            sums.all += brought[warp];                                                                       \
        }                                                                                                    \
        return sums;                                                                                         \
    }

DEFINE_WARP_SUMS(uint32_t)
DEFINE_WARP_SUMS(uint64_t)
DEFINE_WARP_SUMS(float)
DEFINE_WARP_SUMS(double)

#endif
