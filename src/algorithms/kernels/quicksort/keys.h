/* Keys of KEY_BITS, in vectors of VECTOR_BYTES, and their order. */
#ifndef KP_ALGORITHMS_KERNELS_QUICKSORT_KEYS_H
#define KP_ALGORITHMS_KERNELS_QUICKSORT_KEYS_H

#include "../cpu_rows.h"

#if KEY_BITS == 32
typedef int32_t key;
#define GREATEST_KEY INT32_MAX
#else
typedef int64_t key;
#define GREATEST_KEY INT64_MAX
#endif
#define SIGN_BIT (~GREATEST_KEY)
#define LANES (VECTOR_BYTES * 8 / KEY_BITS)

#define FOUR_LANES(f, i, x) f(i, x), f(i + 1, x), f(i + 2, x), f(i + 3, x)
#if LANES == 4
#define EACH_LANE(f, x) FOUR_LANES(f, 0, x)
#elif LANES == 8
#define EACH_LANE(f, x) FOUR_LANES(f, 0, x), FOUR_LANES(f, 4, x)
#else
#define EACH_LANE(f, x) FOUR_LANES(f, 0, x), FOUR_LANES(f, 4, x), FOUR_LANES(f, 8, x), FOUR_LANES(f, 12, x)
#endif

typedef VECTOR(key, LANES) vector;

/* Keys keep their bits in memory. A key's *rank* is a signed integer in the order of the sort, with -0 just
 * below +0. A NaN has one only if it is positive. */
typedef struct ranking {
    key flip, flip_if_negative;
} ranking;

KP_INLINE ranking ranking_of(key_order order) {
    return (ranking){(key)order.flip ^ SIGN_BIT, (key)order.flip_if_negative};
}

/* Turns a key or a vector into ranks, and ranks back into keys. */
#define RANKED(bits, by) ((bits) ^ (by).flip ^ ((bits) >> (KEY_BITS - 1) & (by).flip_if_negative))

KP_INLINE bool is_nan_or_negative_zero(key bits, key infinity) {
    return (bits & GREATEST_KEY) > infinity || bits == SIGN_BIT;
}

KP_INLINE vector vector_at(const key *from) {
    vector keys;
    READ(keys, from);
    return keys;
}

KP_INLINE vector nth_vector(const key *from, kp_idx nth) {
    return vector_at(from + nth * LANES);
}

/* A bit for each lane in which a comparison holds. */
KP_INLINE unsigned lanes_where(vector truths) {
    VECTOR(bool, LANES) bits = __builtin_convertvector(truths, VECTOR(bool, LANES));
    unsigned lanes = 0;
    __builtin_memcpy(&lanes, &bits, sizeof bits);
    return lanes % (1U << LANES);
}

#endif
