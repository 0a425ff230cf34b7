/* Chooses the rank by which to partition more keys than a network takes. Some key is below it, and some is
 * not.
 */
#ifndef KP_ALGORITHMS_KERNELS_QUICKSORT_BOUNDS_H
#define KP_ALGORITHMS_KERNELS_QUICKSORT_BOUNDS_H

#include "network.h"
#include "tally.h"

enum { SAMPLES = 64, SAMPLED_FROM = 64 * SAMPLES };

typedef struct sample {
    key median;
    bool is_median_low; /* keys that equal it go to the side that has fewer */
    int distinct_count; /* 0 if there are too many to tally */
    key distinct[MOST_TALLIED + 1];
} sample;

KP_INLINE key median_of(key a, key b, key c) {
    return kp_max(kp_min(a, b), kp_min(kp_max(a, b), c));
}

KP_INLINE void sample_nine(sample *out, const key *keys, kp_idx n, ranking by) {
    key ranks[9], least = GREATEST_KEY, greatest = SIGN_BIT;
    FOR_ITEMS(i, 9) {
        ranks[i] = RANKED(keys[(n >> 4) + i * (n * 7 >> 6)], by);
        least = kp_min(least, ranks[i]);
        greatest = kp_max(greatest, ranks[i]);
    }
    out->median = median_of(median_of(ranks[0], ranks[3], ranks[6]), median_of(ranks[1], ranks[4], ranks[7]),
                            median_of(ranks[2], ranks[5], ranks[8]));
    out->is_median_low = out->median < greatest;
    out->distinct[0] = least;
    out->distinct_count = least == greatest;
}

/* One key from each stretch, at places that follow no period which the keys may have. */
KP_INLINE void sample_many(sample *out, const key *keys, kp_idx n, ranking by) {
    key ranks[SAMPLES];
    uint64_t stretch = (uint64_t)n / SAMPLES, reach = kp_min(stretch, (uint64_t)UINT32_MAX);
    uint32_t random = (uint32_t)n;
    for (uint64_t i = 0; i < SAMPLES; i++) {
        random = random * 1664525 + 1013904223;
        ranks[i] = RANKED(keys[i * stretch + (random * reach >> 32)], by);
    }
    sort_rows(ranks, SAMPLES / LANES, (ranking){0, 0});
    out->median = ranks[SAMPLES / 2];
    key surplus_above = 0;
    for (int i = 0; i < SAMPLES; i++)
        surplus_above += (ranks[i] > out->median) - (ranks[i] < out->median);
    out->is_median_low = surplus_above >= 0;
    int count = 0;
    for (int i = 0; i < SAMPLES && count <= MOST_TALLIED; i++) {
        out->distinct[count] = ranks[i];
        count += !i || ranks[i] != ranks[i - 1];
    }
    out->distinct_count = count <= MOST_TALLIED ? count : 0;
}

KP_INLINE bool has_tie(const sample *s, key infinity, ranking by) {
    bool found = false;
    for (int i = 0; i < s->distinct_count; i++)
        found |= is_nan_or_negative_zero(RANKED(s->distinct[i], by), infinity);
    return found;
}

/* False if there is nothing left to do, since a tally could sort the keys. While ties are still among them,
 * `infinity` is not 0, and the bound may leave a side empty. */
KP_INLINE bool find_bound_by_sample(key *keys, kp_idx n, ranking by, key infinity, key *out_bound) {
    sample s;
    if (n < SAMPLED_FROM)
        sample_nine(&s, keys, n, by);
    else
        sample_many(&s, keys, n, by);
    if (s.distinct_count && !(infinity && has_tie(&s, infinity, by))) {
        kp_idx known = sort_by_tally(keys, n, s.distinct, s.distinct_count, by);
        if (known == n)
            return false;
        if (s.distinct_count == 1) {
            while (RANKED(keys[known], by) == s.median)
                known++;
            s.is_median_low = RANKED(keys[known], by) > s.median;
        }
    }
    *out_bound = s.median + (s.is_median_low && s.median < GREATEST_KEY);
    return true;
}

/* False if all keys are equal. No key can meet this more often than it has bits. */
KP_INLINE bool find_bound_between_extremes(const key *keys, kp_idx n, ranking by, key *out_bound) {
    key least = GREATEST_KEY, greatest = SIGN_BIT;
    for (kp_idx i = 0; i < n; i++) {
        least = kp_min(least, RANKED(keys[i], by));
        greatest = kp_max(greatest, RANKED(keys[i], by));
    }
    *out_bound = greatest - (key)(((uint64_t)greatest - (uint64_t)least) / 2);
    return least < greatest;
}

#endif
