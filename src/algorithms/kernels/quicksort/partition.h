/* Partitions keys in place. Some vectors from both ends wait in registers, which leaves room to write each
 * other one whole at both ends. What does not belong there is overwritten later. */
#ifndef KP_ALGORITHMS_KERNELS_QUICKSORT_PARTITION_H
#define KP_ALGORITHMS_KERNELS_QUICKSORT_PARTITION_H

#include "gather.h"

enum { BATCH_VECTORS = 4, BATCH_KEYS = BATCH_VECTORS * LANES };

typedef struct cursors {
    key *low_end, *unread, *unread_end, *high;
    key flip, bound; /* a key is low if it is below `bound`, once it is flipped */
} cursors;

KP_INLINE void place_first(cursors *c, vector keys, vector is_wanted, kp_idx wanted) {
    kp_idx lows;
    keys = gather(keys, ((keys ^ c->flip) < c->bound) & is_wanted, &lows);
    WRITE(c->low_end, keys);
    WRITE(c->high - LANES, keys);
    c->low_end += lows;
    c->high += lows - wanted;
}

KP_INLINE void place(cursors *c, vector keys) {
    place_first(c, keys, -1, LANES);
}

/* Takes from the end with less room, so that both have enough. */
KP_INLINE const key *take(cursors *c, kp_idx count) {
    kp_idx at_front = count & -(kp_idx)(c->unread - c->low_end <= c->high - c->unread_end);
    c->unread += at_front;
    c->unread_end -= count - at_front;
    return __builtin_unpredictable(at_front) ? c->unread - count : c->unread_end;
}

/* Brings the keys that rank below `bound` to the front, and counts them. It needs over two batches. */
KP_INLINE kp_idx partition_below(key *keys, kp_idx n, key bound, ranking by) {
    /* A key of the other sign compares rightly with the bound however its lower bits are flipped. */
    key flip = by.flip ^ (bound < 0 ? by.flip_if_negative : 0);
    cursors c = {keys, keys + BATCH_KEYS, keys + n - BATCH_KEYS, keys + n, flip, bound};
    vector batch[BATCH_VECTORS], last[BATCH_VECTORS], lane_numbers;
    FOR_ITEMS(i, BATCH_VECTORS) {
        batch[i] = nth_vector(keys, i);
        last[i] = nth_vector(c.unread_end, i);
    }
    FOR_ITEMS(i, LANES) lane_numbers[i] = i;
    kp_idx odd_keys = n & (LANES - 1);
    place_first(&c, vector_at(c.unread), lane_numbers < (key)odd_keys, odd_keys);
    c.unread += odd_keys;
    for (kp_idx left = n & (BATCH_KEYS - LANES); left; left -= LANES)
        place(&c, vector_at(take(&c, LANES)));
    /* Each batch is read a round early, so that choosing its end does not wait for the one before. */
    while (c.unread < c.unread_end) {
        const key *from = take(&c, BATCH_KEYS);
        vector next[BATCH_VECTORS];
        FOR_ITEMS(i, BATCH_VECTORS) next[i] = nth_vector(from, i);
        FOR_ITEMS(i, BATCH_VECTORS) {
            place(&c, batch[i]);
            batch[i] = next[i];
        }
    }
    FOR_ITEMS(i, BATCH_VECTORS) place(&c, batch[i]);
    FOR_ITEMS(i, BATCH_VECTORS) place(&c, last[i]);
    return c.low_end - keys;
}

#endif
