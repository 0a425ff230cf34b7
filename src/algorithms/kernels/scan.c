/* Prefix sums of each part, which start from the sum of the parts before it. */
#include "parts.h"

/* An odd run for each thread keeps them on different banks of shared memory. */
enum { TILE = 7 * FRAME, LANES = 8 };

#define SHIFTED(v, ...) __builtin_shufflevector(v, (__typeof__(v)){0}, __VA_ARGS__)
#define BY_ONE(v) SHIFTED(v, 8, 0, 1, 2, 3, 4, 5, 6)

/* A vector is scanned by shifts, and only its total waits for the carry. Meanwhile the next batch, which
 * lies `ahead`, comes into the cache. */
#define DEFINE_SERIAL_SCAN(T)                                                                                \
    KP_INLINE void scan_serially_##T(T *to, const T *from, range own, kp_idx ahead, T carry,                 \
                                     bool is_inclusive) {                                                    \
        typedef T vector __attribute__((ext_vector_type(LANES), aligned(sizeof(T))));                        \
        vector carries = carry;                                                                              \
        kp_idx i = own.first;                                                                                \
        for (; i + LANES <= own.end; i += LANES) {                                                           \
            __builtin_prefetch(from + i + ahead, 0, 2);                                                      \
            vector sums = *(const vector *)(from + i);                                                       \
            sums += BY_ONE(sums);                                                                            \
            sums += SHIFTED(sums, 8, 8, 0, 1, 2, 3, 4, 5);                                                   \
            sums += SHIFTED(sums, 8, 8, 8, 8, 0, 1, 2, 3);                                                   \
            *(vector *)(to + i) = carries + (is_inclusive ? sums : BY_ONE(sums));                            \
            carries += sums[LANES - 1];                                                                      \
        }                                                                                                    \
        for (carry = carries[0]; i < own.end; i++) {                                                         \
            T next = carry + from[i];                                                                        \
            to[i] = is_inclusive ? next : carry;                                                             \
            carry = next;                                                                                    \
        }                                                                                                    \
    }

#define DEFINE_SCAN(T)                                                                                       \
    DEFINE_SERIAL_SCAN(T)                                                                                    \
    KP_KERNEL void scan_##T(kp_acc acc, partition parts, T *to, const T *from, const T *carries,             \
                            kp_idx ahead, bool is_inclusive) {                                               \
        range own = own_range(acc, parts);                                                                   \
        T carry = carries ? carries[part_number(acc)] : 0;                                                   \
        if (KP_SINGLE_THREAD_BLOCK) {                                                                        \
            if (is_inclusive)                                                                                \
                scan_serially_##T(to, from, own, ahead, carry, true);                                        \
            else                                                                                             \
                scan_serially_##T(to, from, own, ahead, carry, false);                                       \
            return;                                                                                          \
        }                                                                                                    \
        KP_SHARED(T, tile, 1 + TILE);                                                                        \
        if (kp_once_per_block(acc))                                                                          \
            tile[0] = 0;                                                                                     \
        for (kp_idx first = own.first; first < own.end; first += TILE) {                                     \
            kp_idx count = kp_min(own.end - first, (kp_idx)TILE);                                            \
            FOR_BLOCK(i, acc, 0, count)                                                                      \
                tile[1 + i] = from[first + i];                                                               \
            T sum = kp_block_scan_inclusive(acc, tile + 1, tile + 1, count);                                 \
            FOR_BLOCK(i, acc, 0, count)                                                                      \
                to[first + i] = carry + tile[i + is_inclusive];                                              \
            carry += sum;                                                                                    \
            kp_sync_block(acc);                                                                              \
        }                                                                                                    \
    }                                                                                                        \
    /* One block. `carries[0]` has the sum so far, unless this is the start, and the parts' sums follow. */  \
    KP_KERNEL void carry_##T(kp_acc acc, partition parts, T *carries, bool is_start) {                       \
        if (is_start && kp_once_per_block(acc))                                                              \
            carries[0] = 0;                                                                                  \
        kp_block_scan_inclusive(acc, carries, carries, parts.count + 1);                                     \
    }

DEFINE_SCAN(uint32_t)
DEFINE_SCAN(uint64_t)
DEFINE_SCAN(float)
DEFINE_SCAN(double)
