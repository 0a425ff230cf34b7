/* Sorts a few rows of keys in registers. The order first runs down the columns, since keys in different rows
 * are compared without a shuffle. */
#ifndef KP_ALGORITHMS_KERNELS_QUICKSORT_NETWORK_H
#define KP_ALGORITHMS_KERNELS_QUICKSORT_NETWORK_H

#include "keys.h"

enum { MOST_ROWS = 16, NETWORK_KEYS = MOST_ROWS * LANES };

#define LOG2(power) __builtin_ctz((unsigned)(power))

KP_INLINE void order_lanes(vector *low, vector *high) {
    vector a = *low, b = *high;
    *low = __builtin_elementwise_min(a, b);
    *high = __builtin_elementwise_max(a, b);
}

#define RESHUFFLE_AT(a, b, first, second, distance)                                                          \
    do {                                                                                                     \
        vector old = *(a);                                                                                   \
        *(a) = __builtin_shufflevector(old, *(b), EACH_LANE(first, distance));                               \
        *(b) = __builtin_shufflevector(old, *(b), EACH_LANE(second, distance));                              \
    } while (0)

/* A shuffle's lanes must be constants before inlining. */
#define DEFINE_RESHUFFLE(name, first, second)                                                                \
    KP_INLINE void name(vector *a, vector *b, int distance) {                                                \
        if (distance == 1)                                                                                   \
            RESHUFFLE_AT(a, b, first, second, 1);                                                            \
        else if (distance == 2)                                                                              \
            RESHUFFLE_AT(a, b, first, second, 2);                                                            \
        else if (distance == LANES / 4)                                                                      \
            RESHUFFLE_AT(a, b, first, second, LANES / 4);                                                    \
        else                                                                                                 \
            RESHUFFLE_AT(a, b, first, second, LANES / 2);                                                    \
    }

#define LOWER(i, distance) ((i) & (distance) ? LANES + (i) - (distance) : (i))
#define UPPER(i, distance) (LOWER(i, distance) + (distance))
#define MIRRORED_UPPER(i, distance) UPPER((i) ^ (2 * (distance) - 1), distance)
#define ZIPPED_LOW(i, distance) ((i) % 2 * LANES + ((i) & -2 * (distance)) + (i) % (2 * (distance)) / 2)
#define ZIPPED_HIGH(i, distance) (ZIPPED_LOW(i, distance) + (distance))

/* Two rows trade lanes, so that keys which lay `distance` apart in one of them face each other. */
DEFINE_RESHUFFLE(face, LOWER, UPPER)
/* The same, with each 2 * `distance` lanes of the second row reversed. */
DEFINE_RESHUFFLE(face_mirrored, LOWER, MIRRORED_UPPER)
/* Takes from both rows by turns, within each 2 * `distance` lanes. */
DEFINE_RESHUFFLE(zip, ZIPPED_LOW, ZIPPED_HIGH)

/* Batcher's merge exchange. */
KP_INLINE void sort_columns(vector *rows, int count) {
    FOR_ITEMS(round, LOG2(count))
    FOR_ITEMS(level, LOG2(count))
    FOR_ITEMS(low, count) {
        int run = 1 << round, distance = run >> level, high = low + distance;
        if (distance && (low ^ high) < 2 * run && !(low & distance) == !level)
            order_lanes(rows + low, rows + high);
    }
}

/* A bitonic merge, of sorted runs that span 2^`round` columns. */
KP_INLINE void merge_columns(vector *rows, int count, int round) {
    FOR_ITEMS(row, count / 2) {
        vector *a = rows + row, *b = rows + count - 1 - row;
        face_mirrored(a, b, 1 << round);
        order_lanes(a, b);
        FOR_ITEMS(level, LOG2(LANES)) if (level < round) {
            face(a, b, 1 << (round - 1 - level));
            order_lanes(a, b);
        }
        zip(a, b, 1 << round);
    }
    FOR_ITEMS(level, LOG2(count))
    FOR_ITEMS(row, count) {
        int distance = count / 2 >> level;
        if (!(row & distance))
            order_lanes(rows + row, rows + row + distance);
    }
}

KP_INLINE void turn_columns_into_rows(vector *rows, int count) {
    FOR_ITEMS(level, LOG2(count))
    FOR_ITEMS(row, count) {
        int distance = count / 2 >> level;
        if (!(row & distance))
            zip(rows + row, rows + row + distance, LANES / 2);
    }
}

KP_INLINE void sort_rows(key *keys, int count, ranking by) {
    vector rows[MOST_ROWS];
    FOR_ITEMS(row, count) rows[row] = RANKED(nth_vector(keys, row), by);
    sort_columns(rows, count);
    FOR_ITEMS(round, LOG2(LANES)) merge_columns(rows, count, round);
    turn_columns_into_rows(rows, count);
    FOR_ITEMS(row, count) {
        vector sorted = RANKED(rows[row], by);
        WRITE(keys + (kp_idx)row * LANES, sorted);
    }
}

/* The least size of a network that takes `n` keys. */
KP_INLINE kp_idx network_size(kp_idx n) {
    return n > NETWORK_KEYS / 2 ? NETWORK_KEYS : n > NETWORK_KEYS / 4 ? NETWORK_KEYS / 2 : NETWORK_KEYS / 4;
}

KP_INLINE void sort_by_network(key *keys, kp_idx size, ranking by) {
    if (size == NETWORK_KEYS)
        sort_rows(keys, MOST_ROWS, by);
    else if (size == NETWORK_KEYS / 2)
        sort_rows(keys, MOST_ROWS / 2, by);
    else
        sort_rows(keys, MOST_ROWS / 4, by);
}

#endif
