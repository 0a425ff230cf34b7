/* Each block reduces its part to one result. */
#include "parts.h"

#define DEFINE_SUM(T)                                                                                        \
    KP_KERNEL void sum_##T(kp_acc acc, partition parts, T *results, const T *from) {                         \
        range own = own_range(acc, parts);                                                                   \
        T sum = 0;                                                                                           \
        FOR_BLOCK(i, acc, own.first, own.end) {                                                              \
            KP_FP_REASSOCIATE                                                                                \
            sum += from[i];                                                                                  \
        }                                                                                                    \
        sum = kp_block_sum(acc, sum);                                                                        \
        if (kp_once_per_block(acc))                                                                          \
            results[part_number(acc)] = sum;                                                                 \
    }

/* The NaNs lie at both ends of the order. One subtraction wraps those at the bottom round to the top, which
 * is cheaper than testing for them. */
#define DEFINE_FIRST(U)                                                                                      \
    KP_KERNEL void first_##U(kp_acc acc, partition parts, U *results, const U *from, key_order order) {      \
        range own = own_range(acc, parts);                                                                   \
        U flip = (U)order.flip, nans_below = (U)(order.flip_if_negative & ~order.most_magnitude);            \
        U key = ~(U)0;                                                                                       \
        FOR_BLOCK(i, acc, own.first, own.end)                                                                \
            key = kp_min(key, (flip_negative_##U(from[i], order) ^ flip) - nans_below);                      \
        key = kp_block_min(acc, key);                                                                        \
        if (kp_once_per_block(acc))                                                                          \
            results[part_number(acc)] = flip_negative_##U((key + nans_below) ^ flip, order);                 \
    }

DEFINE_SUM(uint32_t)
DEFINE_SUM(uint64_t)
DEFINE_SUM(float)
DEFINE_SUM(double)
DEFINE_FIRST(uint32_t)
DEFINE_FIRST(uint64_t)
