/* Sorts keys that have only a few values by counting those. */
#ifndef KP_ALGORITHMS_KERNELS_QUICKSORT_TALLY_H
#define KP_ALGORITHMS_KERNELS_QUICKSORT_TALLY_H

#include "keys.h"

/* A stretch stays in the nearest cache while each value is looked for. */
enum { MOST_TALLIED = 8, STRETCH_KEYS = 8192 / sizeof(key) };

KP_INLINE kp_idx count_of(key value, const key *keys, kp_idx n) {
    key count = 0;
    for (kp_idx i = 0; i < n; i++)
        count += keys[i] == value;
    return count;
}

/* The `ranks` rise. Returns `n`, or else changes nothing, and returns the start of the first stretch in which
 * a key has none of them. */
KP_INLINE kp_idx sort_by_tally(key *keys, kp_idx n, const key *ranks, int rank_count, ranking by) {
    kp_idx tallies[MOST_TALLIED] = {0};
    for (kp_idx first = 0; first < n; first += STRETCH_KEYS) {
        kp_idx length = kp_min(n - first, (kp_idx)STRETCH_KEYS), unknown = length;
        for (int r = 0; r < rank_count; r++) {
            kp_idx count = count_of(RANKED(ranks[r], by), keys + first, length);
            tallies[r] += count;
            unknown -= count;
        }
        if (unknown)
            return first;
    }
    for (int r = 0; rank_count > 1 && r < rank_count; keys += tallies[r++]) {
        key value = RANKED(ranks[r], by);
        for (kp_idx i = 0; i < tallies[r]; i++)
            keys[i] = value;
    }
    return n;
}

#endif
