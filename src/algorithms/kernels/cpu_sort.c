/* Sorts by one block, with a bitonic network over rows of signed keys in shared memory. */
#include "cpu_rows.h"

typedef VECTOR(int32_t, IN_ROW(int32_t)) row;
typedef VECTOR(int64_t, IN_ROW(int64_t)) wide_row;

/* Shuffles move words of 4 bytes, for keys of either width. */
enum { ROW_WORDS = IN_ROW(int32_t), TILE_ROWS = 256 };

#define FOUR_WORDS(f, i, x) f(i, x), f(i + 1, x), f(i + 2, x), f(i + 3, x)
#define SHUFFLED(a, b, f, x)                                                                                 \
    __builtin_shufflevector(a, b, FOUR_WORDS(f, 0, x), FOUR_WORDS(f, 4, x), FOUR_WORDS(f, 8, x),             \
                            FOUR_WORDS(f, 12, x))
#define XORED(i, bits) ((i) ^ (bits))
#define LOWER_PARTNER(i, distance) ((i) & (distance) ? ROW_WORDS + (i) - (distance) : (i))
#define UPPER_PARTNER(i, distance) (LOWER_PARTNER(i, distance) + (distance))
#define ZIPPED_LOW(i, words) ((i) / (words) % 2 * ROW_WORDS + (i) / (words) / 2 * (words) + (i) % (words))
#define ZIPPED_HIGH(i, words) (ZIPPED_LOW(i, words) + ROW_WORDS / 2)

#define RESHUFFLE(two, first, second, x)                                                                     \
    do {                                                                                                     \
        row a = (two)[0], b = (two)[1];                                                                      \
        (two)[0] = SHUFFLED(a, b, first, x);                                                                 \
        (two)[1] = SHUFFLED(a, b, second, x);                                                                \
    } while (0)

/* From half a row down. Clang unrolls it for the sake of `level`, which counts. */
#define FOR_DISTANCES(distance, least)                                                                       \
    UNROLLED for (int level = 0, distance = ROW_WORDS / 2; level < 4;                                        \
                  level++, distance /= 2) if (distance >= (least))

/* Two rows trade pieces, so that keys which lay `distance` words apart in one row face each other. */
KP_INLINE void face(row two[2], int distance) {
    switch (distance) {
    case 1: RESHUFFLE(two, LOWER_PARTNER, UPPER_PARTNER, 1); break;
    case 2: RESHUFFLE(two, LOWER_PARTNER, UPPER_PARTNER, 2); break;
    case 4: RESHUFFLE(two, LOWER_PARTNER, UPPER_PARTNER, 4); break;
    default: RESHUFFLE(two, LOWER_PARTNER, UPPER_PARTNER, 8);
    }
}

/* Reverses the order of a row's pieces of so many `words`. */
KP_INLINE void reverse(row *r, int words) {
    switch (words) {
    case 1: *r = SHUFFLED(*r, *r, XORED, ROW_WORDS - 1); break;
    case 2: *r = SHUFFLED(*r, *r, XORED, ROW_WORDS - 2); break;
    case 4: *r = SHUFFLED(*r, *r, XORED, ROW_WORDS - 4); break;
    default: *r = SHUFFLED(*r, *r, XORED, ROW_WORDS - 8);
    }
}

KP_INLINE void order_lanes(row *low, row *high, int words) {
    row a = *low, b = *high;
    *low = words == 1 ? __builtin_elementwise_min(a, b)
                      : (row)__builtin_elementwise_min((wide_row)a, (wide_row)b);
    *high = words == 1 ? __builtin_elementwise_max(a, b)
                       : (row)__builtin_elementwise_max((wide_row)a, (wide_row)b);
}

/* The last levels of a merge. They leave the sorted keys in the two rows by turns. */
KP_INLINE void merge_lanes(row two[2], int least_distance, int words) {
    order_lanes(two, two + 1, words);
    FOR_DISTANCES(distance, least_distance) {
        face(two, distance);
        order_lanes(two, two + 1, words);
    }
}

KP_INLINE void put_zipped(row *to, row two[2], int words) {
    if (words == 1)
        RESHUFFLE(two, ZIPPED_LOW, ZIPPED_HIGH, 1);
    else
        RESHUFFLE(two, ZIPPED_LOW, ZIPPED_HIGH, 2);
    to[0] = two[0];
    to[1] = two[1];
}

/* Each round merges the runs of neighbouring lanes, and so doubles their length. */
KP_INLINE void sort_two_rows(row *rows, int words) {
    row two[2] = {rows[0], rows[1]};
    order_lanes(two, two + 1, words);
    FOR_DISTANCES(distance, words) {
        face(two, distance);
        reverse(two + 1, distance);
        merge_lanes(two, distance, words);
    }
    put_zipped(rows, two, words);
}

/* Makes 2 or 4 `pieces` of each `span` rows, where no key is above one of a later piece. A merge starts with
 * two sorted halves, and reads the upper one backwards. Every level sorts upwards, so padding stays at the
 * end. */
KP_INLINE void separate(row *rows, int count, int span, int pieces, bool is_start, int words) {
    kp_idx stride = span / pieces;
    for (row *first = rows; first < rows + count; first += span)
        for (kp_idx at = 0; at < stride; at++) {
            row held[4], *places[4];
            FOR_ITEMS(i, pieces) {
                bool is_backwards = is_start && i >= pieces / 2;
                places[i] = first + i * stride + (is_backwards ? stride - 1 - at : at);
                held[i] = *places[i];
                if (is_backwards)
                    reverse(held + i, words);
            }
            FOR_ITEMS(i, pieces / 2) {
                order_lanes(held + i, held + (is_start ? pieces - 1 - i : pieces / 2 + i), words);
            }
            if (pieces == 4) {
                order_lanes(held, held + 1, words);
                order_lanes(held + 2, held + 3, words);
            }
            FOR_ITEMS(i, pieces) {
                *places[i] = held[i];
            }
        }
}

/* From sorted runs of half the `span`, in the first `count` rows, to runs of all of it. */
KP_INLINE void merge(row *rows, int count, int span, int words) {
    bool starts_with_four = __builtin_ctz((unsigned)span) % 2;
    if (starts_with_four)
        separate(rows, count, span, 4, true, words);
    else
        separate(rows, count, span, 2, true, words);
    for (span /= starts_with_four ? 4 : 2; span > 2; span /= 4)
        separate(rows, count, span, 4, false, words);
    for (row *at = rows; at < rows + count; at += 2) {
        row two[2] = {at[0], at[1]};
        merge_lanes(two, words, words);
        put_zipped(at, two, words);
    }
}

/* Each tile is sorted while it is in the nearest cache, and then merged with those before it as far as
 * possible. */
KP_INLINE void sort_rows(row *rows, int count, int padded, int words) {
    int tile = kp_min(padded, TILE_ROWS);
    for (int end = tile; end <= padded; end += tile) {
        for (int at = end - tile; at < kp_min(end, count); at += 2)
            sort_two_rows(rows + at, words);
        for (int span = 4; !(end & (span - 1)); span *= 2) {
            int first = end - kp_max(span, tile), left = kp_min(end, count) - first;
            if (left > span / 2)
                merge(rows + first, left, span, words);
        }
    }
}

/* The keys are padded to a power of two. */
#define DEFINE_NETWORK(S, greatest)                                                                          \
    KP_INLINE void sort_##S(S *keys, int n) {                                                                \
        int room = (int)network_room(n);                                                                     \
        for (int i = n; i < room; i++)                                                                       \
            keys[i] = greatest;                                                                              \
        sort_rows((row *)keys, (n + IN_ROW(S) - 1) / IN_ROW(S), room / IN_ROW(S), ROW_WORDS / IN_ROW(S));    \
    }

DEFINE_NETWORK(int32_t, INT32_MAX)
DEFINE_NETWORK(int64_t, INT64_MAX)

/* The network is not stable, which shows only where equal keys have different bits: in zeros and NaNs. Their
 * places in the result are filled anew, in the order of the input. */
#define DEFINE_SORT(U, S)                                                                                    \
    KP_INLINE void restore_ties_##U(U *restrict sorted, const U *restrict keys, int n, key_order order) {    \
        U magnitude = (U) - 1 / 2;                                                                           \
        int zeros = 0, nans = 0;                                                                             \
        for (int i = 0; i < n; i++) {                                                                        \
            zeros += (S)sorted[i] < 0;                                                                       \
            nans += (keys[i] & magnitude) <= (U)order.most_magnitude;                                        \
        }                                                                                                    \
        for (int i = 0; i < n; i++)                                                                          \
            if (!(keys[i] & magnitude))                                                                      \
                sorted[zeros++] = flip_negative_##U(keys[i], order);                                         \
            else if ((keys[i] & magnitude) > (U)order.most_magnitude)                                        \
                sorted[nans++] = flip_negative_##U(keys[i], order);                                          \
    }                                                                                                        \
    KP_KERNEL void cpu_sort_##U(kp_acc acc, U *keys, int n, key_order order) {                               \
        ONLY_FOR_ONE_THREAD();                                                                               \
        U *restrict sorted = kp_shared_dynamic(acc), sign = ~((U) - 1 / 2), flip = (U)order.flip ^ sign;     \
        U changes = 0;                                                                                       \
        for (int i = 0; i < n; i++) {                                                                        \
            sorted[i] = key_of_##U(keys[i], order) ^ sign;                                                   \
            changes |= flip_negative_##U(sorted[i] ^ flip, order) ^ keys[i];                                 \
        }                                                                                                    \
        sort_##S((S *)sorted, n);                                                                            \
        if (changes)                                                                                         \
            restore_ties_##U(sorted, keys, n, order);                                                        \
        for (int i = 0; i < n; i++)                                                                          \
            keys[i] = flip_negative_##U(sorted[i] ^ flip, order);                                            \
    }

DEFINE_SORT(uint32_t, int32_t)
DEFINE_SORT(uint64_t, int64_t)

/* ---- Pairs ----
 * A tag is as much of a key as fits above its index. No two are equal, so sorting them is stable. */

KP_INLINE int bits_in(uint64_t value) {
    return value ? 64 - __builtin_clzll(value) : 0;
}

KP_INLINE uint64_t low_bits(uint64_t value, int count) {
    return value & ((UINT64_C(1) << count) - 1);
}

/* Leaves the keys less their minimum in `rebased`. Returns how many of their low bits the tags lack. */
KP_INLINE int tag_wide_keys(uint64_t *restrict tags, uint64_t *restrict rebased,
                            const uint64_t *restrict keys, int n, int index_bits, key_order order) {
    uint64_t least = UINT64_MAX, greatest = 0;
    for (int i = 0; i < n; i++) {
        rebased[i] = key_of_uint64_t(keys[i], order);
        least = kp_min(least, rebased[i]);
        greatest = kp_max(greatest, rebased[i]);
    }
    int lost_bits = kp_max(bits_in(greatest - least) + index_bits - 63, 0);
    for (int i = 0; i < n; i++) {
        rebased[i] -= least;
        tags[i] = rebased[i] >> lost_bits << index_bits | (uint64_t)i;
    }
    return lost_bits;
}

KP_INLINE bool are_in_order(const uint64_t *tags, const uint64_t *rebased, int n, int index_bits) {
    for (int i = 1; i < n; i++)
        if (!((tags[i] ^ tags[i - 1]) >> index_bits) &&
            rebased[low_bits(tags[i], index_bits)] < rebased[low_bits(tags[i - 1], index_bits)])
            return false;
    return true;
}

/* Sorted tags that agree above their index are a run. Its number is short, and leaves room for the lost bits.
 */
KP_INLINE void tag_by_runs(uint64_t *restrict tags, const uint64_t *restrict rebased, int n, int index_bits,
                           int lost_bits) {
    uint64_t run = 0, before = tags[0];
    for (int i = 0; i < n; i++) {
        uint64_t index = low_bits(tags[i], index_bits);
        run += (tags[i] ^ before) >> index_bits != 0;
        before = tags[i];
        tags[i] = (run << lost_bits | low_bits(rebased[index], lost_bits)) << index_bits | index;
    }
}

KP_INLINE void permute(void *array, int bytes, const uint64_t *restrict tags, int n, int index_bits,
                       void *restrict spare) {
    __builtin_memcpy(spare, array, (size_t)n * (size_t)bytes);
    for (int i = 0; i < n; i++)
        store(array, (uint64_t)i, load(spare, (kp_idx)low_bits(tags[i], index_bits), bytes), bytes);
}

/* Shared memory holds the tags with their padding, and then `n` spare words. */
KP_KERNEL void cpu_sort_pairs(kp_acc acc, void *keys, int key_bytes, void *values, int value_bytes, int n,
                              key_order order) {
    ONLY_FOR_ONE_THREAD();
    uint64_t *tags = kp_shared_dynamic(acc), *spare = tags + network_room(n);
    int index_bits = bits_in((uint64_t)n - 1), lost_bits = 0;
    if (key_bytes == 8)
        lost_bits = tag_wide_keys(tags, spare, keys, n, index_bits, order);
    else
        for (int i = 0; i < n; i++)
            tags[i] = (uint64_t)key_of_uint32_t(((uint32_t *)keys)[i], order) << index_bits | (uint64_t)i;
    for (;; lost_bits = 0) {
        sort_int64_t((int64_t *)tags, n);
        if (!lost_bits || are_in_order(tags, spare, n, index_bits))
            break;
        tag_by_runs(tags, spare, n, index_bits, lost_bits);
    }
    permute(keys, key_bytes, tags, n, index_bits, spare);
    permute(values, value_bytes, tags, n, index_bits, spare);
}
