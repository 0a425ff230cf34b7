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

#define DEFINE_FIRST(U)                                                                                      \
    KP_KERNEL void first_##U(kp_acc acc, partition parts, U *results, const U *from, key_order order) {      \
        range own = own_range(acc, parts);                                                                   \
        U key = (U) - 1;                                                                                     \
        FOR_BLOCK(i, acc, own.first, own.end)                                                                \
            key = kp_min(key, key_of_##U(from[i], order));                                                   \
        key = kp_block_min(acc, key);                                                                        \
        if (kp_once_per_block(acc))                                                                          \
            results[part_number(acc)] = bits_of_##U(key, order);                                             \
    }

DEFINE_SUM(uint32_t)
DEFINE_SUM(uint64_t)
DEFINE_SUM(float)
DEFINE_SUM(double)
DEFINE_FIRST(uint32_t)
DEFINE_FIRST(uint64_t)
