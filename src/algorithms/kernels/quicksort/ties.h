/* Partitions are not stable, which shows only where equal keys have different bits: in zeros and NaNs. So
 * each stripe sets those aside first, in their order, and they are put back into the sorted keys. */
#ifndef KP_ALGORITHMS_KERNELS_QUICKSORT_TIES_H
#define KP_ALGORITHMS_KERNELS_QUICKSORT_TIES_H

#include "gather.h"

/* Copies the keys with a magnitude from `least` to `most`, and counts them. It may write all the `room`. */
KP_INLINE kp_idx copy_magnitudes(key *restrict to, kp_idx room, const key *restrict keys, kp_idx n, key least,
                                 key most) {
    kp_idx copied = 0, i = 0;
    for (kp_idx chosen; i + LANES <= n && copied + LANES <= room; i += LANES, copied += chosen) {
        vector some = vector_at(keys + i), magnitudes = some & GREATEST_KEY;
        some = gather(some, magnitudes >= least & magnitudes <= most, &chosen);
        WRITE(to + copied, some);
    }
    for (; i < n; i++)
        if ((keys[i] & GREATEST_KEY) >= least && (keys[i] & GREATEST_KEY) <= most)
            to[copied++] = keys[i];
    return copied;
}

/* Each NaN leaves the greatest key in its place. */
KP_INLINE stripe_ties set_ties_aside(key *restrict aside, key *restrict keys, kp_idx n, key infinity) {
    key zeros = 0, negative_zeros = 0, nans = 0;
    for (kp_idx i = 0; i < n; i++) {
        zeros += !keys[i];
        negative_zeros += keys[i] == SIGN_BIT;
        nans += (keys[i] & GREATEST_KEY) > infinity;
    }
    stripe_ties found = {zeros + negative_zeros, 0, nans};
    if (negative_zeros)
        found.zeros_aside = copy_magnitudes(aside, n, keys, n, 0, 0);
    if (nans) {
        copy_magnitudes(aside + found.zeros_aside, n - found.zeros_aside, keys, n, infinity + 1,
                        GREATEST_KEY);
        for (kp_idx i = 0; i < n; i++)
            keys[i] = (keys[i] & GREATEST_KEY) > infinity ? GREATEST_KEY : keys[i];
    }
    return found;
}

KP_INLINE kp_idx count_below_zero(const key *sorted, kp_idx n) {
    kp_idx first = 0;
    while (first < n) {
        kp_idx middle = first + (n - first) / 2;
        if (sorted[middle] < 0 && sorted[middle] != SIGN_BIT)
            first = middle + 1;
        else
            n = middle;
    }
    return first;
}

/* Each stripe's ties lie at its own start in `aside`. */
KP_INLINE void put_ties_back(key *restrict sorted, const key *restrict aside, kp_idx n, int stripes,
                             const stripe_ties *ties) {
    key *nans = sorted + n;
    bool has_negative_zero = false;
    for (int stripe = 0; stripe < stripes; stripe++) {
        nans -= ties[stripe].nans;
        has_negative_zero |= ties[stripe].zeros_aside != 0;
    }
    key *zeros = sorted + (has_negative_zero ? count_below_zero(sorted, n) : 0);
    for (const stripe_ties *own = ties; own < ties + stripes; own++, aside += n / stripes) {
        if (own->zeros_aside)
            __builtin_memcpy(zeros, aside, (size_t)own->zeros * sizeof(key));
        else if (has_negative_zero)
            __builtin_memset(zeros, 0, (size_t)own->zeros * sizeof(key));
        __builtin_memcpy(nans, aside + own->zeros_aside, (size_t)own->nans * sizeof(key));
        zeros += own->zeros;
        nans += own->nans;
    }
}

#endif
