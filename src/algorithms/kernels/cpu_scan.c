/* Prefix sums of each part, which start from the sum of the parts before it. */
#include "cpu_rows.h"

enum { LANES = 8 };

/* Lane 8 is a zero. */
#define PICKED(v, ...) __builtin_shufflevector(v, (__typeof__(v)){0}, __VA_ARGS__)

/* A vector is scanned in twos, fours and eights, and only its total waits for the carry. Meanwhile the next
 * batch, which lies `ahead`, comes into the cache. */
#define DEFINE_SERIAL_SCAN(T)                                                                                \
    KP_INLINE void scan_serially_##T(T *to, const T *from, range own, kp_idx ahead, T carry,                 \
                                     bool is_inclusive) {                                                    \
        typedef T vector __attribute__((ext_vector_type(LANES), aligned(sizeof(T))));                        \
        vector carries = carry;                                                                              \
        kp_idx i = own.first;                                                                                \
        for (; i + LANES <= own.end; i += LANES) {                                                           \
            __builtin_prefetch(from + i + ahead, 0, 2);                                                      \
            vector sums = *(const vector *)(from + i);                                                       \
            sums += PICKED(sums, 8, 0, 8, 2, 8, 4, 8, 6);                                                    \
            sums += PICKED(sums, 8, 8, 1, 1, 8, 8, 5, 5);                                                    \
            sums += PICKED(sums, 8, 8, 8, 8, 3, 3, 3, 3);                                                    \
            vector inclusive = carries + sums;                                                               \
            *(vector *)(to + i) = is_inclusive                                                               \
                                      ? inclusive                                                            \
                                      : __builtin_shufflevector(inclusive, carries, 8, 0, 1, 2, 3, 4, 5, 6); \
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
    KP_KERNEL void cpu_scan_##T(kp_acc acc, partition parts, T *to, const T *from, const T *carries,         \
                                kp_idx ahead, bool is_inclusive) {                                           \
        ONLY_FOR_ONE_THREAD();                                                                               \
        range own = own_range(acc, parts);                                                                   \
        T carry = carries ? carries[part_number(acc)] : 0;                                                   \
        if (is_inclusive)                                                                                    \
            scan_serially_##T(to, from, own, ahead, carry, true);                                            \
        else                                                                                                 \
            scan_serially_##T(to, from, own, ahead, carry, false);                                           \
    }

DEFINE_SCAN(uint32_t)
DEFINE_SCAN(uint64_t)
DEFINE_SCAN(float)
DEFINE_SCAN(double)
