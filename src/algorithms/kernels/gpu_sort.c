/* A radix sort for cuda and hip, after Adinets and Merrill's Onesweep. One pass counts every digit. Then a
 * pass for each digit ranks a tile in shared memory, and learns where its keys go by looking back at earlier
 * tiles. */
#include "warps.h"

_Static_assert((int)DIGITS == (int)FRAME, "a frame has a thread for each digit");

#define DEFINE_HISTOGRAM(U)                                                                                  \
    KP_KERNEL KP_MAX_BLOCK(FRAME) void count_all_digits_##U(kp_acc acc, partition parts, uint32_t *totals,   \
                                                            const U *keys, key_order order) {                \
        enum { PLACES = 8 * sizeof(U) / DIGIT_BITS };                                                        \
        KP_SHARED(uint32_t[DIGITS], counts, PLACES);                                                         \
        range own = own_range(acc, parts);                                                                   \
        FOR_ITEMS(place, PLACES) counts[place][own_thread(acc)] = 0;                                         \
        kp_sync_block(acc);                                                                                  \
        FOR_PACKED(bits, U, acc, keys, own,                                                                  \
                   FOR_ITEMS(place, PLACES)(void) kp_atomic_add(                                             \
                       acc, &counts[place][key_of_##U(bits, order) >> place * DIGIT_BITS & (DIGITS - 1)], 1, \
                       KP_SCOPE_BLOCK));                                                                     \
        kp_sync_block(acc);                                                                                  \
        FOR_ITEMS(place, PLACES)                                                                             \
        kp_atomic_add(acc, &totals[place * DIGITS + own_thread(acc)], counts[place][own_thread(acc)]);       \
    }

DEFINE_HISTOGRAM(uint32_t)
DEFINE_HISTOGRAM(uint64_t)

/* A tile posts a word for each digit: a count, under two bits of state. Each pass moves the states on by two,
 * so what the last one left reads as "not yet". */
enum { NOT_YET, OWN_COUNT, RUNNING_COUNT };

KP_INLINE uint32_t state_bits(sweep s, uint32_t state) {
    return (2 * (uint32_t)s.place + state) << SWEEP_COUNT_BITS;
}

KP_INLINE void post_count(sweep s, kp_idx tile, int digit, uint32_t state, uint32_t count) {
    POST(&s.posts[tile * DIGITS + digit], state_bits(s, state) | count);
}

KP_INLINE uint32_t peek_count(sweep s, kp_idx tile, int digit) {
    return PEEK(&s.posts[tile * DIGITS + digit]) - state_bits(s, NOT_YET);
}

/* A warp's digits are posted together, so one lane polls for all, which spares the memory. */
KP_INLINE uint32_t look_back(kp_acc acc, sweep s, kp_idx tile, int digit) {
    uint32_t sum = 0;
    for (uint32_t state = NOT_YET; kp_warp_any(acc, state != RUNNING_COUNT);) {
        bool needs_more = state != RUNNING_COUNT;
        uint32_t word =
            needs_more ? peek_count(s, tile - 1, digit) : (uint32_t)RUNNING_COUNT << SWEEP_COUNT_BITS;
        state = word >> SWEEP_COUNT_BITS;
        uint64_t waiting = kp_warp_ballot(acc, state == NOT_YET);
        if (state != NOT_YET) {
            sum += word & ((1U << SWEEP_COUNT_BITS) - 1);
            tile--;
        } else if (count_lanes_below(acc, waiting) == 0) {
            while (peek_count(s, tile - 1, digit) >> SWEEP_COUNT_BITS == NOT_YET) {
            }
        }
    }
    return sum;
}

/* How many keys of this warp's had the digit before this one. `counts` has those of its earlier calls. */
KP_INLINE uint32_t rank_in_warp(kp_acc acc, uint16_t *counts, uint32_t digit) {
    uint64_t alike = kp_warp_active_mask(acc);
    FOR_ITEMS(bit, DIGIT_BITS) {
        uint64_t set = kp_warp_ballot(acc, digit >> bit & 1);
        alike &= digit >> bit & 1 ? set : ~set;
    }
    uint32_t earlier = counts[digit], below = count_lanes_below(acc, alike);
    kp_warp_sync(acc);
    if (below == 0)
        counts[digit] = (uint16_t)(earlier + count_lanes(alike));
    kp_warp_sync(acc);
    return earlier + below;
}

KP_INLINE uint32_t sum_before_digit(kp_acc acc, uint32_t count) {
    sums_of_uint32_t lanes = scan_lanes_uint32_t(acc, count);
    return scan_warps_uint32_t(acc, lanes.all).before + lanes.before;
}

/* Of a thread's digit: how many of the tile's keys have it, and where they start in the tile. */
typedef struct share {
    uint32_t count, start;
} share;

/* Turns each warp's counts into where its keys start in the tile. The last `missing` keys only fill the tile.
 */
KP_INLINE share share_out(kp_acc acc, sweep s, kp_idx tile, uint16_t (*counts)[DIGITS], uint32_t missing) {
    int digit = own_thread(acc), warps = SWEEP_THREADS / kp_warp_size(acc);
    share own = {0, 0};
    for (int warp = 0; warp < warps && digit < DIGITS; warp++)
        own.count += counts[warp][digit];
    own.count -= digit == DIGITS - 1 ? missing : 0;
    if (digit < DIGITS && tile > 0)
        post_count(s, tile, digit, OWN_COUNT, own.count);
    own.start = sum_before_digit(acc, own.count);
    uint32_t start = own.start;
    for (int warp = 0; warp < warps && digit < DIGITS; warp++) {
        uint32_t count = counts[warp][digit];
        counts[warp][digit] = (uint16_t)start;
        start += count;
    }
    kp_sync_block(acc);
    return own;
}

/* For each digit, what to add to a key's rank in the tile for its place in the array. */
KP_INLINE const uint32_t *find_offsets(kp_acc acc, sweep s, kp_idx tile, share own) {
    KP_SHARED(uint32_t, offsets, DIGITS);
    int digit = own_thread(acc);
    uint32_t first =
        tile > 0 ? 0 : sum_before_digit(acc, digit < DIGITS ? s.totals[s.place * DIGITS + digit] : 0);
    if (digit < DIGITS) {
        first = tile > 0 ? look_back(acc, s, tile, digit) : first;
        post_count(s, tile, digit, RUNNING_COUNT, first + own.count);
        offsets[digit] = first - own.start;
    }
    kp_sync_block(acc);
    return offsets;
}

/* A key is a U. A SLOT of shared memory also has room for a value, if the kernel takes any. The bound on the
 * block leaves registers for two of them. */
#define DEFINE_SWEEP(name, U, SLOT, TILE)                                                                    \
    KP_INLINE uint32_t digit_in_##name(sweep s, U bits) {                                                    \
        return key_of_##U(bits, s.order) >> s.place * DIGIT_BITS & (DIGITS - 1);                             \
    }                                                                                                        \
    KP_KERNEL KP_MAX_BLOCK(SWEEP_THREADS) void name(kp_acc acc, sweep s, U *restrict to,                     \
                                                    const U *restrict from, void *restrict to_values,        \
                                                    const void *restrict from_values) {                      \
        enum { ITEMS = (TILE) / SWEEP_THREADS, MOST_WARPS = SWEEP_THREADS / LEAST_LANES };                   \
        KP_SHARED(SLOT, slots, TILE);                                                                        \
        KP_SHARED(uint16_t[DIGITS], counts, MOST_WARPS);                                                     \
        FOR_ITEMS(row, MOST_WARPS * DIGITS / SWEEP_THREADS)                                                  \
        counts[row * (SWEEP_THREADS / DIGITS) + own_thread(acc) / DIGITS][own_thread(acc) % DIGITS] = 0;     \
        kp_idx tile = take_tile(acc, &s.tickets[s.place]), first = tile * (TILE);                            \
        int left = (int)kp_min(s.n - first, TILE);                                                           \
        U keys[ITEMS];                                                                                       \
        uint32_t ranks[ITEMS], places[ITEMS];                                                                \
        FOR_ITEMS(i, ITEMS)                                                                                  \
        keys[i] = place_in_tile(acc, i, ITEMS) < left ? from[first + place_in_tile(acc, i, ITEMS)]           \
                                                      : (U)s.last_key;                                       \
        FOR_ITEMS(i, ITEMS)                                                                                  \
        ranks[i] = rank_in_warp(acc, counts[own_warp(acc)], digit_in_##name(s, keys[i]));                    \
        kp_sync_block(acc);                                                                                  \
        share own = share_out(acc, s, tile, counts, (uint32_t)((TILE) - left));                              \
        FOR_ITEMS(i, ITEMS) {                                                                                \
            ranks[i] += counts[own_warp(acc)][digit_in_##name(s, keys[i])];                                  \
            slots[ranks[i]] = keys[i];                                                                       \
        }                                                                                                    \
        const uint32_t *offsets = find_offsets(acc, s, tile, own);                                           \
        FOR_ITEMS(i, ITEMS) {                                                                                \
            int rank = i * SWEEP_THREADS + own_thread(acc);                                                  \
            U key = (U)slots[rank];                                                                          \
            places[i] = offsets[digit_in_##name(s, key)] + (uint32_t)rank;                                   \
            if (rank < left)                                                                                 \
                to[places[i]] = key;                                                                         \
        }                                                                                                    \
        if (sizeof(SLOT) < 8 || !s.value_bytes)                                                              \
            return;                                                                                          \
        kp_sync_block(acc);                                                                                  \
        FOR_ITEMS(i, ITEMS)                                                                                  \
        slots[ranks[i]] =                                                                                    \
            (SLOT)load(from_values, first + kp_min(place_in_tile(acc, i, ITEMS), left - 1), s.value_bytes);  \
        kp_sync_block(acc);                                                                                  \
        FOR_ITEMS(i, ITEMS)                                                                                  \
        if (i * SWEEP_THREADS + own_thread(acc) < left)                                                      \
            store(to_values, places[i], slots[i * SWEEP_THREADS + own_thread(acc)], s.value_bytes);          \
    }

DEFINE_SWEEP(sweep_narrow_keys, uint32_t, uint32_t, NARROW_SWEEP_TILE)
DEFINE_SWEEP(sweep_uint32_t, uint32_t, uint64_t, WIDE_SWEEP_TILE)
DEFINE_SWEEP(sweep_uint64_t, uint64_t, uint64_t, WIDE_SWEEP_TILE)
