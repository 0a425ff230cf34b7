/* Several blocks share a partition. Each first partitions a stripe. Then they exchange the high keys that lie
 * before the border with the low ones that lie after it. */
#ifndef KP_ALGORITHMS_KERNELS_QUICKSORT_STRIPES_H
#define KP_ALGORITHMS_KERNELS_QUICKSORT_STRIPES_H

#include "keys.h"

/* The last has the remainder too. */
KP_INLINE range stripe_of(range all, int stripes, int stripe) {
    kp_idx size = (all.end - all.first) / stripes, first = all.first + stripe * size;
    return (range){first, stripe == stripes - 1 ? all.end : first + size};
}

typedef struct striped_keys {
    range all;
    int stripes;
    const kp_idx *lows; /* in each */
    kp_idx border;
} striped_keys;

KP_INLINE range strays_in(striped_keys s, int stripe, bool are_low) {
    range own = stripe_of(s.all, s.stripes, stripe);
    kp_idx middle = own.first + s.lows[stripe];
    return are_low ? (range){kp_min(kp_max(own.first, s.border), middle), middle}
                   : (range){middle, kp_max(kp_min(own.end, s.border), middle)};
}

/* The neighbouring strays that come after the first `skipped`. */
KP_INLINE range strays_after(striped_keys s, kp_idx skipped, bool are_low) {
    for (int stripe = 0;; stripe++) {
        range run = strays_in(s, stripe, are_low);
        if (skipped < run.end - run.first)
            return (range){run.first + skipped, run.end};
        skipped -= run.end - run.first;
    }
}

KP_INLINE void exchange(key *restrict a, key *restrict b, kp_idx n) {
    for (kp_idx i = 0; i < n; i++) {
        key first = a[i];
        a[i] = b[i];
        b[i] = first;
    }
}

/* Does the `share` of one block, and returns the border. */
KP_INLINE kp_idx join_stripes(key *keys, range all, int stripes, const kp_idx *lows, int share) {
    striped_keys s = {all, stripes, lows, all.first};
    for (int stripe = 0; stripe < stripes; stripe++)
        s.border += lows[stripe];
    kp_idx strays = 0;
    for (int stripe = 0; stripe < stripes; stripe++) {
        range run = strays_in(s, stripe, true);
        strays += run.end - run.first;
    }
    for (range left = stripe_of((range){0, strays}, stripes, share); left.first < left.end;) {
        range low = strays_after(s, left.first, true), high = strays_after(s, left.first, false);
        kp_idx count = kp_min(left.end - left.first, kp_min(low.end - low.first, high.end - high.first));
        exchange(keys + low.first, keys + high.first, count);
        left.first += count;
    }
    return s.border;
}

#endif
