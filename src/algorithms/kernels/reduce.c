/* Each block reduces its part to one result. */
#include "packs.h"

#define DEFINE_SUM(T)                                                                                        \
    KP_KERNEL void sum_##T(kp_acc acc, partition parts, T *results, const T *from) {                         \
        range own = own_range(acc, parts);                                                                   \
        T sum = 0;                                                                                           \
        FOR_PACKED(value, T, acc, from, own, sum += value);                                                  \
        sum = kp_block_sum(acc, sum);                                                                        \
        if (kp_once_per_block(acc))                                                                          \
            results[part_number(acc)] = sum;                                                                 \
    }

#define DEFINE_FIRST(U)                                                                                      \
    KP_KERNEL void first_##U(kp_acc acc, partition parts, U *results, const U *from, key_order order) {      \
        range own = own_range(acc, parts);                                                                   \
        U nans_below = nans_below_##U(order), rank = ~(U)0;                                                  \
        FOR_PACKED(bits, U, acc, from, own, rank = kp_min(rank, rank_of_##U(bits, order, nans_below)));      \
        rank = kp_block_min(acc, rank);                                                                      \
        if (kp_once_per_block(acc))                                                                          \
            results[part_number(acc)] = with_rank_##U(rank, order, nans_below);                              \
    }

DEFINE_SUM(uint32_t)
DEFINE_SUM(uint64_t)
DEFINE_SUM(float)
DEFINE_SUM(double)
DEFINE_FIRST(uint32_t)
DEFINE_FIRST(uint64_t)
