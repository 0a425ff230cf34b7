/* Sorts keys on one thread. */
#ifndef KP_ALGORITHMS_KERNELS_QUICKSORT_ALONE_H
#define KP_ALGORITHMS_KERNELS_QUICKSORT_ALONE_H

#include "bounds.h"
#include "partition.h"

/* A split is lopsided if the smaller side has under one key in this many. */
enum { LOPSIDED = 32 };

typedef struct piece {
    kp_idx first, n;
    bool was_sampled_badly;
} piece;

/* After a lopsided split the next one halves the span of the keys, so no input takes quadratic time. There
 * are at least NETWORK_KEYS keys, or as many as some network takes. */
KP_INLINE void sort_pieces(key *keys, kp_idx n, ranking by) {
    piece waiting[64]; /* the smaller side goes first, so each comes from at most half as many as the last */
    waiting[0] = (piece){0, n, false};
    for (int count = 1; count;) {
        piece p = waiting[--count];
        key bound;
        while (p.n > NETWORK_KEYS &&
               (p.was_sampled_badly ? find_bound_between_extremes(keys + p.first, p.n, by, &bound)
                                    : find_bound_by_sample(keys + p.first, p.n, by, 0, &bound))) {
            kp_idx lows = partition_below(keys + p.first, p.n, bound, by), fewer = kp_min(lows, p.n - lows);
            waiting[count++] = (piece){p.first + (fewer == lows ? lows : 0), p.n - fewer,
                                       !p.was_sampled_badly && fewer < p.n / LOPSIDED};
            p = (piece){p.first + (fewer == lows ? 0 : lows), fewer, false};
        }
        /* Neighbours fill the network up. They are all lower or all higher, so each stays in its piece. */
        kp_idx size = network_size(p.n);
        if (p.n > 1 && p.n <= NETWORK_KEYS)
            sort_by_network(keys + kp_min(p.first, n - size), size, by);
    }
}

KP_INLINE void sort_alone(key *keys, kp_idx n, ranking by) {
    key padded[NETWORK_KEYS];
    bool is_padded = n < NETWORK_KEYS;
    for (kp_idx i = 0; is_padded && i < NETWORK_KEYS; i++)
        padded[i] = i < n ? keys[i] : RANKED(GREATEST_KEY, by);
    sort_pieces(is_padded ? padded : keys, is_padded ? network_size(n) : n, by);
    if (is_padded)
        __builtin_memcpy(keys, padded, (size_t)n * sizeof(key));
}

#endif
