/* Scans and compaction for cuda and hip. Integers take one pass, by Merrill and Garland's decoupled
 * look-back: a tile posts its own sum, adds up those before it until it meets a running sum, and posts its
 * running sum. */
#include "warps.h"

/* Each 32 bits of a sum are posted in one word with their state, so that no fence is needed. */
enum { NOT_YET, OWN_SUM, RUNNING_SUM };

KP_INLINE void post_sum(uint64_t *posts, int words, kp_idx tile, uint64_t state, uint64_t sum) {
    FOR_ITEMS(word, words)
    POST(&posts[tile * words + word], state << 32 | (uint32_t)(sum >> 32 * word));
}

/* Returns the state. */
KP_INLINE uint64_t await_sum(uint64_t *posts, int words, kp_idx tile, uint64_t *out_sum) {
    uint64_t low, high;
    do {
        low = PEEK(&posts[tile * words]);
        high = words > 1 ? PEEK(&posts[tile * words + 1]) : low;
    } while (low >> 32 == NOT_YET || low >> 32 != high >> 32);
    *out_sum = high << 32 | (uint32_t)low;
    return low >> 32;
}

/* The board starts as zeros. Its first word counts the tickets, and the posts follow. */
#define DEFINE_LOOK_BACK(U)                                                                                  \
    KP_INLINE U look_back_##U(kp_acc acc, uint64_t *board, kp_idx tile, U own) {                             \
        enum { WORDS = sizeof(U) / 4 };                                                                      \
        KP_SHARED(U, before, 1);                                                                             \
        if (own_warp(acc) == 0) {                                                                            \
            int lane = kp_warp_lane(acc);                                                                    \
            if (lane == 0 && tile > 0)                                                                       \
                post_sum(board + 1, WORDS, tile, OWN_SUM, own);                                              \
            U sum = 0;                                                                                       \
            uint64_t running = 0;                                                                            \
            for (kp_idx other = tile - 1 - lane; !running; other -= kp_warp_size(acc)) {                     \
                uint64_t part = 0;                                                                           \
                running = kp_warp_ballot(acc, other < 0 ||                                                   \
                                                  await_sum(board + 1, WORDS, other, &part) == RUNNING_SUM); \
                sum += scan_lanes_##U(acc, count_lanes_below(acc, running) ? 0 : (U)part).all;               \
            }                                                                                                \
            if (lane == 0) {                                                                                 \
                post_sum(board + 1, WORDS, tile, RUNNING_SUM, sum + own);                                    \
                *before = sum;                                                                               \
            }                                                                                                \
        }                                                                                                    \
        kp_sync_block(acc);                                                                                  \
        return *before;                                                                                      \
    }

DEFINE_LOOK_BACK(uint32_t)
DEFINE_LOOK_BACK(uint64_t)

/* Between these two, the rows lack the sum of all that comes before their warp. */
#define DEFINE_TILE_SCAN(T)                                                                                  \
    KP_INLINE sums_of_##T load_and_scan_##T(kp_acc acc, pack_of_##T *rows, const T *from, kp_idx left,       \
                                            bool is_inclusive) {                                             \
        if (holds_packs(from, left, SCAN_TILE_BYTES / sizeof(T)))                                            \
            FOR_ITEMS(row, SCAN_ROWS)                                                                        \
        rows[row] = ((const pack_of_##T *)from)[place_in_tile(acc, row, SCAN_ROWS)];                         \
        else FOR_ITEMS(row, SCAN_ROWS) {                                                                     \
            int at = place_in_tile(acc, row, SCAN_ROWS) * IN_PACK(T);                                        \
            rows[row] = load_some_##T(from + at, left - at, 0);                                              \
        }                                                                                                    \
        T so_far = 0;                                                                                        \
        FOR_ITEMS(row, SCAN_ROWS) {                                                                          \
            T sum = 0;                                                                                       \
            FOR_ITEMS(i, IN_PACK(T)) {                                                                       \
                T next = sum + rows[row][i];                                                                 \
                rows[row][i] = is_inclusive ? next : sum;                                                    \
                sum = next;                                                                                  \
            }                                                                                                \
            sums_of_##T lanes = scan_lanes_##T(acc, sum);                                                    \
            rows[row] += so_far + lanes.before;                                                              \
            so_far += lanes.all;                                                                             \
        }                                                                                                    \
        return scan_warps_##T(acc, so_far);                                                                  \
    }                                                                                                        \
    KP_INLINE void add_and_store_##T(kp_acc acc, const pack_of_##T *rows, T *to, kp_idx left, T before) {    \
        if (holds_packs(to, left, SCAN_TILE_BYTES / sizeof(T)))                                              \
            FOR_ITEMS(row, SCAN_ROWS)((pack_of_##T *)to)[place_in_tile(acc, row, SCAN_ROWS)] =               \
                before + rows[row];                                                                          \
        else                                                                                                 \
            FOR_ITEMS(row, SCAN_ROWS) {                                                                      \
                int at = place_in_tile(acc, row, SCAN_ROWS) * IN_PACK(T);                                    \
                store_some_##T(to + at, left - at, before + rows[row]);                                      \
            }                                                                                                \
    }

#define DEFINE_INTEGER_SCAN(U)                                                                               \
    DEFINE_TILE_SCAN(U)                                                                                      \
    KP_KERNEL KP_MAX_BLOCK(FRAME) void scan_at_once_##U(kp_acc acc, kp_idx n, U *to, const U *from,          \
                                                        uint64_t *board, bool is_inclusive) {                \
        kp_idx tile = take_tile(acc, (uint32_t *)board), first = tile * (SCAN_TILE_BYTES / (int)sizeof(U));  \
        pack_of_##U rows[SCAN_ROWS];                                                                         \
        sums_of_##U sums = load_and_scan_##U(acc, rows, from + first, n - first, is_inclusive);              \
        add_and_store_##U(acc, rows, to + first, n - first,                                                  \
                          look_back_##U(acc, board, tile, sums.all) + sums.before);                          \
    }

/* Looking back adds in an order that changes from run to run, so these get each part's carry from a pass
 * before. */
#define DEFINE_REAL_SCAN(T)                                                                                  \
    DEFINE_TILE_SCAN(T)                                                                                      \
    KP_KERNEL KP_MAX_BLOCK(FRAME) void scan_tiles_##T(kp_acc acc, partition parts, T *to, const T *from,     \
                                                      const T *carries, bool is_inclusive) {                 \
        range own = own_range(acc, parts);                                                                   \
        T carry = carries ? carries[part_number(acc)] : 0;                                                   \
        for (kp_idx first = own.first; first < own.end; first += SCAN_TILE_BYTES / sizeof(T)) {              \
            pack_of_##T rows[SCAN_ROWS];                                                                     \
            sums_of_##T sums = load_and_scan_##T(acc, rows, from + first, own.end - first, is_inclusive);    \
            add_and_store_##T(acc, rows, to + first, own.end - first, carry + sums.before);                  \
            carry += sums.all;                                                                               \
            kp_sync_block(acc);                                                                              \
        }                                                                                                    \
    }

#define DEFINE_COMPACTION(U)                                                                                 \
    KP_KERNEL KP_MAX_BLOCK(FRAME) void compact_at_once_##U(                                                  \
        kp_acc acc, kp_idx n, U *restrict to, const U *restrict from, const uint8_t *restrict keep,          \
        uint64_t *board, uint64_t *count) {                                                                  \
        enum { ITEMS = COMPACTION_TILE / FRAME };                                                            \
        kp_idx tile = take_tile(acc, (uint32_t *)board), first = tile * COMPACTION_TILE;                     \
        int left = (int)kp_min(n - first, COMPACTION_TILE);                                                  \
        U values[ITEMS];                                                                                     \
        uint32_t is_kept = 0, kept = 0;                                                                      \
        FOR_ITEMS(item, ITEMS) {                                                                             \
            int at = kp_min(place_in_tile(acc, item, ITEMS), left - 1);                                      \
            values[item] = from[first + at];                                                                 \
            is_kept |= (uint32_t)((keep[first + at] != 0) & (at == place_in_tile(acc, item, ITEMS)))         \
                       << item;                                                                              \
        }                                                                                                    \
        sums_of_uint32_t sums =                                                                              \
            scan_warps_uint32_t(acc, scan_lanes_uint32_t(acc, count_lanes(is_kept)).all);                    \
        uint64_t before = look_back_uint64_t(acc, board, tile, sums.all);                                    \
        FOR_ITEMS(item, ITEMS) {                                                                             \
            uint64_t keepers = kp_warp_ballot(acc, is_kept >> item & 1);                                     \
            if (is_kept >> item & 1)                                                                         \
                to[before + sums.before + kept + count_lanes_below(acc, keepers)] = values[item];            \
            kept += count_lanes(keepers);                                                                    \
        }                                                                                                    \
        if (first + left == n && kp_once_per_block(acc))                                                     \
            *count = before + sums.all;                                                                      \
    }

DEFINE_INTEGER_SCAN(uint32_t)
DEFINE_INTEGER_SCAN(uint64_t)
DEFINE_REAL_SCAN(float)
DEFINE_REAL_SCAN(double)
DEFINE_COMPACTION(uint32_t)
DEFINE_COMPACTION(uint64_t)
